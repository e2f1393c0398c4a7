"""A training round: both networks learn a project's gold images together."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mlworker.device import default_device
from mlworker.mdcnext.backbone import load_imagenet
from mlworker.mdcnext.crops import TRAINING_ROWS
from mlworker.mdcnext.lessons import Lesson, Lessons
from mlworker.mdcnext.loss import batch_loss
from mlworker.mdcnext.model import STARTER, Model
from mlworker.mdcnext.network import MDCNeXt
from mlworker.mdcnext.presets import PAPER, Preset, preset_named
from mlworker.mdcnext.zone_network import ZoneNet, zone_loss
from mlworker.recipe import OnStep, Plan
from mlworker.training import Budget, Course, cosine, prefetched, train

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pace:
    batch: int
    # The height of a training crop. Short ones buy a CPU more steps.
    rows: int
    # Passes over the gold, within the fewest and the most steps.
    epochs: int
    steps: tuple[int, int]


ON_CPU = {
    "paper": Pace(batch=2, rows=256, epochs=16, steps=(300, 8000)),
    "compact": Pace(batch=4, rows=256, epochs=16, steps=(150, 4000)),
    "tiny": Pace(batch=2, rows=128, epochs=2, steps=(50, 1000)),
}
ON_GPU = {
    "paper": Pace(batch=4, rows=TRAINING_ROWS, epochs=150, steps=(1000, 50_000)),
    "compact": Pace(batch=16, rows=TRAINING_ROWS, epochs=60, steps=(300, 20_000)),
    "tiny": Pace(batch=16, rows=TRAINING_ROWS, epochs=16, steps=(50, 1000)),
}
# A network that does not start trained gets this many times the steps, at these learning rates.
FRESH_FACTOR, FRESH_RATES = 3, {"compact": 4e-3, "tiny": 1.5e-2}
# High for fine-tuning, because rounds are short: at 1e-4, 60 steps gained almost nothing on a noisy product.
TUNING_RATE, ZONE_RATE = 6e-4, 5e-5
PAPER_ADAM = {"lr": 1e-4, "betas": (0.5, 0.999), "weight_decay": 1e-3}
# However slow the processor, a round of up to 200 images stops after this long; larger ones in proportion.
SECONDS, IMAGES = 420.0, 200
GPU_FEEDERS = 8


def train_round(plan: Plan, start: Model | None, out: Path, on_step: OnStep) -> None:
    preset, device = preset_named(plan.preset), default_device()
    on_cpu = device.type == "cpu"
    pace = (ON_CPU if on_cpu else ON_GPU)[preset.name]
    feeders = 1 if on_cpu else min(GPU_FEEDERS, os.cpu_count() or 1)
    torch.manual_seed(plan.seed)
    plan.workdir.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=plan.workdir, ignore_cleanup_errors=True) as folder:
        lessons = Lessons(plan.examples, preset, pace.batch, pace.rows, plan.seed, Path(folder))
        points, began_from = _first_points(preset, start)
        trained = began_from == "model"
        # Every preset has the same zone detector, and the authors' checkpoints have none.
        zone = (start if start and isinstance(start.locator, ZoneNet) else Model.load(STARTER)).locator
        networks = nn.ModuleDict({"points": points, "zone": zone}).to(device)

        def loss(lesson: Lesson) -> Tensor:
            zones = zone(lesson.zones["image"].to(device))
            return batch_loss(points, lesson.points) + zone_loss(zones, lesson.zones)

        groups = [
            {"params": points.parameters(), **_adam_settings(preset, trained)},
            {"params": zone.parameters(), "lr": ZONE_RATE},
        ]
        course = Course(
            networks,
            lambda done: prefetched(lessons.at, done, feeders),
            loss,
            torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True),
            cosine(warmup=0.08, floor=0.02),
            clip=0.5,
            averaging=0.99,
            settled=[zone, points] if trained else [zone],
        )
        steps = train(course, _budget(plan, pace, trained), on_step, plan.workdir / "checkpoint.safetensors")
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


def _adam_settings(preset: Preset, trained: bool) -> dict[str, Any]:
    return PAPER_ADAM if preset is PAPER else {"lr": TUNING_RATE if trained else FRESH_RATES[preset.name]}


def _budget(plan: Plan, pace: Pace, trained: bool) -> Budget:
    if plan.steps is not None:
        return Budget(plan.steps, plan.options.get("seconds"))
    images = len(plan.examples)
    steps = int(np.clip(pace.epochs * images / pace.batch, *pace.steps)) * (1 if trained else FRESH_FACTOR)
    # The paper's network needs hours on a CPU, and whoever chooses it has chosen that.
    seconds = None if plan.preset == PAPER.name else SECONDS * max(images / IMAGES, 1)
    return Budget(steps, plan.options.get("seconds", seconds))
