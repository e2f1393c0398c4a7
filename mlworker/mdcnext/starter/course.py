"""Both networks learn in one run, each from its own samples."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mlworker.device import mixed_precision
from mlworker.mdcnext.loss import Batch, batch_loss
from mlworker.mdcnext.model import Model
from mlworker.mdcnext.starter.pool import Pool, Tensors
from mlworker.mdcnext.starter.samples import point_sample, zone_sample
from mlworker.mdcnext.zone_network import zone_loss
from mlworker.recipe import OnStep
from mlworker.training import Budget, Course, cosine, train

# Smaller batches give batch norm poor statistics, so it keeps those that it came with.
STEADY_BATCH = 32
# The shares of the processor's cores that simulate samples.
CROP_CORES, VIEW_CORES = 9 / 16, 5 / 16


@dataclass(frozen=True)
class Diet:
    """What a step learns from. A network that gets no samples stays as it is."""

    crops: int
    # The height of a crop. Short ones buy a CPU more of the outer plates, where most errors are.
    rows: int
    views: int


def train_starter(
    model: Model,
    diet: Diet,
    budget: Budget,
    rate: float,
    device: torch.device,
    on_step: OnStep,
    checkpoint: Path | None = None,
) -> int:
    """Train `model` in place, and return the number of steps."""
    make_crop = partial(point_sample, preset=model.points.preset, rows=diet.rows)
    with ExitStack() as stack:
        pools = {}
        if diet.crops:
            pools["crops"] = stack.enter_context(closing(Pool(make_crop, diet.crops, CROP_CORES, device)))
        if diet.views:
            pools["views"] = stack.enter_context(closing(Pool(zone_sample, diet.views, VIEW_CORES, device)))

        def batches(_: int) -> Iterator[dict[str, Tensors]]:
            while True:
                yield {name: pool.draw() for name, pool in pools.items()}

        both = _Both(model).to(device).train()
        if device.type == "cuda":
            # A step is thousands of small kernels. Launching them one by one takes longer than they run.
            example: Any = next(batches(0))  # torch takes dicts of tensors, but its types deny it
            torch.cuda.make_graphed_callables(both, (example,), allow_unused_input=True)
        optimizer = torch.optim.AdamW(both.parameters(), rate, (0.9, 0.98), weight_decay=0.02, fused=True)
        sizes = ((model.points, diet.crops), (model.locator, diet.views))
        settled = [network for network, size in sizes if size < STEADY_BATCH]
        course = Course(both, batches, both, optimizer, cosine(), averaging=0.998, settled=settled)
        steps = train(course, budget, on_step, checkpoint)
        if diet.crops:
            last = pools["crops"].draw()
            model.points.set_prompts(list(last["image"][last["pure"].int().argsort(descending=True)[:8], 0]))
    return steps


class _Both(nn.Module):
    """The two networks and their summed loss."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.points, self.locator = model.points, model.locator

    def forward(self, samples: dict[str, Tensors]) -> Tensor:
        losses = []
        with mixed_precision(self.points.prompt_shares.device):
            if crops := samples.get("crops"):
                losses.append(batch_loss(self.points, _varied(crops)))
            if views := samples.get("views"):
                losses.append(0.5 * zone_loss(self.locator(views["image"].float()), views))
        return torch.stack(losses).sum()


def _varied(crops: Tensors) -> Batch:
    """Mirrored, and with another tone curve and grain, so that a crop looks new when it comes round again."""
    images, masks = crops["image"].float(), crops["masks"]
    mirror, gamma, contrast, offset, grain = torch.rand(5, len(images), 1, 1, 1, device=images.device)
    images, masks = (torch.where(mirror < 0.5, x.flip(2), x) for x in (images, masks))
    lost = 0.3 * contrast**2
    images = images ** (1.4 * gamma - 0.6).exp2() * (1 - lost) + lost * offset
    images += 0.015 * grain**3 * torch.randn_like(images)
    prompt = images[crops["pure"].int().argmax(0, keepdim=True)]
    return Batch(images, prompt, masks, crops["counts"])
