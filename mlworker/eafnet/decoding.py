"""From each cell's proposal to boxes, and to how undecided they are."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torchvision.ops import batched_nms, box_area, box_iou

# A score is the expected overlap with a true box, so sure boxes score about 0.7 rather than 1.
DECISION = 0.35
LEAST_SCORE = 0.05
MOST_PROPOSALS = 1000
MOST_BOXES = 300
SAME_DEFECT_IOU = 0.6


class Detections(NamedTuple):
    boxes: Tensor
    scores: Tensor
    labels: Tensor


def decode(scores: Tensor, boxes: Tensor) -> Detections:
    """Merge one image's proposals: `scores` is (views, cells, classes) and `boxes` is (views, cells, 4)."""
    # A box that lay in the padding has been clipped to nothing.
    scores = scores * (box_area(boxes) > 0)[..., None]
    best = scores.flatten().topk(min(MOST_PROPOSALS * len(scores), scores.numel()))
    views, cells, labels = torch.unravel_index(best.indices[best.values > LEAST_SCORE], scores.shape)
    proposed, sureness = boxes[views, cells], scores[views, cells, labels]
    leaders = batched_nms(proposed, sureness, labels, SAME_DEFECT_IOU)[:MOST_BOXES]
    if not len(leaders):
        return Detections(proposed, sureness, labels)
    alike = (box_iou(proposed[leaders], proposed) > SAME_DEFECT_IOU) & (labels[leaders, None] == labels)
    support = alike * sureness
    weights = support.square()
    merged = weights @ proposed / weights.sum(1, keepdim=True)
    by_view = torch.stack([(support * (views == view)).amax(1) for view in range(len(scores))])
    return _without_repeats(Detections(merged, by_view.mean(0), labels[leaders]))


def _without_repeats(found: Detections) -> Detections:
    """Averaging can draw two boxes onto one defect. Drop those, and doubt a box that overlaps a surer one."""
    kept = batched_nms(*found, SAME_DEFECT_IOU)
    boxes, scores, labels = (part[kept] for part in found)
    overlap = (box_iou(boxes, boxes) * (labels[:, None] == labels)).triu(1).amax(0)
    return Detections(boxes, scores * (-2 * overlap.square()).exp(), labels)


def doubt(scores: NDArray[np.float64]) -> tuple[float, dict[str, float]]:
    """An image's uncertainty, and its parts. The nearer a score is to the decision, the more it adds."""
    undecided = np.interp(scores, (0, DECISION, 1), (0, 1, 0)) ** 2
    expected = float(undecided.sum())
    signals = {"least_decided": float(undecided.max(initial=0)), "undecided_boxes": expected}
    return expected / (1 + expected), signals
