"""EAF-Net: EfficientDet-D1 with dual coordinate attention on each level before the BiFPN.

Departures from the paper, which docs/departures.md explains: each cell predicts one box instead of nine
anchors, a score is the expected overlap with a true box, the pyramid and the heads have residual
connections, and the attention follows the reduction to the pyramid's width.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import timm
import torch
from torch import Tensor, nn

from mlworker.eafnet.layers import LEVELS, BiFPNLayer, DualCoordinateAttention, Head, halve
from mlworker.pretrained import pretrained_model

FINEST_STRIDE = 8
# Before training, each cell proposes a square of this many strides with this score.
PRIOR_SIDE = 4
PRIOR_SCORE = 0.01


@dataclass(frozen=True)
class Preset:
    backbone: str
    pretrained: bool
    channels: int
    pyramid_layers: int
    head_layers: int
    # The bounds on the longer side of the network's input.
    least_side: int
    most_side: int
    rate: float


PRESETS = {
    "standard": Preset("efficientnet_b1.ra4_e3600_r240_in1k", True, 88, 4, 3, 256, 1024, rate=1e-3),
    "tiny": Preset("test_efficientnet", False, 32, 1, 1, 128, 256, rate=5e-3),
}


class Cells(NamedTuple):
    """What each cell of each level sees, in pixels of the input."""

    # (images, cells, classes) and (images, cells, 4).
    logits: Tensor
    boxes: Tensor
    # (cells, 2) and (cells, 1).
    centres: Tensor
    strides: Tensor
    # (images, channels): the backbone's last features, averaged.
    descriptor: Tensor


class EAFNet(nn.Module):
    def __init__(self, preset: Preset, classes: int, attention: bool = True, imagenet: bool = False) -> None:
        super().__init__()
        backbone: Any = (pretrained_model if imagenet else timm.create_model)(
            preset.backbone, features_only=True, out_indices=(2, 3, 4), drop_path_rate=0.2
        )
        self.backbone, width = backbone, preset.channels
        *finer, coarsest = backbone.feature_info.channels()
        self.reductions = nn.ModuleList(
            nn.Sequential(nn.Conv2d(channels, width, 1, bias=False), nn.BatchNorm2d(width))
            for channels in (*finer, coarsest, coarsest)
        )
        self.pyramid = nn.Sequential(*(BiFPNLayer(width) for _ in range(preset.pyramid_layers)))
        self.class_head = Head(width, preset.head_layers, classes, -math.log(1 / PRIOR_SCORE - 1))
        self.box_head = Head(width, preset.head_layers, 4)
        self.attention = nn.ModuleList(
            DualCoordinateAttention(width) if attention else nn.Identity() for _ in range(LEVELS)
        )

    def forward(self, images: Tensor) -> Cells:
        """`images` is uint8 RGB, (count, height, width, 3), with sides that are multiples of 32."""
        *finer, coarsest = self.backbone(images.permute(0, 3, 1, 2) / 127.5 - 1)
        *levels, extra = (
            reduce(features)
            for reduce, features in zip(self.reductions, (*finer, coarsest, coarsest), strict=True)
        )
        levels.append(halve(extra))
        levels.append(halve(levels[-1]))
        levels = self.pyramid([attend(level) for attend, level in zip(self.attention, levels, strict=True)])
        centres, strides = _grid(tuple(level.shape[2:] for level in levels), images.shape[1:3], images.device)
        shift, growth = self.box_head(levels).chunk(2, -1)
        half = strides * PRIOR_SIDE / 2 * growth.clamp(-6, 6).exp()
        # Shifts count in the box's own size, so a cell near one end of a long scratch can reach its middle.
        middle = centres + shift * (half.detach() + strides)
        boxes = torch.cat([middle - half, middle + half], -1)
        return Cells(self.class_head(levels), boxes, centres, strides, coarsest.mean((2, 3)).float())


@lru_cache(maxsize=8)
@torch.inference_mode(False)
def _grid(levels: tuple[torch.Size, ...], size: torch.Size, device: torch.device) -> tuple[Tensor, Tensor]:
    """The centre and stride of every cell."""
    centres, strides = [], []
    for level, shape in enumerate(levels):
        ys, xs = ((torch.arange(cells) + 0.5) * side / cells for cells, side in zip(shape, size, strict=True))
        centres.append(torch.stack(torch.meshgrid(xs, ys, indexing="xy"), -1).flatten(0, 1))
        strides.append(torch.full((shape.numel(), 1), float(FINEST_STRIDE << level)))
    return torch.cat(centres).to(device), torch.cat(strides).to(device)
