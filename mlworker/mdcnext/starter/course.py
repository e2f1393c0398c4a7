"""Both networks learn in one run, each from its own samples."""

import os
from collections.abc import Iterator
from contextlib import closing
from functools import partial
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

# Each pool holds this many batches.
POOLED_BATCHES = 512
# Smaller batches give batch norm poor statistics. Views are cheap enough always to come in this many.
STEADY_BATCH = 16


def train_starter(
    model: Model, budget: Budget, batch_size: int, rate: float, device: torch.device, on_step: OnStep
) -> dict[str, int]:
    """Train `model` in place, and return how much it saw."""
    cores, capacity = os.cpu_count() or 1, POOLED_BATCHES * batch_size
    make_crop = partial(point_sample, preset=model.points.preset)
    with (
        closing(Pool(make_crop, capacity, max(cores * 9 // 16, 1), device)) as crops,
        closing(
            Pool(zone_sample, max(capacity, POOLED_BATCHES * STEADY_BATCH), max(cores * 5 // 16, 1), device)
        ) as views,
    ):

        def batches(_: int) -> Iterator[tuple[Tensors, Tensors]]:
            while True:
                yield crops.draw(batch_size), views.draw(max(batch_size, STEADY_BATCH))

        both = _Both(model).to(device).train()
        if device.type == "cuda":
            # A step is thousands of small kernels. Launching them one by one takes longer than they run.
            example: Any = next(batches(0))  # torch takes dicts of tensors, but its types deny it
            torch.cuda.make_graphed_callables(both, example, allow_unused_input=True)
        optimizer = torch.optim.AdamW(both.parameters(), rate, (0.9, 0.98), weight_decay=0.02, fused=True)
        settled = [both] if batch_size < STEADY_BATCH else []
        course = Course(
            both, batches, lambda batch: both(*batch), optimizer, cosine(), averaging=0.998, settled=settled
        )
        steps = train(course, budget, on_step)
        last = crops.draw(batch_size)
    model.points.set_prompts(list(last["image"][last["pure"].int().argsort(descending=True)[:8], 0]))
    return {"steps": steps, "batch": batch_size, "crops": crops.received, "views": views.received}


class _Both(nn.Module):
    """The two networks and their summed loss."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.points, self.locator = model.points, model.locator

    def forward(self, crops: Tensors, views: Tensors) -> Tensor:
        with mixed_precision(views["image"].device):
            of_zones = zone_loss(self.locator(views["image"].float()), views)
            return batch_loss(self.points, _varied(crops)) + 0.5 * of_zones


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
