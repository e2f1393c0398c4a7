"""Gold images needed to reach a fixed PN-ACC on a simulated product that the starter has never seen.

Platemark's way (continue from the starter; label the most uncertain and most varied first) against random
order from ImageNet weights. Labels are the simulator's truth. Both ways use the starter's zone detector.
A round continues from the one before it, so later rounds have had more steps as well as more gold.
Rounds are shorter than a project's, which costs the untrained network more than it costs the starter.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from labeling.evaluation.metrics.endpoints import score
from labeling.kinds.base import Case
from labeling.simulation.products import Product
from labeling.simulation.radiographs import Radiograph, simulate
from labeling.workflow.routing import opening_order
from mlworker.recipe import Example, Plan, recipe_for
from tests.support.reporting import report

RECIPE = recipe_for("endpoints")
# Given the model so far and the frames still unlabeled, their positions in the order to label them.
Chooser = Callable[[Path | None, Sequence[Radiograph]], Sequence[int]]


def new_product(seed: int, noise: float) -> Product:
    """A line noisier than any that the starter was trained on, so that there is something to learn.

    At the default seed, 0.05 is twice the most that training gives such a station. By 0.08, some plates
    behind a tray can no longer be seen.
    """
    product = Product.random(seed, anodes=20, pitch=9.0, shot="medium")
    return replace(product, optics=replace(product.optics, noise=noise))


def accuracy(model: Path, frames: Sequence[Radiograph]) -> float:
    predictions = RECIPE.load(model).predict([frame.pixels for frame in frames])
    pairs = zip(frames, predictions, strict=True)
    return (
        score([Case(f.shapes, p.shapes, f.pixels.shape[1], f.pixels.shape[0]) for f, p in pairs])["PN-ACC"]
        or 0.0
    )


def by_uncertainty(model: Path | None, frames: Sequence[Radiograph]) -> Sequence[int]:
    assert model
    predictions = RECIPE.load(model).predict([frame.pixels for frame in frames])
    features = np.array([prediction.features for prediction in predictions])
    return opening_order([prediction.uncertainty for prediction in predictions], features).tolist()


def as_they_come(model: Path | None, frames: Sequence[Radiograph]) -> Sequence[int]:
    """Simulated frames are independent draws, so their order is already random."""
    return range(len(frames))


def learning_curve(
    start: Path | None,
    choose: Chooser,
    pool: list[Radiograph],
    test: list[Radiograph],
    options: argparse.Namespace,
) -> dict[int, float]:
    """PN-ACC by the number of gold images, until the target is reached."""
    curve = {0: accuracy(start, test) if start else 0.0}
    model, gold = start, list[Example]()
    with TemporaryDirectory() as name:
        folder = Path(name)
        for size in options.sizes:
            if max(curve.values()) >= options.target:
                break
            chosen = set(choose(model, pool)[: size - len(gold)])
            for frame in (pool[index] for index in sorted(chosen)):
                path = folder / f"{len(gold)}.png"
                Image.fromarray(frame.pixels).save(path)
                gold.append(Example(path, 0, frame.shapes, frame.attributes))
            pool = [frame for index, frame in enumerate(pool) if index not in chosen]
            plan = Plan(
                gold, ("anode", "cathode"), "compact", model, folder / str(size), options.steps, seed=size
            )
            model = folder / f"{size}.safetensors"
            RECIPE.train(plan, model, lambda step: None)
            curve[size] = accuracy(model, test)
            print(f"{choose.__name__}: {size} gold images, PN-ACC {curve[size]:.3f}", flush=True)
    return curve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", type=float, default=0.8, help="the PN-ACC to reach")
    parser.add_argument("--sizes", type=int, nargs="+", default=[8, 16, 32, 64], help="gold at each round")
    parser.add_argument("--steps", type=int, default=50, help="for each round, either way")
    parser.add_argument("--pool", type=int, default=96)
    parser.add_argument("--test", type=int, default=40)
    parser.add_argument("--noise", type=float, default=0.05)
    parser.add_argument("--seed", type=int, default=7001)
    options = parser.parse_args()

    product = new_product(options.seed, options.noise)
    frames = [simulate(options.seed * 1000 + index, product) for index in range(options.test + options.pool)]
    test, pool = frames[: options.test], frames[options.test :]
    curves = {
        "platemark": learning_curve(RECIPE.starter, by_uncertainty, pool, test, options),
        "random_from_imagenet": learning_curve(None, as_they_come, pool, test, options),
    }
    needed = {
        way: next((size for size, reached in curve.items() if reached >= options.target), None)
        for way, curve in curves.items()
    }
    report({**vars(options), "pn_acc_by_gold": curves, "gold_needed": needed})


if __name__ == "__main__":
    main()
