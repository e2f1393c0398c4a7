"""MDCNeXt, from "Power Battery Detection" (Zhao et al.). docs/departures.md lists where this differs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from mlworker.folding import fold_batch_norms
from mlworker.layers import Reducer, TopDown, cbr, conv, padded, resized
from mlworker.mdcnext.network.backbone import STRIDE, Standardise, build_backbone
from mlworker.mdcnext.network.presets import Preset
from mlworker.mdcnext.network.statespace import BANKS, Block, PromptFiltered, Reordering, Scan

POLARITIES = 2
# Heads start at what is usual: few pixels lie on a mark, and a crop holds a dozen plates or more.
BACKGROUND_LOGIT, USUAL_COUNT = -4.0, 15.0


class Outputs(NamedTuple):
    """Maps are float32 logits of (batch, 2, height, width), anodes first."""

    refined: Tensor
    coarse: Tensor
    # The mean of level 5: a short descriptor of each image.
    features: Tensor
    # Only when asked for, as they serve training alone.
    lines: Tensor | None = None
    counts: Tensor | None = None


def _map_head(inputs: int, outputs: int) -> nn.Conv2d:
    head = conv(inputs, outputs)
    head.get_parameter("bias").data.fill_(BACKGROUND_LOGIT)
    return head


class LinePredictor(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.fuse = cbr(inputs, width)
        self.heads = nn.ModuleList(_map_head(width, 1) for _ in range(POLARITIES))

    def forward(self, level1: Tensor, level2: Tensor, points: Tensor) -> Tensor:
        x = self.fuse(level1 + resized(level2[:, : level1.shape[1]], level1.shape[2:]))
        x = resized(x, points.shape[2:])
        gains = (1 + points).to(x.dtype).contiguous().split(1, 1)
        return torch.cat([head(x * gain) for head, gain in zip(self.heads, gains, strict=True)], 1)


class CountPredictor(nn.ModuleList):
    def __init__(self, width: int) -> None:
        heads = [nn.Sequential(cbr(width, width, 1), conv(width, 1, 1), nn.ReLU()) for _ in range(POLARITIES)]
        for head in heads:
            head.get_parameter("1.bias").data.fill_(USUAL_COUNT)
        super().__init__(heads)

    def forward(self, level5: Tensor, points: Tensor) -> Tensor:
        # Averaged down: sampling one pixel in a thousand would miss most of the points.
        masks = F.avg_pool2d(points, STRIDE).split(1, 1)
        pooled = ((level5 * mask).mean((2, 3), keepdim=True) for mask in masks)
        return torch.cat([head(x).flatten(1) for head, x in zip(self, pooled, strict=True)], 1)


class MDCNeXt(nn.Module):
    """Finds plate endpoints in grey images of (batch, 1, height, width), from 0 to 1, of any size."""

    # All that inference needs of the prompt: each filter bank's share at each level.
    prompt_shares: Tensor

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self.preset = preset
        full, *widths = preset.widths
        self.standardise = Standardise()
        self.backbone, channels = build_backbone(preset)
        self.reduce = Reducer(channels, widths)
        self.reduce_prompt = Reducer(channels, widths)
        self.pfssm = nn.ModuleList(map(PromptFiltered, widths, preset.patches[1:], preset.scanned[1:]))
        self.top_down = TopDown(map(cbr, widths[:-1], preset.widths))
        self.shallow = cbr(3, full)
        self.fuse = cbr(full, full)
        self.coarse = _map_head(full, POLARITIES)
        self.drssm = Reordering(full, preset.patches[0], preset.scanned[0])
        self.refined = _map_head(full, POLARITIES)
        self.lines = LinePredictor(widths[0], full)
        self.counts = CountPredictor(widths[-1])
        self.register_buffer("prompt_shares", torch.full((len(widths), BANKS), 1 / BANKS))
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                module.weight.data = module.weight.data.contiguous(memory_format=torch.channels_last)

    def forward(self, images: Tensor, prompts: Tensor | None = None, auxiliary: bool = False) -> Outputs:
        """`prompts` are pure images of the same size. Without them, those of `set_prompts` apply."""
        batch, _, height, width = images.shape
        # One pass for both streams, so that batch norm does not take its statistics from the prompt alone.
        x = self.standardise(padded(images if prompts is None else torch.cat([images, prompts]), STRIDE))
        levels, shares = self.backbone(x), self.prompt_shares
        if prompts is not None:
            levels, of_prompts = zip(*(level.split([batch, len(prompts)]) for level in levels), strict=True)
            x, shares = x[:batch], self._shares(of_prompts)
        reduced = self.reduce(levels)
        levels = [block(*inputs) for block, *inputs in zip(self.pfssm, reduced, shares, strict=True)]

        shallow = self.shallow(x)
        fused = self.fuse(resized(self.top_down(levels), x.shape[2:]).add_(shallow))
        coarse = self.coarse(fused).float()
        refined = self.refined(self.drssm(fused, coarse) + shallow).float()

        inside = (..., slice(height), slice(width))
        outputs = Outputs(refined[inside], coarse[inside], reduced[-1].float().mean((2, 3)))
        if not auxiliary:
            return outputs
        points = coarse.sigmoid()
        lines = self.lines(levels[0], levels[1], points)[inside].float()
        return outputs._replace(lines=lines, counts=self.counts(levels[-1], points).float())

    @torch.no_grad()
    def set_prompts(self, prompts: Sequence[Tensor]) -> None:
        """Reduce pure images, each (height, width), to the twenty numbers that are saved with the weights."""
        self.eval()
        batches = (padded(prompt[None, None].to(self.prompt_shares), STRIDE) for prompt in prompts)
        shares = [self._shares(self.backbone(self.standardise(batch))) for batch in batches]
        self.prompt_shares.copy_(torch.stack(shares).mean(0))

    @torch.no_grad()
    def fold(self) -> None:
        """Fold the batch norms away. The network is then faster, and good for inference only."""
        for module in self.modules():
            if isinstance(module, Block):
                module.fold_norm()
        fold_batch_norms(self)

    def set_scan_directions(self, directions: int) -> None:
        """1 as the published network scans, or 4 as the paper describes."""
        for module in self.modules():
            if isinstance(module, Scan):
                module.directions = directions

    def _shares(self, levels: Sequence[Tensor]) -> Tensor:
        blocks = cast(Iterable[PromptFiltered], self.pfssm)
        return torch.stack(list(map(PromptFiltered.shares, blocks, self.reduce_prompt(levels))))
