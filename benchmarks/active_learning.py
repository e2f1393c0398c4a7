"""Gold images needed to reach a fixed PN-ACC on a simulated product that the starter has never seen.

The pool's order (the most uncertain and most varied first) against random order. For each seed, both start
from the starter and have the same frames, steps and training seeds, so only the order differs. Labels are the
simulator's truth. Each training run continues from the one before it, and is shorter than a project's.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from labeling.evaluation.metrics.endpoints import score
from labeling.kinds.base import Case
from labeling.simulation.products import Product
from labeling.simulation.radiographs import Radiograph, simulate
from labeling.workflow.routing import opening_order
from mlworker.recipe import Example, Plan, recipe_for
from tests.support.reporting import option_parser, report

RECIPE = recipe_for("endpoints")
# Given the model so far and the frames still unlabeled, their positions in the order to label them.
Chooser = Callable[[Path, Sequence[Radiograph]], Sequence[int]]


def new_product(seed: int, noise: float) -> Product:
    """A noisy line, so that there is something to learn. By 0.08, some plates can no longer be seen."""
    product = Product.random(seed, anodes=20, pitch=9.0, shot="medium")
    return replace(product, optics=replace(product.optics, noise=noise))


def accuracy(model: Path, frames: Sequence[Radiograph]) -> float:
    predictions = RECIPE.load(model).predict([frame.pixels for frame in frames])
    pairs = zip(frames, predictions, strict=True)
    return (
        score([Case(f.shapes, p.shapes, f.pixels.shape[1], f.pixels.shape[0]) for f, p in pairs])["PN-ACC"]
        or 0.0
    )


def by_uncertainty(model: Path, frames: Sequence[Radiograph]) -> Sequence[int]:
    predictions = RECIPE.load(model).predict([frame.pixels for frame in frames])
    features = [prediction.features for prediction in predictions]
    return opening_order([prediction.uncertainty for prediction in predictions], features).tolist()


def as_they_come(model: Path, frames: Sequence[Radiograph]) -> Sequence[int]:
    """Simulated frames are independent draws, so their order is already random."""
    return range(len(frames))


def learning_curve(
    start: Path,
    choose: Chooser,
    pool: list[Radiograph],
    test: list[Radiograph],
    options: argparse.Namespace,
) -> dict[int, float]:
    """PN-ACC by the number of gold images, until the target is reached."""
    curve = {0: accuracy(start, test)}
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


def compare_orders(seed: int, options: argparse.Namespace) -> dict[str, dict[int, float]]:
    assert RECIPE.starter
    product = new_product(seed, options.noise)
    frames = [simulate(seed * 1000 + index, product) for index in range(options.test + options.pool)]
    test, pool = frames[: options.test], frames[options.test :]
    return {
        order: learning_curve(RECIPE.starter, choose, pool, test, options)
        for order, choose in {"platemark": by_uncertainty, "random": as_they_come}.items()
    }


def gold_needed(curve: dict[int, float], target: float) -> int | None:
    """0 if the starter meets the target as it is, which says nothing about order. None if it is never met."""
    return next((size for size, reached in curve.items() if reached >= target), None)


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--target", type=float, default=0.9, help="the PN-ACC to reach")
    parser.add_argument("--sizes", type=int, nargs="+", default=[4, 8, 16, 32, 64], help="gold at each run")
    parser.add_argument("--steps", type=int, default=50, help="for each run")
    parser.add_argument("--pool", type=int, default=96)
    parser.add_argument("--test", type=int, default=40)
    parser.add_argument("--noise", type=float, default=0.05)
    parser.add_argument("--seeds", type=int, nargs="+", default=[7001, 7002, 7003], help="one product each")
    options = parser.parse_args()

    curves = {seed: compare_orders(seed, options) for seed in options.seeds}
    needed = {
        seed: {order: gold_needed(curve, options.target) for order, curve in own.items()}
        for seed, own in curves.items()
    }
    report({**vars(options), "pn_acc_by_gold": curves, "gold_needed": needed})


if __name__ == "__main__":
    main()
