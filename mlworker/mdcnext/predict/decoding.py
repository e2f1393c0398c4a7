"""What the decoders share, and the paper's own. Each turns the network's maps into endpoints.

Maps are probabilities of (2, height, width), anodes first, with the stack running down the rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labeling.geometry.masks import component_centres
from labeling.geometry.stack import ANODE, CATHODE, plate_counts
from labeling.shapes import MAX_SHAPES, Shapes
from mlworker.mdcnext.predict.peaks import Map, Peaks, find_peaks
from mlworker.zones.crops import PITCH, Image

Floats = NDArray[np.float64]
POLARITIES = (ANODE, CATHODE)

# No point is placed on a peak lower than this, however well it would complete the stack.
EVIDENCE = 0.06
# No peak's logit counts for more than this.
CERTAIN = 7.0
# A passed-over peak within this many pitches of a chosen one, across the plates, is the same plate.
LANE = 0.3
# A longer step, with a jump of these pitches more than half its length, leads into another cell.
NEIGHBOUR_STEP, NEIGHBOUR_JUMP = 1.9, 2.0


@dataclass(frozen=True)
class Decoded:
    shapes: Shapes
    scores: dict[str, Floats]
    # By how much these counts beat the next best, as a log of odds.
    margin: float
    # The sigmoid's range around each candidate plate, chosen or not.
    ranges: Floats

    @classmethod
    def of(cls, peaks: Sequence[Peaks], chosen: Sequence[NDArray[np.intp]], margin: float) -> "Decoded":
        shapes, scores, ranges, pitch = {}, {}, [], measured_pitch(peaks)
        for key, row, indexes in zip(POLARITIES, peaks, chosen, strict=True):
            shapes[key], scores[key] = row.points[indexes], row.heights[indexes]
            taken = (np.abs(row.points[:, 1, None] - shapes[key][:, 1]) < LANE * pitch).any(1)
            ranges += [row.ranges[indexes], row.ranges[~taken]]
        return cls(shapes, scores, margin, np.concatenate(ranges))

    @property
    def counts(self) -> tuple[int, int]:
        return plate_counts(self.shapes)


# Takes the maps and the crop that they were made of.
Decoder = Callable[[Map, Image], Decoded]


def decode_threshold(maps: Map, image: Image) -> Decoded:
    """The paper's way: cut at 0.5 and take the centre of each component's box."""
    shapes, scores = {}, {}
    for key, probabilities in zip(POLARITIES, maps, strict=True):
        shapes[key] = component_centres(probabilities > 0.5)[: MAX_SHAPES // len(POLARITIES)]
        columns, rows = shapes[key].astype(np.intp).T
        scores[key] = probabilities[rows, columns].astype(np.float64)
    peaks = [find_peaks(probabilities) for probabilities in maps]
    margin = np.abs(logit(np.concatenate([row.heights for row in peaks]))).min(initial=CERTAIN)
    return Decoded(shapes, scores, float(margin), np.concatenate([row.ranges for row in peaks]))


def measured_pitch(peaks: Sequence[Peaks]) -> float:
    """Measured on the clear peaks, since the crop's scale rests on an estimate."""
    steps = np.concatenate([np.diff(row.points[row.heights > 0.5, 1]) for row in peaks])
    steps = steps[steps > LANE * PITCH]
    return float(np.median(steps)) if len(steps) >= 4 else PITCH


def leads_to_another_cell(steps: Floats, jumps: Floats) -> NDArray[np.bool_]:
    """For neighbours of one polarity that are so many pitches apart, across the plates and along them."""
    return (steps > NEIGHBOUR_STEP) & (jumps > NEIGHBOUR_JUMP + steps / 2)


def logit(probabilities: Floats) -> Floats:
    return np.clip(np.log(probabilities + 1e-9) - np.log(1 - probabilities + 1e-9), -CERTAIN, CERTAIN)
