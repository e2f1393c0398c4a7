"""The light network that finds the endpoint zone, in place of the paper's second ResNet-50."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from labeling.geometry.zones import CONDITIONS, DIRECTIONS
from mlworker.mdcnext.backbone import Residual
from mlworker.mdcnext.layers import Norm, Reducer, TopDown, cbr, conv

STRIDE = 8
WIDTH = 48
USUAL_LOG_PITCH = 1.5


class ZoneOutputs(NamedTuple):
    mask: Tensor  # logits of (batch, rows, columns), a cell for each `STRIDE` pixels
    direction: Tensor  # logits of `DIRECTIONS`
    condition: Tensor  # logits of `CONDITIONS`
    log_pitch: Tensor  # in pixels of the view


class ZoneNet(nn.Module):
    """Takes views of (batch, 1, side, side): grey from 0 to 1, and negative past the frame's edge."""

    def __init__(self) -> None:
        super().__init__()
        stem = nn.Sequential(nn.Conv2d(2, 16, 4, 2, 1, bias=False), Norm(16), nn.ReLU(inplace=True))
        self.stages = nn.ModuleList(
            [
                nn.Sequential(stem, Residual(16, 32, 2), Residual(32, 64, 2)),
                nn.Sequential(Residual(64, 96, 2), Residual(96, 96, 1)),
                nn.Sequential(Residual(96, 128, 2), Residual(128, 128, 1)),
            ]
        )
        self.reduce = Reducer((64, 96, 128), (WIDTH,) * 3)
        self.top_down = TopDown(cbr(WIDTH, WIDTH) for _ in range(2))
        self.mask = conv(WIDTH, 1)
        self.summary = nn.Sequential(
            nn.Linear(WIDTH + 64 + 2 * 128, 128),
            nn.ReLU(),
            nn.Linear(128, len(DIRECTIONS) + len(CONDITIONS) + 1),
        )

    def forward(self, views: Tensor) -> ZoneOutputs:
        inside = (views > -0.5).to(views.dtype)
        x = torch.cat([(views - 0.5) * inside * 4, 1 - inside], 1).contiguous(
            memory_format=torch.channels_last
        )
        levels = []
        for stage in self.stages:
            x = stage(x)
            levels.append(x)
        fine = self.top_down(self.reduce(levels))
        mask = self.mask(fine).float()
        # The pitch and direction are read where the zone is.
        attention = mask.detach().sigmoid() + 1e-4
        of_zone = (torch.cat([fine, levels[0]], 1) * attention).sum((2, 3)) / attention.sum((2, 3))
        with torch.autocast(x.device.type, enabled=False):
            summary = self.summary(torch.cat([of_zone, x.mean((2, 3)), x.amax((2, 3))], 1).float())
        direction, condition, log_pitch = summary.split([len(DIRECTIONS), len(CONDITIONS), 1], 1)
        return ZoneOutputs(mask[:, 0], direction, condition, log_pitch[:, 0] + USUAL_LOG_PITCH)


def zone_loss(outputs: ZoneOutputs, batch: Mapping[str, Tensor]) -> Tensor:
    """`batch` stacks the arrays of `zone_views.labelled_view`."""
    box, direction, log_pitch, condition = (
        batch[key].to(outputs.mask.device) for key in ("box", "direction", "log_pitch", "condition")
    )
    target, predicted = _coverage(box / STRIDE, outputs.mask.shape[-1]), outputs.mask.sigmoid()
    overlap, union = (join(predicted, target).sum((1, 2)) for join in (torch.minimum, torch.maximum))
    of_zone = (
        1
        - overlap / (union + 1e-3)
        + 0.5 * F.cross_entropy(outputs.direction, direction, reduction="none")
        + 2 * F.smooth_l1_loss(outputs.log_pitch, log_pitch, reduction="none", beta=0.05)
    )
    return (
        4 * F.binary_cross_entropy_with_logits(outputs.mask, target)
        + F.cross_entropy(outputs.condition, condition)
        + (of_zone * (condition != CONDITIONS.index("blank"))).mean()
    )


def _coverage(boxes: Tensor, cells: int) -> Tensor:
    """The share of each cell that lies in the box, so that edges are learned to less than a cell."""
    starts = torch.arange(cells, device=boxes.device)
    shares = (boxes[:, 2:, None] - starts).clamp(0, 1) - (boxes[:, :2, None] - starts).clamp(0, 1)
    return shares[:, 0, None, :] * shares[:, 1, :, None]
