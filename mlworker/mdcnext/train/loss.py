"""MDCNeXt's training targets and the paper's loss."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from labeling.geometry.masks import line_masks, point_masks
from labeling.geometry.stack import ANODE, CATHODE
from labeling.shapes import Shapes, rows_of
from mlworker.mdcnext.network.points import MDCNeXt
from mlworker.mdcnext.network.presets import Preset

LINE_WEIGHT, COUNT_WEIGHT = 0.5, 0.05
# Pixels that differ from their surroundings, over this window, count up to six times.
WINDOW, EDGE_WEIGHT = 31, 5
# How many stray marks of a polarity count in one crop, and the usual area of a mark's target.
MOST_STRAYS, MARK_PIXELS = 4, 15
# In rows and columns of a crop: a mark this near to a plate's is that plate's.
NEAR = (5, 17)


class PointBatch(NamedTuple):
    images: Tensor  # (batch, 1, height, width), from 0 to 1
    prompts: Tensor | None  # one or more pure images of the same size
    masks: Tensor  # (batch, 4, height, width), from `targets`
    counts: Tensor  # (batch, 2), from `targets`


def targets(
    shapes: Shapes, height: int, width: int, preset: Preset
) -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
    """The point masks and then the line masks, and the counts. Points may lie outside the image."""
    masks = np.concatenate(
        [
            point_masks(shapes, height, width, preset.stretch, preset.least_radius),
            line_masks(shapes, height, width),
        ]
    )
    rows = (rows_of(shapes, key) for key in (ANODE, CATHODE))
    return masks, np.array([((row >= 0) & (row < (width, height))).all(1).sum() for row in rows], np.float32)


def batch_loss(network: MDCNeXt, batch: PointBatch, peak_weight: float = 0) -> Tensor:
    """Refined points + coarse points + 0.5 lines + 0.05 counts, and `peak_loss` if it has a weight.

    Without prompts the network keeps those that it has and learns the points alone, which is a fifth faster.
    """
    device = network.prompt_shares.device
    images, masks, counts = (
        x.to(device, non_blocking=True).float() for x in (batch.images, batch.masks, batch.counts)
    )
    prompts = None if batch.prompts is None else batch.prompts.to(images)
    outputs = network(images, prompts, auxiliary=prompts is not None)

    def loss(logits: Tensor, target: Tensor) -> Tensor:
        weights = 1 + EDGE_WEIGHT * (_local_mean(target) - target).abs()
        return map_loss(logits, target, weights, network.preset.entropy_weight)

    points, lines = masks.split(2, 1)
    total = loss(outputs.refined, points) + loss(outputs.coarse, points)
    if peak_weight:
        total = total + peak_weight * peak_loss(outputs.refined.float(), points)
    if prompts is None:
        return total
    return total + LINE_WEIGHT * loss(outputs.lines, lines) + COUNT_WEIGHT * F.l1_loss(outputs.counts, counts)


def map_loss(logits: Tensor, target: Tensor, weights: Tensor, entropy_weight: float) -> Tensor:
    """Weighted cross-entropy plus weighted IoU, averaged over images and polarities."""
    logits, pixels = logits.contiguous(), (2, 3)
    entropy = F.binary_cross_entropy_with_logits(logits, target, weights, reduction="none").sum(pixels)
    predicted = logits.sigmoid() * weights
    overlap = (predicted * target).sum(pixels)
    union = predicted.sum(pixels) + (target * weights).sum(pixels) - overlap
    return (entropy_weight * entropy / weights.sum(pixels) + 1 - (overlap + 1) / (union + 1)).mean()


def peak_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy of whole marks: one that stands where no plate is, and a plate that has none.

    The IoU hardly notices one wrong mark among many right ones, least of all a sure one.
    """
    reach = tuple(side // 2 for side in NEAR)
    is_near = F.max_pool2d(target, NEAR, 1, reach) > 0
    strays = F.max_pool2d(logits.masked_fill(is_near, -30), NEAR).flatten(2).topk(MOST_STRAYS).values
    missed = F.softplus(-F.max_pool2d(logits, NEAR, 1, reach)) * target
    return (F.softplus(strays).sum(2) + missed.sum((2, 3)) / MARK_PIXELS).mean()


def _local_mean(masks: Tensor) -> Tensor:
    """A box filter from running sums, which costs the same for any window."""
    half = WINDOW // 2
    sums = F.pad(masks, (half + 1, half, half + 1, half)).cumsum(2)
    sums = (sums[:, :, WINDOW:] - sums[:, :, :-WINDOW]).cumsum(3)
    return (sums[..., WINDOW:] - sums[..., :-WINDOW]) / WINDOW**2
