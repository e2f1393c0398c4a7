"""The light network that finds endpoint zones, in place of the paper's second ResNet-50."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from labeling.geometry.zones import CONDITIONS, DIRECTIONS
from mlworker.layers import Norm, Reducer, Residual, TopDown, cbr, conv
from mlworker.zones.fields import FIELDS

WIDTH, HIDDEN = 48, 96


class _Trunk(nn.Module):
    """Takes views of (batch, 1, height, width): grey from 0 to 1, and negative past the frame's edge."""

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

    def features(self, views: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The mask's logits, the features of each cell, and those of the whole view."""
        inside = (views > -0.5).to(views.dtype)
        x = torch.cat([(views - 0.5) * inside * 4, 1 - inside], 1).contiguous(
            memory_format=torch.channels_last
        )
        levels = []
        for stage in self.stages:
            x = stage(x)
            levels.append(x)
        fine = self.top_down(self.reduce(levels))
        whole = torch.cat([x.mean((2, 3)), x.amax((2, 3))], 1)
        return self.mask(fine).float(), torch.cat([fine, levels[0]], 1), whole


class ZoneNet(_Trunk):
    """Gives the `FIELDS` of every cell, so that a view may hold any number of zones."""

    def __init__(self) -> None:
        super().__init__()
        self.cells = nn.Conv2d(WIDTH + 64, HIDDEN, 1)
        self.context = nn.Linear(2 * 128, HIDDEN)
        self.fields = nn.Conv2d(HIDDEN, sum(FIELDS.values()) - 1, 1)

    def forward(self, views: Tensor) -> Tensor:
        mask, cells, whole = self.features(views)
        hidden = (self.cells(cells) + self.context(whole)[..., None, None]).relu()
        with torch.autocast(views.device.type, enabled=False):
            return torch.cat([mask, self.fields(hidden.float())], 1)


class SingleZoneNet(_Trunk):
    """The network in model files of version 1. It describes one zone, which lies along an image axis.

    Its channels are the mask and then, the same in every cell, the direction, the condition and the pitch.
    """

    def __init__(self) -> None:
        super().__init__()
        self.summary = nn.Sequential(
            nn.Linear(WIDTH + 64 + 2 * 128, 128),
            nn.ReLU(),
            nn.Linear(128, len(DIRECTIONS) + len(CONDITIONS) + 1),
        )

    def forward(self, views: Tensor) -> Tensor:
        mask, cells, whole = self.features(views)
        attention = mask.sigmoid() + 1e-4
        of_zone = (cells * attention).sum((2, 3)) / attention.sum((2, 3))
        summary = self.summary(torch.cat([of_zone, whole], 1))
        return torch.cat([mask, summary[..., None, None].expand(-1, -1, *mask.shape[2:])], 1)


def zone_loss(outputs: Tensor, batch: Mapping[str, Tensor]) -> Tensor:
    """`batch` stacks the arrays of `targets.labelled_view`."""
    found = dict(zip(FIELDS, outputs.split(list(FIELDS.values()), 1), strict=True))
    true = {key: values.to(outputs.device) for key, values in batch.items() if key != "image"}
    logits, mask = found["mask"][:, 0], true["mask"]
    overlap, union = (join(logits.sigmoid(), mask).sum((1, 2)) for join in (torch.minimum, torch.maximum))
    of_cells = (
        1.5 * F.smooth_l1_loss(found["direction"], true["direction"], reduction="none", beta=0.1).sum(1)
        + 2 * F.smooth_l1_loss(found["log_pitch"][:, 0], true["log_pitch"], reduction="none", beta=0.05)
        + 0.5 * F.cross_entropy(found["tone"], true["tone"], reduction="none")
        + F.cross_entropy(found["condition"], true["condition"], reduction="none")
    )
    area = mask.sum((1, 2))
    of_zones = 1 - overlap / (union + 1e-3) + (of_cells * mask).sum((1, 2)) / (area + 1e-3)
    # The mean over cells hardly notices one small false zone, so the worst cell far from any counts too.
    far = F.max_pool2d(mask[:, None], 5, 1, 2)[:, 0] == 0
    false_zone = (F.softplus(logits) * far).amax((1, 2))
    return (
        4 * F.binary_cross_entropy_with_logits(logits, mask)
        + (of_zones * (area > 0) + 0.7 * false_zone).mean()
    )
