"""Both networks learn in one run, each from its own samples."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from mlworker.device import mixed_precision
from mlworker.mdcnext.model import Model
from mlworker.mdcnext.network.presets import Preset
from mlworker.mdcnext.starter.pool import Pool, Tensors
from mlworker.mdcnext.train.loss import PointBatch, batch_loss, targets
from mlworker.mdcnext.train.simulated import simulated_crop
from mlworker.recipe import OnStep
from mlworker.training import Budget, TrainConfig, cosine, train
from mlworker.zones.network import zone_loss
from mlworker.zones.simulated import simulated_view
from mlworker.zones.targets import Sample

# Smaller batches give batch norm poor statistics, so it keeps those that it came with.
STEADY_CROPS, STEADY_VIEWS = 32, 16
# The shares of the processor's cores that simulate samples.
CROP_CORES, VIEW_CORES = 7 / 16, 7 / 16
PEAK_WEIGHT = 0.12


@dataclass(frozen=True)
class BatchSizes:
    """What a step learns from. A network that gets no samples stays as it is."""

    crops: int
    # The size of a crop. Small ones buy a CPU more of the outer plates, where most errors are.
    columns: int
    rows: int
    views: int


def train_starter(
    model: Model,
    sizes: BatchSizes,
    budget: Budget,
    rate: float,
    device: torch.device,
    on_step: OnStep,
    checkpoint: Path | None = None,
) -> int:
    """Train `model` in place, and return the number of steps."""
    make_crop = partial(crop_sample, preset=model.points.preset, size=(sizes.columns, sizes.rows))
    # The prompt is learned only together with the batch norms.
    learns_prompt = sizes.crops >= STEADY_CROPS
    with ExitStack() as stack:
        pools = {}
        if sizes.crops:
            pools["crops"] = stack.enter_context(closing(Pool(make_crop, sizes.crops, CROP_CORES, device)))
        if sizes.views:
            pools["views"] = stack.enter_context(closing(Pool(view_sample, sizes.views, VIEW_CORES, device)))

        def batches(_: int) -> Iterator[dict[str, Tensors]]:
            while True:
                yield {name: pool.draw() for name, pool in pools.items()}

        both = _Both(model, learns_prompt).to(device).train()
        if device.type == "cuda":
            # A step is thousands of small kernels. Launching them one by one takes longer than they run.
            example: Any = next(batches(0))  # torch takes dicts of tensors, but its types deny it
            torch.cuda.make_graphed_callables(both, (example,), allow_unused_input=True)
        optimizer = torch.optim.AdamW(both.parameters(), rate, (0.9, 0.98), weight_decay=0.02, fused=True)
        frozen = [model.points] * (not learns_prompt) + [model.locator] * (sizes.views < STEADY_VIEWS)
        config = TrainConfig(both, batches, both, optimizer, cosine(), averaging=0.998, frozen_norms=frozen)
        steps = train(config, budget, on_step, checkpoint)
        if learns_prompt:
            last = pools["crops"].draw()
            model.points.set_prompts(list(last["image"][last["pure"].int().argsort(descending=True)[:8], 0]))
    return steps


def crop_sample(rng: Generator, preset: Preset, size: tuple[int, int]) -> Sample:
    image, shapes, attributes = simulated_crop(rng, size)
    masks, counts = targets(shapes, size[1], size[0], preset)
    return {
        "image": image[None].astype(np.float16),
        "masks": masks,
        "counts": counts,
        "pure": np.array("P" in attributes),
    }


def view_sample(rng: Generator) -> Sample:
    sample = simulated_view(rng)
    return sample | {"image": sample["image"].astype(np.float16)}


class _Both(nn.Module):
    """The two networks and their summed loss."""

    def __init__(self, model: Model, learns_prompt: bool) -> None:
        super().__init__()
        self.points, self.locator = model.points, model.locator
        self.learns_prompt = learns_prompt

    def forward(self, samples: dict[str, Tensors]) -> Tensor:
        losses = []
        with mixed_precision(self.points.prompt_shares.device):
            if crops := samples.get("crops"):
                losses.append(batch_loss(self.points, _varied(crops, self.learns_prompt), PEAK_WEIGHT))
            if views := samples.get("views"):
                losses.append(0.5 * zone_loss(self.locator(views["image"].float()), views))
        return torch.stack(losses).sum()


def _varied(crops: Tensors, with_prompt: bool) -> PointBatch:
    """Mirrored, and with another tone curve and grain, so that a crop looks new when it comes round again."""
    images, masks = crops["image"].float(), crops["masks"]
    mirror, gamma, contrast, offset, grain = torch.rand(5, len(images), 1, 1, 1, device=images.device)
    images, masks = (torch.where(mirror < 0.5, x.flip(2), x) for x in (images, masks))
    lost = 0.3 * contrast**2
    images = images ** (1.4 * gamma - 0.6).exp2() * (1 - lost) + lost * offset
    images += 0.015 * grain**3 * torch.randn_like(images)
    prompt = images[crops["pure"].int().argmax(0, keepdim=True)] if with_prompt else None
    return PointBatch(images, prompt, masks, crops["counts"])
