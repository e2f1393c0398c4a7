"""EAF-Net on NEU-DET, trained by the product's recipe and scored on a held-out fifth.

    python -m benchmarks.casings                     time a training step and inference
    python -m benchmarks.casings --train             run the default run and score it (an hour on a CPU)
    python -m benchmarks.casings --train plain attention feedback both     the ablation
    python -m benchmarks.casings --model FILE        score and time a model that --keep saved

The held-out images are chosen by their number, 48 of each class. Nothing is selected or tuned on them.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from labeling.formats import read
from labeling.imaging.decoding import read_image
from labeling.imaging.pixels import Pixels
from labeling.kinds.base import Case
from labeling.kinds.defects import KIND
from mlworker.device import default_device, device_name
from mlworker.eafnet.model import Model
from mlworker.eafnet.predictor import DefectPredictor
from mlworker.eafnet.recipe import RECIPE, schedule_for
from mlworker.inference import BATCH_SIZES
from mlworker.recipe import Example, Plan, Predictor
from tests.support.paths import DATA
from tests.support.reporting import option_parser, report

VARIANTS: dict[str, dict[str, bool]] = {
    "plain": {"attention": False, "feedback": False},
    "attention": {"feedback": False},
    "feedback": {"attention": False},
    "both": {},
}
# A fifth of the archive, which skips every fifth number. Its one pair of identical files stays in training.
HELD_OUT_REMAINDERS = (0, 10, 15, 20)
TIMED_STEPS, WARM_STEPS = 24, 4
TIMED_IMAGES, TIMED_PASSES = 8, 7


def unpack(archive: Path, folder: Path) -> tuple[list[Example], list[Example]]:
    """The training examples and the held-out ones."""
    training: list[Example] = []
    held_out: list[Example] = []
    with read(archive, "box", "voc") as found:
        for record in sorted(found.records, key=lambda record: record.stem):
            assert record.image is not None
            path = folder / f"{record.stem}.jpg"
            path.write_bytes(record.image.read())
            shapes = KIND.validate(record.shapes, record.shapes.keys(), *record.image_size())
            number = int(record.stem.rpartition("_")[2])
            (held_out if number % 25 in HELD_OUT_REMAINDERS else training).append(Example(path, 0, shapes))
    return training, held_out


def train(plan: Plan, out: Path) -> dict[str, Any]:
    """Train, and time its steps after the first few."""
    began = time.perf_counter()
    marks: list[tuple[int, float]] = []
    RECIPE.train(plan, out, lambda step: marks.append((step.done, time.perf_counter())))
    (first, since), (last, until) = next(mark for mark in marks if mark[0] >= WARM_STEPS), marks[-1]
    return {
        "steps": last,
        "seconds": round(time.perf_counter() - began, 1),
        "step_seconds": round((until - since) / max(last - first, 1), 4),
    }


def score(model: Path, examples: Sequence[Example], tta: bool = True) -> dict[str, Any]:
    images = [read_image(example.path) for example in examples]
    predictions = RECIPE.load(model, {"tta": tta}).predict(images)
    cases = [
        Case(example.shapes, seen.shapes, pixels.shape[1], pixels.shape[0], seen.scores, seen.doubtful)
        for example, pixels, seen in zip(examples, images, predictions, strict=True)
    ]
    correct = np.array([KIND.is_correct(case) for case in cases])
    uncertainty = np.array([seen.uncertainty for seen in predictions])
    ranked = uncertainty[~correct, None] > uncertainty[correct]
    figures = KIND.metrics(cases) | {
        "images_correct": correct.mean(),
        "uncertainty_auroc": ranked.mean() if ranked.size else None,
    }
    return {name: None if value is None else round(float(value), 4) for name, value in figures.items()}


def milliseconds(
    predictors: Mapping[str, Predictor], images: Sequence[Pixels], batch: int
) -> dict[str, float]:
    """Each predictor's median time an image. They take turns, so that other load weighs on all alike."""
    passes: dict[str, list[float]] = {name: [] for name in predictors}
    for _ in range(TIMED_PASSES):
        for name, predictor in predictors.items():
            began = time.perf_counter()
            for start in range(0, len(images), batch):
                predictor.predict(images[start : start + batch])
            passes[name].append(time.perf_counter() - began)
    return {name: round(1000 * median(times) / len(images), 2) for name, times in passes.items()}


def inference_speed(model: Path, images: Sequence[Pixels]) -> dict[str, Any]:
    """Pixels to boxes, alone and in the product's batches. Every predictor looks at the same views."""
    bare = Model.load(model)
    bare.network.attention = torch.nn.ModuleList(torch.nn.Identity() for _ in bare.network.attention)
    # The network takes its images channels-last, which already helps. Plain torch code is channels-first.
    plain = Model.load(model)
    plain.network.backbone.register_forward_pre_hook(lambda _, inputs: inputs[0].contiguous())
    predictors = {
        "tuned": RECIPE.load(model),
        "float32_eager": DefectPredictor(plain, tuned=False),
        "float32_channels_last": DefectPredictor(Model.load(model), tuned=False),
        "no_attention": DefectPredictor(bare),
    }
    figures = {}
    for batch in (1, BATCH_SIZES[default_device().type]):
        times = milliseconds(predictors, images, batch)
        figures[f"batch_{batch}"] = {
            "ms_an_image": times,
            "speedup": round(times["float32_eager"] / times["tuned"], 2),
            "speedup_over_channels_last": round(times["float32_channels_last"] / times["tuned"], 2),
            "attention_cost": round(times["tuned"] / times["no_attention"], 3),
        }
    return figures


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--train", nargs="*", choices=VARIANTS, help="the variants to train (default: both)")
    parser.add_argument("--steps", type=int, help="in place of the default run's")
    parser.add_argument("--seconds", type=float, help="end a run early after this much training")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the trained models")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()

    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        training, held_out = unpack(DATA / "surface" / "NEU-DET.zip", folder)
        classes = sorted({key for example in training for key in example.shapes})
        plan = Plan(training, classes, KIND.presets[0], None, folder, arguments.steps, arguments.seed)
        schedule = schedule_for(plan, default_device())
        figures: dict[str, Any] = {
            "device": device_name(default_device()),
            "threads": torch.get_num_threads(),
            "images": {"training": len(training), "held_out": len(held_out)},
            "schedule": vars(schedule),
        }
        if arguments.train is not None:
            for name in arguments.train or ["both"]:
                options = VARIANTS[name] | {"seconds": arguments.seconds}
                model = (arguments.keep or folder) / f"{name}.safetensors"
                figures[name] = train(replace(plan, workdir=folder / name, options=options), model)
                figures[name] |= score(model, held_out) | {"one_view": score(model, held_out, tta=False)}
        else:
            model = arguments.model or folder / "timed.safetensors"
            if arguments.model:
                figures["held_out"] = score(model, held_out)
            else:
                step = train(replace(plan, steps=TIMED_STEPS), model)["step_seconds"]
                figures |= {
                    "step_seconds": step,
                    "run_minutes_by_step_time": round(step * schedule.steps / 60),
                }
            images = [read_image(example.path) for example in held_out[:: len(held_out) // TIMED_IMAGES]]
            figures["inference"] = inference_speed(model, images)
    report(figures)


if __name__ == "__main__":
    main()
