"""From the network's maps to endpoints.

Maps are probabilities of (2, height, width), anodes first, with the stack running down the rows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labeling.geometry.masks import component_centres
from labeling.geometry.stack import ANODE, CATHODE
from labeling.shapes import MAX_SHAPES, Coordinates, Shapes
from mlworker.mdcnext.crops import PITCH, PITCH_ALONG
from mlworker.mdcnext.peaks import Map, Peaks, find_peaks

Floats = NDArray[np.float64]
POLARITIES = (ANODE, CATHODE)

# No point is placed on a peak lower than this, however well it would complete the stack.
EVIDENCE = 0.06
# A peak is worth its logit, up to this, less a toll. The prior's costs below are in the same units.
CERTAIN, TOLL = 7.0, 0.4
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
# A longer step, with a jump of these pitches more than half its length, leads into another cell.
NEIGHBOUR_STEP, NEIGHBOUR_JUMP = 1.9, 2.0
# For so many places more or fewer than n + 1 anodes around n cathodes, vacant ones included.
IMBALANCES, IMBALANCE_COSTS = (0, 1, 2, 5), (0.0, 3.3, 7.0, 11.0)
# A passed-over peak within this many pitches of a chosen one, across the plates, is the same plate.
LANE = 0.3


@dataclass(frozen=True)
class Decoded:
    shapes: Shapes
    scores: dict[str, Floats]
    # By how much these counts beat the next best, as a log of odds.
    margin: float
    # The sigmoid's range around each candidate plate, chosen or not.
    ranges: Floats

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(len(self.shapes[key]) for key in POLARITIES)


def decode_chains(maps: Map) -> Decoded:
    """Choose peaks as two evenly spaced chains that alternate. Strong evidence overrules both wishes."""
    peaks = [find_peaks(probabilities) for probabilities in maps]
    pitch = _pitch(peaks)
    anodes, cathodes = (_Chains(key, row, pitch) for key, row in zip(POLARITIES, peaks, strict=True))
    unforked = _Chains(ANODE, peaks[0], pitch, suspect_forks=True)
    anode_places, cathode_places = (np.indices(chain.worth.shape).sum(0) for chain in (anodes, cathodes))
    surplus = np.subtract.outer(anode_places, cathode_places) - 1
    worth = np.where(surplus > 0, *(np.add.outer(row.worth, cathodes.worth) for row in (unforked, anodes)))
    worth -= np.interp(np.abs(surplus), IMBALANCES, IMBALANCE_COSTS)
    place = np.unravel_index(worth.argmax(), worth.shape)
    chosen_rows = (unforked if surplus[place] > 0 else anodes).best(*place[:2]), cathodes.best(*place[2:])
    runner_up, best = np.sort(np.append(worth.max((1, 3)), worth.max() - CERTAIN * 2))[-2:]

    shapes, scores, ranges = {}, {}, []
    for key, row, chosen in zip(POLARITIES, peaks, chosen_rows, strict=True):
        shapes[key], scores[key] = row.points[chosen], row.heights[chosen]
        taken = (np.abs(row.points[:, 1, None] - shapes[key][:, 1]) < LANE * pitch).any(1)
        ranges += [row.ranges[chosen], row.ranges[~taken]]
    return Decoded(shapes, scores, float(best - runner_up), np.concatenate(ranges))


def decode_threshold(maps: Map) -> Decoded:
    """The paper's way: cut at 0.5 and take the centre of each component's box."""
    shapes, scores = {}, {}
    for key, probabilities in zip(POLARITIES, maps, strict=True):
        shapes[key] = component_centres(probabilities > 0.5)[: MAX_SHAPES // len(POLARITIES)]
        columns, rows = shapes[key].astype(np.intp).T
        scores[key] = probabilities[rows, columns].astype(np.float64)
    peaks = [find_peaks(probabilities) for probabilities in maps]
    margin = np.abs(_logit(np.concatenate([row.heights for row in peaks]))).min(initial=CERTAIN)
    return Decoded(shapes, scores, float(margin), np.concatenate([row.ranges for row in peaks]))


DECODERS: dict[str, Callable[[Map], Decoded]] = {"chain": decode_chains, "threshold": decode_threshold}


class _Chains:
    """The best chain of each length through one polarity's peaks, without and with a vacant place."""

    def __init__(self, key: str, peaks: Peaks, pitch: float, suspect_forks: bool = False) -> None:
        self._usable = np.flatnonzero(peaks.heights >= EVIDENCE)
        gains, count = _logit(peaks.heights[self._usable]) - TOLL, len(self._usable)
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
    elsewhere = (steps > NEIGHBOUR_STEP) & (jumps > NEIGHBOUR_JUMP + steps / 2)
    return np.where(
        np.tri(len(points), dtype=bool) | elsewhere, np.inf, costs + np.interp(jumps, JUMPS, JUMP_COSTS)
    )


def _pitch(peaks: list[Peaks]) -> float:
    """Measured on the clear peaks, since the crop's scale rests on an estimate."""
    steps = np.concatenate([np.diff(row.points[row.heights > 0.5, 1]) for row in peaks])
    steps = steps[steps > LANE * PITCH]
    return float(np.median(steps)) if len(steps) >= 4 else PITCH


def _logit(probabilities: Floats) -> Floats:
    return np.clip(np.log(probabilities + 1e-9) - np.log(1 - probabilities + 1e-9), -CERTAIN, CERTAIN)
