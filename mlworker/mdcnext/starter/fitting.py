"""Fit a model's decoder costs and its threshold on simulated frames, and store them in its file."""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from tqdm import tqdm

from labeling.geometry.stack import plate_counts
from labeling.geometry.zones import bounds, corners
from labeling.simulation.radiographs import simulate
from labeling.simulation.variety import FIRST_SEED, as_stored, training_scene
from labeling.workflow.routing import calibrate
from mlworker import checkpoints
from mlworker.mdcnext.model import Model
from mlworker.mdcnext.predict.calibration import Calibration
from mlworker.mdcnext.predict.costs import KNOTS, UNFITTED, Costs
from mlworker.mdcnext.predict.decoding import Floats
from mlworker.mdcnext.predict.lattice import Indexes, Lattice
from mlworker.mdcnext.predict.runner import Options, PointRunner, torch_predictor
from mlworker.mdcnext.predict.sequence import CheapestPaths
from mlworker.mdcnext.predict.shadows import visible_peaks
from mlworker.zones.crops import PITCH, Crop
from mlworker.zones.detector import sigmoid

# The share of the fitted cells that have a defect. It sets how readily the decoder believes in one.
DEFECT_RATE = 0.3
# Rival paths of so many more or fewer plates are weighed against the true count, and found anew so often.
RIVALS, PASSES = 4, 3
# How strongly the costs are held to `UNFITTED`, and the share of frames whose truth no path can tell.
STIFFNESS, HOPELESS = 6.0, 0.01
# (term, knot) -> its lowest and highest cost. A missing outer plate is too rare to earn these in a fit, but
# without them a clear plate would be dropped to hide it.
BOUNDS = {
    ("anode", 3): (None, -3.6),
    ("outer_step", 0.5): (0, 0),
    ("outer_cathode", 0): (None, 3.4),
    ("no_cathode", 1): (None, 3.0),
}
# The share of the frames within the threshold that must have both counts right.
TARGET = 0.975


class Case(NamedTuple):
    lattice: Lattice
    counts: tuple[int, ...]


def simulated_cases(model: Model, frames: int, rng: np.random.Generator) -> Iterator[Case]:
    network = PointRunner(model, Options())
    for _ in tqdm(range(frames), "Costs", mininterval=10):
        scene = training_scene(rng, defect_rate=DEFECT_RATE, further_defects=0)
        zone, zoom = scene.zones[0], min(1.5 * PITCH / scene.product.pitch, 1)
        window = (
            (corners(zone.region) + zone.pitch * np.array([[-5], [5]])).clip(0, scene.product.size).round()
        )
        pixels = as_stored(rng, scene.picture(rng, bounds(window), zoom))
        crop = Crop.of(pixels, zone.mapped(np.eye(2) * zoom, -window[0] * zoom))
        [logits], _ = network(crop.image[None])
        yield Case(
            Lattice(visible_peaks(sigmoid(logits), crop.image), crop.image), plate_counts(scene.stacks[0])
        )


def fit_costs(cases: Sequence[Case]) -> Costs:
    """The costs under which the true counts are likeliest, against the cheapest path of each other length."""
    start = np.concatenate(list(UNFITTED.values()))
    weights = start
    limits = [BOUNDS.get((name, knot), (None, None)) for name, knots in KNOTS.items() for knot in knots]
    for _ in range(PASSES):
        contests = [contest for case in cases if (contest := _contest(case, _as_costs(weights))) is not None]
        weights = minimize(_loss, weights, (contests, start), "L-BFGS-B", jac=True, bounds=limits).x
    return _as_costs(weights.round(2))


def fit_threshold(model: Model, frames: int, rng: np.random.Generator) -> float | None:
    """On whole frames at the simulator's own rates, as a user's frames reach the model."""
    predictor, uncertainties, correct = torch_predictor(model, Options()), [], []
    for seed in tqdm(FIRST_SEED + rng.integers(FIRST_SEED, size=frames), "Threshold", mininterval=10):
        frame = simulate(int(seed))
        [prediction] = predictor.predict([frame.pixels])
        uncertainties.append(prediction.uncertainty)
        correct.append(plate_counts(prediction.shapes) == plate_counts(frame.shapes))
    return calibrate(uncertainties, correct, TARGET)


def _contest(case: Case, costs: Costs) -> Floats | None:
    """How much more of each knot each rival path uses than the true one, if a true one is found."""
    paths, true_length = CheapestPaths(case.lattice, costs), sum(case.counts) - 1
    if (
        true_length >= len(paths.totals)
        or case.lattice.is_anode[paths.plates(true_length)].sum() != case.counts[0]
    ):
        return None
    lengths = range(max(true_length - RIVALS, 1), min(true_length + RIVALS + 1, len(paths.totals)))
    uses = np.array([_knot_uses(case.lattice, paths.links(length)) for length in lengths])
    return uses - uses[lengths.index(true_length)]


def _knot_uses(lattice: Lattice, links: Indexes) -> Floats:
    """A path's cost is these times the costs at the knots."""
    uses = {name: np.zeros(len(knots)) for name, knots in KNOTS.items()}
    for name, values, applies in lattice.path_terms(links):
        uses[name] += [np.interp(values[applies], KNOTS[name], one).sum() for one in np.eye(len(KNOTS[name]))]
    return np.concatenate(list(uses.values()))


def _loss(weights: Floats, contests: Sequence[Floats], start: Floats) -> tuple[float, Floats]:
    loss, gradient = STIFFNESS * ((weights - start) ** 2).sum() / 2, STIFFNESS * (weights - start)
    for extra_uses in contests:
        scores = -extra_uses @ weights
        total = np.logaddexp.reduce(scores)
        chance = np.exp(-total)
        loss -= np.log(chance + HOPELESS)
        gradient -= chance / (chance + HOPELESS) * np.exp(scores - total) @ extra_uses
    return float(loss), gradient


def _as_costs(weights: Floats) -> Costs:
    curves = np.split(weights, np.cumsum([len(knots) for knots in KNOTS.values()])[:-1])
    return {name: curve.tolist() for name, curve in zip(KNOTS, curves, strict=True)}


def main(command_line: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m mlworker.mdcnext.starter.fitting", description=__doc__)
    parser.add_argument("model", type=Path, help="the model file, which is rewritten")
    parser.add_argument(
        "--crops", type=int, default=1300, help="simulated stacks for the costs; 0 keeps them"
    )
    parser.add_argument("--frames", type=int, default=500, help="simulated frames for the threshold")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args(command_line)

    # Predicting folds a model's networks, so each stage loads its own.
    path, rng = arguments.model, np.random.default_rng(arguments.seed)
    model = Model.load(path)
    costs = model.calibration.costs
    if arguments.crops:
        costs = fit_costs(list(simulated_cases(Model.load(path), arguments.crops, rng)))
    threshold = fit_threshold(
        replace(Model.load(path), calibration=Calibration(costs)), arguments.frames, rng
    )
    runs = checkpoints.read_metadata(path).get("runs", [])
    replace(model, calibration=Calibration(costs, threshold)).save(path, half=True, runs=runs)
    print(json.dumps({"costs": costs, "threshold": threshold}))


if __name__ == "__main__":
    main()
