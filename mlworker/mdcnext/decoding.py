"""From the network's maps to endpoints.

Maps are probabilities of (2, height, width), anodes first, with the stack running down the rows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labeling.masks import component_centres
from labeling.shapes import MAX_SHAPES, Coordinates, Shapes
from labeling.stack import ANODE, CATHODE
from mlworker.mdcnext.crops import PITCH
from mlworker.mdcnext.peaks import Map, Peaks, find_peaks

Floats = NDArray[np.float64]
POLARITIES = (ANODE, CATHODE)

# No point is placed on a peak lower than this, however well it would complete the stack.
EVIDENCE = 0.1
# A peak is worth its logit, up to this. The prior's costs below are in the same units.
CERTAIN = 7.0
# For a step of so many pitches between neighbours of one polarity: a doubled mark, or missing plates.
STEPS, STEP_COSTS = (0.15, 0.4, 0.65, 1.4, 1.9, 6.0), (9.0, 3.0, 0.0, 0.0, 1.5, 6.0)
# For a jump of so many pitches along the plates. Small, because a short plate is a real defect.
JUMPS, JUMP_COSTS = (1.0, 4.0), (0.0, 1.0)
# For counts that are so many plates away from n + 1 anodes around n cathodes.
IMBALANCES, IMBALANCE_COSTS = (0, 1, 3), (0.0, 1.5, 2.5)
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
    anodes, cathodes = chains = [_Chains(row, pitch) for row in peaks]
    imbalance = np.abs(np.arange(len(anodes.worth))[:, None] - np.arange(len(cathodes.worth)) - 1)
    worth = anodes.worth[:, None] + cathodes.worth - np.interp(imbalance, IMBALANCES, IMBALANCE_COSTS)
    counts = np.unravel_index(worth.argmax(), worth.shape)
    runner_up, best = np.sort(np.append(worth, worth.max() - CERTAIN * 2))[-2:]

    shapes, scores, ranges = {}, {}, []
    for key, row, chain, count in zip(POLARITIES, peaks, chains, counts, strict=True):
        chosen = chain.of_length(int(count))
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
    """The best chain of each length through one polarity's peaks, by dynamic programming."""

    def __init__(self, peaks: Peaks, pitch: float) -> None:
        self._usable = np.flatnonzero(peaks.heights >= EVIDENCE)
        gains = _logit(peaks.heights[self._usable])
        links = gains - _link_costs(peaks.points[self._usable], pitch)
        # _ending[k][j] is the worth of the best chain of k + 1 peaks that ends at peak j.
        self._links, self._ending = links, [gains] if len(gains) else []
        for length in range(1, len(gains)):
            self._ending.append((self._ending[-1][length - 1 :, None] + links[length - 1 :]).max(0))
        self.worth = np.array([0.0, *(ending.max() for ending in self._ending)])

    def of_length(self, length: int) -> NDArray[np.intp]:
        chain: list[int] = []
        for ending in reversed(self._ending[:length]):
            chain.append(int((ending + self._links[:, chain[-1]] if chain else ending).argmax()))
        return self._usable[chain[::-1]]


def _link_costs(points: Coordinates, pitch: float) -> Floats:
    """The cost of peak j following peak i; infinite unless it lies further down."""
    jumps, steps = (np.abs(axis - axis[:, None]) / pitch for axis in points.T)
    costs = np.interp(steps, STEPS, STEP_COSTS) + np.interp(jumps, JUMPS, JUMP_COSTS)
    return np.where(np.tri(len(points), dtype=bool), np.inf, costs)


def _pitch(peaks: list[Peaks]) -> float:
    """Measured on the clear peaks, since the crop's scale rests on an estimate."""
    steps = np.concatenate([np.diff(row.points[row.heights > 0.5, 1]) for row in peaks])
    steps = steps[steps > LANE * PITCH]
    return float(np.median(steps)) if len(steps) >= 4 else PITCH


def _logit(probabilities: Floats) -> Floats:
    return np.clip(np.log(probabilities + 1e-9) - np.log(1 - probabilities + 1e-9), -CERTAIN, CERTAIN)
