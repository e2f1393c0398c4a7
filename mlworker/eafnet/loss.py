"""Which cells answer for which box, and what their errors cost."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F
from torchvision.ops import box_area, box_iou, generalized_box_iou_loss

from labeling.kinds.defects import SMALL_AREA
from mlworker.eafnet.network import FINEST_STRIDE, Cells

CELLS_PER_BOX = 24
# A box belongs to the level on which it is about this many cells across.
STRIDES_PER_BOX = 6
BOX_WEIGHT = 2.0
SPECK_SIDE = 2 * FINEST_STRIDE


@dataclass(frozen=True)
class Loss:
    total: Tensor
    # The part of the regression loss that came from small boxes, from 0 to 1.
    small_share: Tensor


@torch.no_grad()
def assign(cells: Cells, boxes: Tensor, labels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Give each box the cells nearest its centre, on the levels that suit its size. Label -1 is padding.

    Choosing the cells that already predict it best draws lots among near equals, and blurs the scores.
    Returns, for each image and cell: whether it has a box, which, and how far its own box overlaps that.
    """
    centres, sides = (boxes[..., :2] + boxes[..., 2:]) / 2, boxes[..., 2:] - boxes[..., :2]
    # A box counts as at least one cell wide, so a hairline between two rows of cells still gets some.
    # A speck counts as two, on the finest level alone: coarser cells cannot place it.
    is_speck = (sides < SPECK_SIDE).all(-1, keepdim=True)
    extent = torch.maximum(sides[:, :, None], cells.strides * (1 + is_speck[..., None]))
    offsets = 2 * (cells.centres - centres[:, :, None]).abs() / extent
    on_box = (
        (offsets <= 1).all(-1) & (labels >= 0)[..., None] & (~is_speck | (cells.strides.T == FINEST_STRIDE))
    )
    size = (sides[..., :1] * sides[..., 1:]).sqrt().clamp(min=STRIDES_PER_BOX * FINEST_STRIDE)
    misfit = offsets.square().sum(-1) + (size / (STRIDES_PER_BOX * cells.strides.T)).log2().square() / 2
    best = misfit.where(on_box, torch.inf).topk(CELLS_PER_BOX, largest=False).indices
    chosen = torch.zeros_like(on_box).scatter_(-1, best, True) & on_box
    quality, owner = box_iou(boxes, cells.boxes).where(chosen, -1).max(1)
    return quality >= 0, owner, quality.clamp(min=0)


def detection_loss(cells: Cells, boxes: Tensor, labels: Tensor) -> Loss:
    """Quality focal loss on the scores, which learn the overlap of their own box, and GIoU on the boxes."""
    positive, owner, quality = assign(cells, boxes, labels)
    wanted_scores = torch.zeros_like(cells.logits)
    wanted_scores.scatter_(-1, labels.clamp(min=0).gather(1, owner)[..., None], quality[..., None])
    entropy = F.binary_cross_entropy_with_logits(cells.logits, wanted_scores, reduction="none")
    score_loss = (entropy * (cells.logits.sigmoid() - wanted_scores).square()).sum()

    wanted_boxes = boxes.take_along_dim(owner[..., None], 1)
    # The floor keeps a gradient for a tiny box that no cell overlaps well yet.
    weights = quality.clamp(min=0.2) * positive
    box_losses = generalized_box_iou_loss(cells.boxes, wanted_boxes) * weights
    small = box_area(wanted_boxes) < SMALL_AREA
    box_loss = box_losses.sum()
    return Loss(
        total=(score_loss + BOX_WEIGHT * box_loss) / weights.sum().clamp(min=CELLS_PER_BOX / 2),
        small_share=((box_losses * small).sum() / box_loss.clamp(min=1e-9)).detach(),
    )
