"""Both networks learn in one run, each from its own samples."""

import os
from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor, nn

from mlworker.mdcnext.loss import Batch, batch_loss
from mlworker.mdcnext.model import Model
from mlworker.mdcnext.starter.pool import Pool, Tensors
from mlworker.mdcnext.starter.samples import point_sample, zone_sample
from mlworker.mdcnext.zone_network import zone_loss
from mlworker.recipe import OnStep
from mlworker.training import Budget, Course, cosine, train

# Each pool holds this many batches.
POOLED_BATCHES = 512


def train_starter(
    model: Model, budget: Budget, batch_size: int, rate: float, device: torch.device, on_step: OnStep
) -> dict[str, int]:
    """Train `model` in place, and return how much it saw."""
    cores, capacity = os.cpu_count() or 1, POOLED_BATCHES * batch_size
    crops = Pool(partial(point_sample, preset=model.points.preset), capacity, max(cores * 9 // 16, 1), device)
    views = Pool(zone_sample, capacity, max(cores * 5 // 16, 1), device)
    both = nn.ModuleList([model.points, model.locator]).to(device)

    def batches(_: int) -> Iterator[tuple[Tensors, Tensors]]:
        while True:
            yield crops.draw(batch_size), views.draw(batch_size)

    def loss(batch: tuple[Tensors, Tensors]) -> Tensor:
        of_crops, of_views = batch
        outputs = model.locator(of_views["image"].float())
        return batch_loss(model.points, _varied(of_crops)) + 0.5 * zone_loss(outputs, of_views)

    optimizer = torch.optim.AdamW(both.parameters(), rate, (0.9, 0.98), weight_decay=0.02, fused=True)
    steps = train(Course(both, batches, loss, optimizer, cosine(), averaging=0.998), budget, on_step)
    last = crops.draw(batch_size)
    model.points.set_prompts(list(last["image"][last["pure"].int().argsort(descending=True)[:8], 0]))
    return {"steps": steps, "batch": batch_size, "crops": crops.received, "views": views.received}


def _varied(crops: Tensors) -> Batch:
    """Mirrored, and with another tone curve and grain, so that a crop looks new when it comes round again."""
    images, masks = crops["image"].float(), crops["masks"]
    mirror, gamma, contrast, offset, grain = torch.rand(5, len(images), 1, 1, 1, device=images.device)
    images, masks = (torch.where(mirror < 0.5, x.flip(2), x) for x in (images, masks))
    lost = 0.3 * contrast**2
    images = images ** (2 ** (1.4 * gamma - 0.6)) * (1 - lost) + lost * offset
    images += 0.015 * grain**3 * torch.randn_like(images)
    prompt = images[crops["pure"].int().argmax(0, keepdim=True)]
    return Batch(images, prompt, masks, crops["counts"])
