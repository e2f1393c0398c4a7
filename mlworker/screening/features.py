"""The paper's descriptor: VGG-16's last feature maps, averaged to 512 numbers.

It only proposes pairs, so it looks at 64 pixels a side in place of 224, at a twelfth of the cost.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from torch import nn
from torch.nn import functional as F

from labeling.imaging.pixels import Pixels
from mlworker.device import default_device, has_bfloat16
from mlworker.pretrained import WeightsUnavailable, weights_file
from mlworker.screening.planes import resized

WEIGHTS = "vgg16.tv_in1k"
WIDTH = 512
SIDE = 64
# Each stage's width and number of convolutions.
STAGES = ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))


class Vgg:
    def __init__(self, path: Path) -> None:
        self.device = default_device()
        self.dtype = torch.bfloat16 if has_bfloat16(self.device) else torch.float32
        # Nine tenths of the file are the classifier, which is never read.
        layers = _convolutions()
        try:
            with safe_open(path, "pt") as file:
                layers.load_state_dict(
                    {key: file.get_tensor(f"features.{key}") for key in layers.state_dict()}
                )
        except (SafetensorError, RuntimeError) as error:
            raise WeightsUnavailable(
                "damaged_weights",
                "{path} is incomplete or is not {name}; copy it again.",
                path=path,
                name=WEIGHTS,
            ) from error
        self.layers = layers.eval().to(self.device, self.dtype).to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def describe(self, greys: Sequence[Pixels]) -> NDArray[np.float32]:
        """A row of unit length for each image."""
        batch = torch.from_numpy(np.stack([resized(grey, (SIDE, SIDE)) for grey in greys]))[:, None]
        # Each by its own mean and deviation, so that a dimmed copy looks the same.
        batch = F.instance_norm(batch.float()).expand(-1, 3, -1, -1)
        maps = self.layers(batch.to(self.device, self.dtype, memory_format=torch.channels_last))
        return F.normalize(maps.float().mean((2, 3))).cpu().numpy()


@cache
def load_vgg() -> Vgg:
    return Vgg(weights_file(WEIGHTS))


def _convolutions() -> nn.Sequential:
    """Written out, because importing timm or torchvision takes longer than screening a small batch."""
    layers, width = nn.Sequential(), 3
    for stage_width, depth in STAGES:
        for _ in range(depth):
            layers.extend([nn.Conv2d(width, stage_width, 3, padding=1), nn.ReLU(inplace=True)])
            width = stage_width
        layers.append(nn.MaxPool2d(2))
    return layers
