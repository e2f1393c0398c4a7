"""The convolutional parts that MDCNeXt and the networks that find its zones share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Norm(nn.BatchNorm2d):
    """Batch norm that uses its running statistics when a batch holds too few values to measure."""

    def forward(self, x: Tensor) -> Tensor:
        if self.training and x.numel() <= 4 * self.num_features:
            return F.batch_norm(x, self.running_mean, self.running_var, self.weight, self.bias, eps=self.eps)
        return super().forward(x)


def conv(inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, padding=dilation * (kernel // 2), dilation=dilation)


def cbr(inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(conv(inputs, outputs, kernel, dilation), Norm(outputs), nn.ReLU(inplace=True))


def resized(x: Tensor, size: Sequence[int]) -> Tensor:
    # Autocast would widen these, the largest tensors in the network, to float32.
    with torch.autocast(x.device.type, enabled=False):
        return F.interpolate(x, tuple(size), mode="bilinear")


def padded(x: Tensor, multiple: int) -> Tensor:
    """Extended at the right and bottom, by repeating the edge, until each side is a multiple."""
    below, right = (-side % multiple for side in x.shape[2:])
    return F.pad(x, (0, right, 0, below), mode="replicate") if below or right else x


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = Norm(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = Norm(outputs)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.extend([nn.Conv2d(inputs, outputs, 1, stride, bias=False), Norm(outputs)])

    def forward(self, x: Tensor) -> Tensor:
        return self.bn2(self.conv2(self.bn1(self.conv1(x)).relu_())).add_(self.downsample(x)).relu_()


class Pyramid(nn.Module):
    """Context at several dilations and over the whole map."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        half = width // 2
        self.reduce = cbr(inputs, width)
        self.branches = nn.ModuleList([cbr(width, half, 1), *(cbr(width, half, 3, d) for d in (2, 4, 6))])
        self.whole = cbr(width, half, 1)
        self.fuse = cbr(5 * half, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        x = self.reduce(x)
        whole = self.whole(x.mean((2, 3), keepdim=True)).expand(-1, -1, *x.shape[2:])
        return self.fuse(torch.cat([*(branch(x) for branch in self.branches), whole], 1))


class Reducer(nn.ModuleList):
    """Narrows the backbone's five levels to the decoder's widths."""

    def __init__(self, channels: Sequence[int], widths: Sequence[int]) -> None:
        super().__init__([*map(cbr, channels[:-1], widths[:-1]), Pyramid(channels[-1], widths[-1])])

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        return [reduce(level) for reduce, level in zip(self, levels, strict=True)]


class TopDown(nn.ModuleList):
    """From level 5 to level 1: resize, add the next level, and apply that level's layer."""

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        x = levels[-1]
        for index in reversed(range(len(self))):
            x = self[index](resized(x, levels[index].shape[2:]).add_(levels[index]))
        return x
