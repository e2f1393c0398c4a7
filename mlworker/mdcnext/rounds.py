"""A training round: both networks learn a project's gold images together."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor, nn

from mlworker.device import default_device
from mlworker.mdcnext.backbone import load_imagenet
from mlworker.mdcnext.lessons import Lesson, Lessons
from mlworker.mdcnext.loss import batch_loss
from mlworker.mdcnext.model import STARTER, Model
from mlworker.mdcnext.network import MDCNeXt
from mlworker.mdcnext.presets import PAPER, Preset, preset_named
from mlworker.mdcnext.zone_network import ZoneNet, zone_loss
from mlworker.recipe import OnStep, Plan
from mlworker.training import Budget, Course, cosine, prefetched, train

logger = logging.getLogger(__name__)

# Learning rates for a network that starts trained, for one that does not, and for the zone detector.
TUNING_RATE, FRESH_RATE, ZONE_RATE = 2e-4, 4e-3, 5e-5
PAPER_ADAM = {"lr": 1e-4, "betas": (0.5, 0.999), "weight_decay": 1e-3}
# A round's length: passes over the gold, and the fewest and most steps. An untrained network gets more.
CPU_EPOCHS, CPU_STEPS, GPU_EPOCHS, GPU_STEPS, FRESH_FACTOR = 16, (150, 4000), 60, (300, 20_000), 4
# However slow the processor, a round of up to 200 images stops after this long; larger ones in proportion.
SECONDS, IMAGES = 400.0, 200
CPU_BATCH, GPU_BATCH, FEEDERS = 4, 16, 8


def train_round(plan: Plan, start: Model | None, out: Path, on_step: OnStep) -> None:
    preset, device = preset_named(plan.preset), default_device()
    on_gpu = device.type == "cuda"
    torch.manual_seed(plan.seed)
    # The paper's batch is also as much of its network as small cards hold; a CPU takes half.
    batch = (4 if on_gpu else 2) if preset is PAPER else (GPU_BATCH if on_gpu else CPU_BATCH)
    plan.workdir.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=plan.workdir, ignore_cleanup_errors=True) as folder:
        lessons = Lessons(plan.examples, preset, batch, plan.seed, Path(folder))
        points, began_from = _first_points(preset, start)
        known_zone = _trained_zone(start)
        zone = known_zone or ZoneNet()
        trained = began_from == "model"
        settled = [network for network, known in ((points, trained), (zone, known_zone)) if known]
        networks = nn.ModuleDict({"points": points, "zone": zone}).to(device)

        def loss(lesson: Lesson) -> Tensor:
            zones = zone(lesson.zones["image"].to(device))
            return batch_loss(points, lesson.points) + zone_loss(zones, lesson.zones)

        feeders = min(FEEDERS, os.cpu_count() or 1) if on_gpu else 1
        course = Course(
            networks,
            lambda done: prefetched(lessons.at, done, feeders),
            loss,
            _optimizer(points, zone, settled),
            cosine(warmup=0.08, floor=0.02),
            clip=0.5,
            averaging=0.99,
            settled=settled,
        )
        budget = _budget(plan, batch, trained, on_gpu)
        steps = train(course, budget, on_step, plan.workdir / "checkpoint.safetensors")
        points.set_prompts(lessons.prompts())
    Model(points, zone).save(out, began_from=began_from, steps=steps, images=len(lessons.golds))


def _first_points(preset: Preset, start: Model | None) -> tuple[MDCNeXt, str]:
    if start and start.points.preset is preset:
        return start.points, "model"
    network = MDCNeXt(preset)
    if preset.imagenet:
        from mlworker.pretrained import WeightsUnavailable

        try:
            load_imagenet(network.backbone, preset.imagenet)
            return network, "imagenet"
        except WeightsUnavailable as error:
            logger.warning("Starting from random weights. %s", error)
    return network, "random"


def _trained_zone(start: Model | None) -> ZoneNet | None:
    """Every preset has the same zone detector."""
    if start and isinstance(start.locator, ZoneNet):
        return start.locator
    return _trained_zone(Model.load(STARTER)) if STARTER.exists() else None


def _optimizer(points: MDCNeXt, zone: ZoneNet, trained: Sequence[nn.Module]) -> torch.optim.Optimizer:
    of_points = {"params": points.parameters(), "lr": TUNING_RATE if points in trained else FRESH_RATE}
    of_zone = {"params": zone.parameters(), "lr": ZONE_RATE if zone in trained else FRESH_RATE}
    groups = [of_points | PAPER_ADAM if points.preset is PAPER else of_points, of_zone]
    return torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)


def _budget(plan: Plan, batch: int, trained: bool, on_gpu: bool) -> Budget:
    if plan.steps is not None:
        return Budget(plan.steps, plan.options.get("seconds"))
    images = len(plan.examples)
    epochs, limits = (GPU_EPOCHS, GPU_STEPS) if on_gpu else (CPU_EPOCHS, CPU_STEPS)
    steps = int(np.clip(epochs * images / batch, *limits)) * (1 if trained else FRESH_FACTOR)
    # The paper's network needs hours on a CPU, and whoever chooses it has chosen that.
    seconds = None if plan.preset == PAPER.name else SECONDS * max(images / IMAGES, 1)
    return Budget(steps, plan.options.get("seconds", seconds))
