"""From each cell's proposal to boxes, and to how undecided they are. Nothing here needs torch."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.evaluation.metrics.boxes import overlaps
from labeling.kinds.defects import sides
from labeling.shapes import Coordinates

# A score is the expected overlap with a true box, so sure boxes score about 0.7 rather than 1.
DECISION = 0.35
LEAST_SCORE = 0.05
MOST_PROPOSALS = 1000
MOST_BOXES = 300
SAME_DEFECT_IOU = 0.6


class Detections(NamedTuple):
    boxes: Coordinates
    scores: NDArray[np.float64]
    labels: NDArray[np.intp]

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Detections":
        return Detections(self.boxes[rows], self.scores[rows], self.labels[rows])

    @classmethod
    def joined(cls, parts: Iterable["Detections"]) -> "Detections":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def decode(scores: NDArray[np.floating], boxes: NDArray[np.floating]) -> Detections:
    """Merge one image's proposals: `scores` is (views, cells, classes) and `boxes` is (views, cells, 4)."""
    boxes = boxes.astype(np.float64)
    # A box that lay in the padding has been clipped to nothing.
    views, cells, labels = np.nonzero((scores > LEAST_SCORE) & (sides(boxes).prod(-1) > 0)[..., None])
    proposals = Detections(boxes[views, cells], scores[views, cells, labels].astype(np.float64), labels)
    best = np.argsort(-proposals.scores, kind="stable")[: MOST_PROPOSALS * len(scores)]
    proposals, views = proposals.take(best), views[best]
    if not len(best):
        return proposals

    leaders = proposals.take(_unsuppressed(proposals)[:MOST_BOXES])
    support = (_overlaps_in_class(leaders, proposals) > SAME_DEFECT_IOU) * proposals.scores
    weights = support**2
    merged = weights @ proposals.boxes / weights.sum(1, keepdims=True)
    by_view = [(support * (views == view)).max(1) for view in range(len(scores))]
    return _without_repeats(Detections(merged, np.mean(by_view, axis=0), leaders.labels))


def doubt(scores: NDArray[np.float64]) -> tuple[float, dict[str, float]]:
    """An image's uncertainty, and its parts. The nearer a score is to the decision, the more it adds."""
    undecided = np.interp(scores, (0, DECISION, 1), (0, 1, 0)) ** 2
    expected = float(undecided.sum())
    signals = {"least_decided": float(undecided.max(initial=0)), "undecided_boxes": expected}
    return expected / (1 + expected), signals


def _without_repeats(found: Detections) -> Detections:
    """Averaging can draw two boxes onto one defect. Drop those, and doubt a box that overlaps a surer one."""
    kept = found.take(_unsuppressed(found))
    overlap = np.triu(_overlaps_in_class(kept, kept), 1).max(0)
    return kept._replace(scores=kept.scores * np.exp(-2 * overlap**2))


def _unsuppressed(found: Detections) -> NDArray[np.intp]:
    """The rows that non-maximum suppression keeps in each class, the surest first."""
    rectangles = np.column_stack([found.boxes[:, :2], sides(found.boxes)]).tolist()
    kept = cv2.dnn.NMSBoxesBatched(
        rectangles, found.scores.tolist(), found.labels.tolist(), 0, SAME_DEFECT_IOU
    )
    return np.asarray(kept, np.intp)


def _overlaps_in_class(ours: Detections, theirs: Detections) -> Coordinates:
    return overlaps(ours.boxes, theirs.boxes) * (ours.labels[:, None] == theirs.labels)
