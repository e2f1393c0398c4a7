"""The decoder of model files of version 1: one chain of peaks for each polarity, joined by their counts."""

import numpy as np
from numpy.typing import NDArray

from labeling.geometry.stack import ANODE, CATHODE
from labeling.shapes import Coordinates
from mlworker.mdcnext.predict.decoding import (
    CERTAIN,
    EVIDENCE,
    POLARITIES,
    Decoded,
    Floats,
    leads_to_another_cell,
    logit,
    measured_pitch,
)
from mlworker.mdcnext.predict.peaks import Map, Peaks, find_peaks
from mlworker.zones.crops import PITCH, PITCH_ALONG, Image

# A peak is worth its logit less a toll. The prior's costs below are in the same units.
TOLL = 0.4
# For a step of so many pitches between neighbours of one polarity: a doubled mark, or missing plates.
STEPS, STEP_COSTS = (0.1, 0.3, 0.5, 0.75, 1.3, 1.9, 6.0), (9.0, 1.5, 1.0, 0.0, 0.0, 1.5, 10.0)
# The share of a jump along the plates that counts as a step across them.
SLANT = 0.2
# Added for short steps where there are more anodes than the cathodes call for: they are likely forked tips.
FORKS, FORK_COSTS = (0.65, 0.9), (4.0, 0.0)
# For a step that is taken as passing over the vacant place of one missing plate. Cathodes end in the body,
# where plates lie evenly, so a gap among them says more.
VACANCIES = (1.2, 1.7, 2.6, 6.0)
VACANCY_COSTS = {ANODE: (6.0, 2.5, 1.75, 10.0), CATHODE: (6.0, 1.5, 0.0, 8.0)}
# For a jump of so many pitches along the plates. Small at first, because a short plate is a real defect.
JUMPS, JUMP_COSTS = (0.7, 2.0, 5.0, 20.0), (0.0, 0.45, 1.0, 3.5)
# For so many places more or fewer than n + 1 anodes around n cathodes, vacant ones included.
IMBALANCES, IMBALANCE_COSTS = (0, 1, 2, 5), (0.0, 3.3, 7.0, 11.0)


def decode_chains(maps: Map, image: Image) -> Decoded:
    """Choose peaks as two evenly spaced chains that alternate. Strong evidence overrules both wishes."""
    peaks = [find_peaks(probabilities) for probabilities in maps]
    pitch = measured_pitch(peaks)
    anodes, cathodes = (_Chains(key, row, pitch) for key, row in zip(POLARITIES, peaks, strict=True))
    unforked = _Chains(ANODE, peaks[0], pitch, suspect_forks=True)

    # Each table below has four axes: anodes, their vacancies, cathodes, and their vacancies.
    anode_places, cathode_places = (np.indices(chain.worth.shape).sum(0) for chain in (anodes, cathodes))
    surplus = np.subtract.outer(anode_places, cathode_places) - 1
    with_surplus = np.add.outer(unforked.worth, cathodes.worth)
    without_surplus = np.add.outer(anodes.worth, cathodes.worth)
    worth = np.where(surplus > 0, with_surplus, without_surplus)
    worth -= np.interp(np.abs(surplus), IMBALANCES, IMBALANCE_COSTS)

    best = np.unravel_index(worth.argmax(), worth.shape)
    anode_chains = unforked if surplus[best] > 0 else anodes
    chosen = anode_chains.best(*best[:2]), cathodes.best(*best[2:])
    by_counts = np.append(worth.max((1, 3)), worth.max() - CERTAIN * 2)
    runner_up, winner = np.sort(by_counts)[-2:]
    return Decoded.of(peaks, chosen, margin=float(winner - runner_up))


class _Chains:
    """The best chain of each length through one polarity's peaks, without and with a vacant place."""

    def __init__(self, key: str, peaks: Peaks, pitch: float, suspect_forks: bool = False) -> None:
        self._usable = np.flatnonzero(peaks.heights >= EVIDENCE)
        gains, count = logit(peaks.heights[self._usable]) - TOLL, len(self._usable)
        self._plain, self._vacant = gains - _link_costs(key, peaks.points[self._usable], pitch, suspect_forks)
        # _ending[k, v, j] is the worth of the best chain of k peaks and v vacancies that ends at peak j.
        self._ending = np.full((count + 1, 2, count), -np.inf)
        self._ending[1:2, 0] = gains
        for length in range(2, count + 1):
            before, ending = self._ending[length - 1], self._ending[length]
            ending[:] = (before[:, :, None] + self._plain).max(1)
            ending[1] = np.maximum(ending[1], (before[0, :, None] + self._vacant).max(0))
        self.worth = self._ending.max(2, initial=-np.inf)
        self.worth[0, 0] = 0.0

    def best(self, length: np.intp, vacancies: np.intp) -> NDArray[np.intp]:
        chain = [int(self._ending[length, vacancies].argmax())] if length else []
        for before in self._ending[1:length][::-1]:
            ways = [before[vacancies] + self._plain[:, chain[-1]]]
            if vacancies:
                ways.append(before[0] + self._vacant[:, chain[-1]])
            passed, previous = divmod(int(np.argmax(ways)), len(self._usable))
            vacancies -= passed
            chain.append(previous)
        return self._usable[chain[::-1]]


def _link_costs(key: str, points: Coordinates, pitch: float, suspect_forks: bool) -> Floats:
    """The cost of peak j following peak i, at once and after a vacancy; infinite unless j is further down."""
    jumps = np.abs(points[:, 0] - points[:, :1]) / (pitch * PITCH_ALONG / PITCH)
    steps = (points[:, 1] - points[:, 1:]) / pitch
    # Slanting plates of unequal length can end side by side without being one plate.
    apart = np.maximum(steps, np.minimum(SLANT * jumps, 0.5))
    costs = np.stack([np.interp(apart, STEPS, STEP_COSTS), np.interp(steps, VACANCIES, VACANCY_COSTS[key])])
    if suspect_forks:
        costs[0] += np.interp(steps, FORKS, FORK_COSTS)
    elsewhere = leads_to_another_cell(steps, jumps)
    return np.where(
        np.tri(len(points), dtype=bool) | elsewhere, np.inf, costs + np.interp(jumps, JUMPS, JUMP_COSTS)
    )
