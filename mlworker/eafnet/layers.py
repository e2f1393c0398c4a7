"""The attention, the feature pyramid and the heads."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

# Strides 8 to 128.
LEVELS = 5


def separable(channels: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(channels, channels, 3, padding=1, groups=channels, bias=False),
        nn.Conv2d(channels, channels, 1, bias=False),
    )


def halve(features: Tensor) -> Tensor:
    return F.max_pool2d(features, 3, stride=2, padding=1)


class DualCoordinateAttention(nn.Module):
    """Gates each row and each column by its mean and its maximum, so a thin mark is not averaged away."""

    def __init__(self, channels: int, reduction: int = 4) -> None:
        super().__init__()
        hidden = channels // reduction
        self.reduce = nn.Sequential(nn.Linear(channels, hidden), nn.SiLU())
        self.row_gate = nn.Linear(hidden, channels)
        self.column_gate = nn.Linear(hidden, channels)
        # Nearly open at first.
        nn.init.constant_(self.row_gate.bias, 2.0)
        nn.init.constant_(self.column_gate.bias, 2.0)

    def forward(self, features: Tensor) -> Tensor:
        cells = features.permute(0, 2, 3, 1)
        pooled = torch.cat([cells.mean(axis) + cells.amax(axis) for axis in (2, 1)], 1)
        rows, columns = self.reduce(pooled).split(list(cells.shape[1:3]), 1)
        gated = (
            cells * self.row_gate(rows).sigmoid()[:, :, None] * self.column_gate(columns).sigmoid()[:, None]
        )
        return gated.permute(0, 3, 1, 2)


class Fusion(nn.Module):
    """One BiFPN node: fast normalised fusion, then a residual convolution."""

    def __init__(self, inputs: int, channels: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.ones(inputs))
        norm = nn.BatchNorm2d(channels)
        nn.init.constant_(norm.weight, 0.3)
        self.mix = nn.Sequential(nn.SiLU(), *separable(channels), norm)

    def forward(self, first: Tensor, *others: Tensor) -> Tensor:
        weights = self.weights.relu()
        shares = (weights / (weights.sum() + 1e-4)).unbind()
        total = first * shares[0]
        for features, share in zip(others, shares[1:], strict=True):
            total = total + features * share
        return total + self.mix(total)


class BiFPNLayer(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.down = nn.ModuleList(Fusion(2, channels) for _ in range(LEVELS - 1))
        self.up = nn.ModuleList(Fusion(inputs, channels) for inputs in [3] * (LEVELS - 2) + [2])

    def forward(self, inputs: list[Tensor]) -> list[Tensor]:
        levels = list(inputs)
        for level in reversed(range(LEVELS - 1)):
            coarser = F.interpolate(levels[level + 1], inputs[level].shape[2:])
            levels[level] = self.down[level](inputs[level], coarser)
        for level in range(1, LEVELS):
            skip = [inputs[level]] if level < LEVELS - 1 else []
            levels[level] = self.up[level - 1](levels[level], halve(levels[level - 1]), *skip)
        return levels


class Head(nn.Module):
    """Convolutions that all levels share, with norms that they do not."""

    def __init__(self, channels: int, depth: int, outputs: int, bias: float = 0.0) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(separable(channels) for _ in range(depth))
        self.norms = nn.ModuleList(nn.BatchNorm2d(channels) for _ in range(LEVELS * depth))
        self.gather = nn.Conv2d(channels, channels, 3, padding=1, groups=channels, bias=False)
        self.output = nn.Linear(channels, outputs)
        nn.init.normal_(self.output.weight, std=0.01)
        nn.init.constant_(self.output.bias, bias)

    def forward(self, levels: list[Tensor]) -> Tensor:
        """One row for each cell, finest level first."""
        norms = iter(self.norms)
        cells = []
        for features in levels:
            for convolution in self.convolutions:
                features = features + F.silu(next(norms)(convolution(features)))
            cells.append(self.gather(features).permute(0, 2, 3, 1).flatten(1, 2))
        # bfloat16 would move the edge of a long box by pixels.
        with torch.autocast(levels[0].device.type, enabled=False):
            return self.output(torch.cat(cells, 1).float())
