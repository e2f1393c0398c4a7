"""The encoder: five levels of features, at strides 2 to 32, from a grey image."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from mlworker.layers import Norm, Residual
from mlworker.mdcnext.network.presets import Preset

IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
STRIDE = 32


class Standardise(nn.Module):
    """From grey between 0 and 1 to the three channels that ImageNet weights expect."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        for name, values in (("mean", IMAGENET_MEAN), ("deviation", IMAGENET_DEVIATION)):
            self.register_buffer(name, torch.tensor(values).view(3, 1, 1), persistent=False)

    def forward(self, grey: Tensor) -> Tensor:
        return ((grey - self.mean) / self.deviation).contiguous(memory_format=torch.channels_last)


class SmallResNet(nn.Module):
    """ResNet-18 at any widths, with timm's tensor names. Importing timm takes longer than a prediction."""

    def __init__(self, stages: Sequence[tuple[int, int]]) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, stages[0][0], 7, 2, 3, bias=False)
        self.bn1 = Norm(stages[0][0])
        for number, ((inputs, _), (outputs, depth)) in enumerate(pairwise(stages), 1):
            first = Residual(inputs, outputs, 1 if number == 1 else 2)
            rest = (Residual(outputs, outputs, 1) for _ in range(depth - 1))
            self.add_module(f"layer{number}", nn.Sequential(first, *rest))

    def forward(self, x: Tensor) -> list[Tensor]:
        levels = [self.bn1(self.conv1(x)).relu_()]
        x = F.max_pool2d(levels[0], 3, 2, 1)
        for number in range(1, 5):
            x = self.get_submodule(f"layer{number}")(x)
            levels.append(x)
        return levels


def build_backbone(preset: Preset) -> tuple[nn.Module, list[int]]:
    """A backbone with random weights, and the channels of its levels."""
    if preset.stages:
        return SmallResNet(preset.stages), [channels for channels, _ in preset.stages]
    import timm

    backbone: Any = timm.create_model(str(preset.imagenet), features_only=True)
    return backbone, backbone.feature_info.channels()


def load_imagenet(backbone: nn.Module, name: str) -> None:
    """Copy every tensor that has the same name and shape. Raises `WeightsUnavailable`."""
    from mlworker.pretrained import pretrained_model

    source = pretrained_model(name).state_dict()
    own = backbone.state_dict()
    fitting = {key: value for key, value in source.items() if key in own and own[key].shape == value.shape}
    backbone.load_state_dict(fitting, strict=False)
