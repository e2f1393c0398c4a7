"""How EAF-Net is trained."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import update_bn

from labeling.errors import InputError
from labeling.imaging.decoding import page_sizes
from labeling.kinds.base import Case
from labeling.kinds.defects import KIND, sides
from mlworker.device import default_device, has_bfloat16, mixed_precision
from mlworker.eafnet.batches import Batch, Feed, Scene, read_scenes
from mlworker.eafnet.canvas import Canvas, canvas_for
from mlworker.eafnet.detector import DetectorConfig
from mlworker.eafnet.loss import detection_loss
from mlworker.eafnet.model import Model
from mlworker.eafnet.network import PRESETS, EAFNet
from mlworker.eafnet.predictor import DefectPredictor
from mlworker.recipe import Example, OnStep, Plan
from mlworker.training import Budget, TrainConfig, cosine, train

EPOCHS = 48
LEAST_STEPS = 600
MOST_STEPS = {"cpu": 3000, "cuda": 40000}
# Batches hold about this many pixels, so that a step takes much the same time on any project.
BATCH_PIXELS = 24 * 256 * 256
BATCH_SIZES = (4, 24)
WEIGHT_DECAY = 0.05
# A run that continues from a model refines it, at this share of the first run's learning rate.
CONTINUED_RATE = 0.5
NORM_BATCHES = 32
CHECKED_SCENES = 48
# About as many as training keeps of each.
TILES_A_PHOTOGRAPH = 12


@dataclass(frozen=True)
class Schedule:
    canvas: Canvas
    tile_scale: float | None
    batch: int
    steps: int


def schedule_for(plan: Plan, device: torch.device) -> Schedule:
    preset = PRESETS[plan.preset]
    sizes = [page_sizes(example.path)[example.page] for example in plan.examples]
    least, most = preset.least_side, preset.most_side
    canvas, tile_scale = canvas_for(sizes, _small_defect(plan.examples, sizes), least, most)
    if side := plan.options.get("side"):
        canvas, tile_scale = canvas_for(sizes, None, side, side)
    batch = plan.options.get("batch") or int(
        np.clip(BATCH_PIXELS // (canvas.width * canvas.height), *BATCH_SIZES)
    )
    scenes = len(sizes) * (TILES_A_PHOTOGRAPH if tile_scale else 1)
    steps = np.clip(EPOCHS * scenes // batch, LEAST_STEPS, MOST_STEPS.get(device.type, MOST_STEPS["cpu"]))
    return Schedule(canvas, tile_scale, batch, plan.steps or int(steps))


def _small_defect(examples: Sequence[Example], sizes: Sequence[tuple[int, int]]) -> float | None:
    """The size of a small box of the smallest class, which may be rare, as a share of the longer side."""
    by_class = defaultdict[str, list[float]](list)
    for example, size in zip(examples, sizes, strict=True):
        for key, boxes in example.shapes.items():
            by_class[key].extend(np.sqrt(sides(boxes).prod(1)) / max(size))
    return min((float(np.quantile(shares, 0.1)) for shares in by_class.values() if shares), default=None)


class DefectRecipe:
    starter: Path | None = None

    def train(self, plan: Plan, out: Path, on_step: OnStep) -> None:
        if plan.preset not in PRESETS:
            raise InputError(
                "unknown_preset",
                "Unknown preset {preset!r}; choose from {presets}.",
                preset=plan.preset,
                presets=list(PRESETS),
            )
        if not plan.examples or not plan.classes:
            raise InputError("nothing_to_train_on", "Training needs at least one class and one gold image.")
        device = default_device()
        schedule = schedule_for(plan, device)
        torch.manual_seed(plan.seed)
        earlier = _earlier_model(plan)
        config = DetectorConfig(list(plan.classes), schedule.canvas, schedule.tile_scale)
        model = _starting_model(plan, config, earlier)
        network = model.network.to(device).to(memory_format=torch.channels_last)
        plan.workdir.mkdir(parents=True, exist_ok=True)
        scenes = read_scenes(plan.examples, config, plan.workdir, plan.seed)
        feed = Feed(scenes, schedule.canvas, schedule.batch, plan.seed, plan.options.get("feedback", True))

        def loss(batch: Batch) -> Tensor:
            images, boxes, labels = (part.to(device) for part in batch)
            cells = network(images)
            with mixed_precision(device, enabled=False):
                result = detection_loss(cells, boxes, labels)
            feed.small_share = result.small_share.item()
            return result.total

        optimizer = _optimizer(network, PRESETS[plan.preset].rate * (CONTINUED_RATE if earlier else 1))
        train_config = TrainConfig(
            network, feed.batches, loss, optimizer, cosine(warmup=0.05), clip=10.0, averaging=0.998
        )
        budget = Budget(schedule.steps, plan.options.get("seconds"))
        with _replayed(network, feed.plain(0).images.to(device)):
            train(train_config, budget, on_step, plan.workdir / "eafnet.safetensors")
        # Collages skew the norms' statistics away from those of whole photographs, so take them afresh.
        steps = range(min(NORM_BATCHES, schedule.steps))
        with mixed_precision(device):
            update_bn((feed.plain(step).images for step in steps), network, device)
        untaught = sorted({*plan.classes} - {*plan.taught_classes})
        config = replace(config, has_learned=_has_learned(model, scenes), untaught=untaught)
        replace(model, config=config).save(out)

    def load(self, path: Path, options: Mapping[str, Any] | None = None) -> DefectPredictor:
        return DefectPredictor(Model.load(path), tta=(options or {}).get("tta", True))


def _has_learned(model: Model, scenes: Sequence[Scene]) -> bool:
    """Whether it finds its own training defects. A file that is used without a project has no other proof."""
    marked = [scene for scene in scenes if len(scene.rows)]
    checked = marked[:: len(marked) // CHECKED_SCENES + 1]
    # The scenes have been scaled already.
    unscaled = replace(model, config=replace(model.config, tile_scale=model.config.tile_scale and 1.0))
    predictions = DefectPredictor(unscaled, tuned=False).predict([scene.image for scene in checked])
    cases = []
    for (image, rows), seen in zip(checked, predictions, strict=True):
        truth = {key: rows[rows[:, 4] == label, :4] for label, key in enumerate(model.config.classes)}
        cases.append(Case(truth, seen.shapes, image.shape[1], image.shape[0], seen.scores))
    return KIND.network.shows_skill(KIND.metrics(cases))


def _earlier_model(plan: Plan) -> Model | None:
    """The model to continue from. Networks of different sizes share no weights."""
    earlier = Model.load(plan.start) if plan.start else None
    return earlier if earlier and earlier.preset == plan.preset else None


def _starting_model(plan: Plan, config: DetectorConfig, earlier: Model | None) -> Model:
    preset, attention = PRESETS[plan.preset], bool(plan.options.get("attention", True))
    network = EAFNet(preset, len(plan.classes), attention, imagenet=preset.pretrained and not earlier)
    model = Model(network, plan.preset, config, attention)
    if earlier:
        model.inherit(earlier)
    return model


@contextmanager
def _replayed(network: EAFNet, images: Tensor) -> Iterator[None]:
    """On a GPU, train by CUDA graph: launching thousands of small kernels takes longer than they run."""
    if not images.is_cuda:
        yield
        return
    autocast = torch.autocast("cuda", torch.bfloat16, has_bfloat16(images.device), cache_enabled=False)
    with torch.cuda.device(images.device), autocast:
        torch.cuda.make_graphed_callables(network.train(), (images,))
    with warnings.catch_warnings():
        # Capture runs on a stream of its own, which torch then takes for a mistake.
        warnings.filterwarnings("ignore", "The AccumulateGrad node's stream")
        yield
    del network.forward


def _optimizer(network: EAFNet, rate: float) -> torch.optim.Optimizer:
    kernels = [parameter for parameter in network.parameters() if parameter.ndim > 1]
    scales = [parameter for parameter in network.parameters() if parameter.ndim <= 1]
    groups: list[dict[str, Any]] = [{"params": kernels}, {"params": scales, "weight_decay": 0.0}]
    return torch.optim.AdamW(groups, lr=rate, weight_decay=WEIGHT_DECAY, fused=True)


RECIPE = DefectRecipe()
