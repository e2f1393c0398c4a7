"""A project's training run: both networks learn its gold, its pseudo-labels and simulated defects."""

import logging
import os
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from labeling.errors import InputError
from mlworker.device import default_device
from mlworker.mdcnext.model import STARTER, Model
from mlworker.mdcnext.network.backbone import load_imagenet
from mlworker.mdcnext.network.points import MDCNeXt
from mlworker.mdcnext.network.presets import PAPER, Preset, preset_named
from mlworker.mdcnext.predict.runner import Options, torch_predictor
from mlworker.mdcnext.train.batches import Batch, Batches
from mlworker.mdcnext.train.loss import batch_loss
from mlworker.mdcnext.train.pseudo_labels import pseudo_labelled
from mlworker.recipe import Example, OnStep, Plan, Step
from mlworker.training import Budget, TrainConfig, cosine, prefetched, train
from mlworker.zones.crops import TRAINING_ROWS
from mlworker.zones.network import ZoneNet, zone_loss

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunSize:
    batch: int
    # The height of a training crop. Short ones buy a CPU more steps.
    rows: int
    # Passes over the labeled images, within the fewest and the most steps.
    epochs: int
    steps: tuple[int, int]


ON_CPU = {
    "paper": RunSize(batch=2, rows=256, epochs=16, steps=(300, 8000)),
    "compact": RunSize(batch=4, rows=192, epochs=12, steps=(200, 3000)),
    "tiny": RunSize(batch=2, rows=128, epochs=2, steps=(50, 1000)),
}
ON_GPU = {
    "paper": RunSize(batch=4, rows=TRAINING_ROWS, epochs=150, steps=(1000, 50_000)),
    "compact": RunSize(batch=16, rows=TRAINING_ROWS, epochs=60, steps=(300, 20_000)),
    "tiny": RunSize(batch=16, rows=TRAINING_ROWS, epochs=16, steps=(50, 1000)),
}
# A network that does not start trained gets this many times the steps, at these learning rates.
FRESH_FACTOR, FRESH_RATES = 3, {"compact": 4e-3, "tiny": 1.5e-2}
# High for fine-tuning, because runs are short. Without gold there is less to learn and more to lose.
TUNING_RATE, ADAPTING_RATE, ZONE_RATE = 6e-4, 2e-4, 5e-5
PAPER_ADAM = {"lr": 1e-4, "betas": (0.5, 0.999), "weight_decay": 1e-3}
# Pseudo-labels carry the old model's idea of where a plate ends, so they stop at this many gold images.
ENOUGH_GOLD = 30
GPU_FEEDERS = 8


def train_on_project(plan: Plan, start: Model | None, out: Path, on_step: OnStep) -> None:
    preset, device = preset_named(plan.preset), default_device()
    on_cpu = device.type == "cpu"
    size = (ON_CPU if on_cpu else ON_GPU)[preset.name]
    feeders = 1 if on_cpu else min(GPU_FEEDERS, os.cpu_count() or 1)
    torch.manual_seed(plan.seed)
    plan.workdir.mkdir(parents=True, exist_ok=True)
    examples = _examples(plan, start, on_step)
    with TemporaryDirectory(dir=plan.workdir, ignore_cleanup_errors=True) as folder:
        batches = Batches(examples, preset, size.batch, size.rows, plan.seed, Path(folder))
        points, began_from = _first_points(preset, start)
        trained = began_from == "model"
        # Every preset has the same zone network. A file that has an older one takes the starter's.
        base = start if start and isinstance(start.locator, ZoneNet) else Model.load(STARTER)
        zones = base.locator
        networks = nn.ModuleDict({"points": points, "zones": zones}).to(device)

        def loss(batch: Batch) -> Tensor:
            fields = zones(batch.zones["image"].to(device))
            return batch_loss(points, batch.points) + zone_loss(fields, batch.zones)

        groups = [
            {"params": points.parameters(), **_adam_settings(plan, trained)},
            {"params": zones.parameters(), "lr": ZONE_RATE},
        ]
        config = TrainConfig(
            networks,
            lambda done: prefetched(batches.at, done, feeders),
            loss,
            torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True),
            cosine(warmup=0.08, floor=0.02),
            clip=0.5,
            averaging=0.99,
            frozen_norms=[zones, points] if trained else [zones],
        )
        usual = int(np.clip(size.epochs * len(examples) / size.batch, *size.steps)) * (
            1 if trained else FRESH_FACTOR
        )
        budget = Budget(usual if plan.steps is None else plan.steps)
        steps = train(config, budget, on_step, plan.workdir / "checkpoint.safetensors")
        points.set_prompts(batches.prompts())
    # A threshold holds only for the network that it was calibrated on, and for its descendants.
    calibration = base.calibration if base is start and trained else replace(base.calibration, threshold=None)
    Model(points, zones, calibration).save(
        out, began_from=began_from, steps=steps, images=len(batches.images)
    )


def _examples(plan: Plan, start: Model | None, on_step: OnStep) -> list[Example]:
    """The gold and, while there is little of it, the unlabeled frames on which the model's views agree."""
    if not start or not plan.unlabeled or len(plan.examples) >= ENOUGH_GOLD:
        return list(plan.examples)
    teacher, record = torch_predictor(deepcopy(start), Options()), plan.workdir / "pseudo-labels.json"
    # Reporting lets the run be cancelled meanwhile.
    pseudo = pseudo_labelled(teacher, plan.unlabeled, plan.seed, record, lambda: on_step(Step(0, 1, 0.0)))
    if not plan.examples and not pseudo:
        raise InputError(
            "needs_gold", "The model is not sure of any of these images, so it needs gold to learn from."
        )
    # Gold is repeated until it makes up half of the examples.
    return [*plan.examples] * max(len(pseudo) // max(len(plan.examples), 1), 1) + pseudo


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


def _adam_settings(plan: Plan, trained: bool) -> dict[str, Any]:
    if plan.preset == PAPER.name:
        return PAPER_ADAM
    if not trained:
        return {"lr": FRESH_RATES[plan.preset]}
    return {"lr": TUNING_RATE if plan.examples else ADAPTING_RATE}
