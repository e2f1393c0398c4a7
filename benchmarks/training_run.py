"""A training run on one simulated product: its minutes and memory, and what it gains over the starter."""

import argparse
import resource
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import torch

from labeling.geometry.stack import ANODE, CATHODE
from labeling.imaging.decoding import read_image
from labeling.kinds.base import Case
from labeling.kinds.endpoints import KIND
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from mlworker import checkpoints
from mlworker.device import default_device, device_name
from mlworker.mdcnext.model import STARTER
from mlworker.mdcnext.network.presets import PRESETS
from mlworker.mdcnext.recipe import RECIPE
from mlworker.recipe import Example, Plan
from tests.support.reporting import report

SHOWN = ("PN-ACC", "AN-MAE", "CN-MAE", "AL-MAE-PX", "CL-MAE-PX")


def gold_image(product: Product, seed: int, folder: Path) -> Example:
    frame, path = simulate(seed, product), folder / f"{seed}.png"
    cv2.imwrite(str(path), frame.pixels)
    return Example(path, 0, frame.shapes, frame.attributes)


def scores(model: Path, examples: Sequence[Example]) -> dict[str, float | None]:
    predictor, cases = RECIPE.load(model), []
    for example in examples:
        pixels = read_image(example.path)
        cases.append(Case(example.shapes, predictor.predict([pixels])[0].shapes, *pixels.shape[1::-1]))
    metrics = KIND.metrics(cases)
    return {name: metrics[name] for name in SHOWN}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gold", type=int, default=200, help="images to train on")
    parser.add_argument("--held-out", type=int, default=60, help="images that both models are scored on")
    parser.add_argument("--product", type=int, default=0, help="the simulated product's seed")
    parser.add_argument("--preset", choices=PRESETS, default="compact")
    parser.add_argument("--steps", type=int, help="default: as many as a run takes")
    arguments = parser.parse_args()
    product = Product.random(arguments.product, anodes=36, pitch=12.0, shot="medium")
    with TemporaryDirectory() as name:
        folder = Path(name)
        images = [gold_image(product, seed, folder) for seed in range(arguments.held_out + arguments.gold)]
        held_out, gold = images[: arguments.held_out], images[arguments.held_out :]
        plan = Plan(gold, (ANODE, CATHODE), arguments.preset, STARTER, folder / "work", arguments.steps)
        model = folder / "model.safetensors"

        began, processor = time.perf_counter(), time.process_time()
        RECIPE.train(plan, model, lambda step: None)
        report(
            {
                **vars(arguments),
                "frame": product.size,
                "device": device_name(default_device()),
                "threads": torch.get_num_threads(),
                "steps": checkpoints.read_metadata(model)["steps"],
                "starter": scores(STARTER, held_out),
                "trained": scores(model, held_out),
                # Scoring both models is part of a run.
                "minutes": (time.perf_counter() - began) / 60,
                "processor_minutes": (time.process_time() - processor) / 60,
                "peak_gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
            }
        )


if __name__ == "__main__":
    main()
