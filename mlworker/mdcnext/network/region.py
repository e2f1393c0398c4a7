"""The authors' region network, which marks the endpoint zone for their checkpoints."""

from torch import Tensor, nn

from mlworker.layers import Reducer, TopDown, cbr, conv, resized
from mlworker.mdcnext.network.backbone import Standardise, build_backbone
from mlworker.mdcnext.network.presets import PAPER


class RegionNet(nn.Module):
    """Logits of (batch, 1, height, width) from grey images of that shape, from 0 to 1."""

    def __init__(self) -> None:
        super().__init__()
        width, *widths = PAPER.widths
        self.standardise = Standardise()
        self.backbone, channels = build_backbone(PAPER)
        self.reduce = Reducer(channels, widths)
        self.top_down = TopDown([conv(width, 1), *(cbr(width, width) for _ in range(3))])

    def forward(self, images: Tensor) -> Tensor:
        logits = self.top_down(self.reduce(self.backbone(self.standardise(images))))
        return resized(logits.float(), images.shape[2:])
