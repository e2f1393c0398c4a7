"""The starter model's accuracy: on real radiographs, and on simulated products that it never saw."""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.stats import mannwhitneyu

from labeling.evaluation.metrics.boxes import overlaps
from labeling.geometry.stack import ANODE, Stack, stacks_of
from labeling.geometry.zones import DIRECTIONS, bounds, corners
from labeling.imaging.decoding import read_image
from labeling.inspection.limits import Limits, Setup
from labeling.inspection.verdict import inspect
from labeling.kinds.base import Case
from labeling.kinds.endpoints import KIND
from labeling.prediction import Prediction
from labeling.shapes import Coordinates, rows_of
from labeling.simulation.cells import DEFECTS
from labeling.simulation.products import Product
from labeling.simulation.radiographs import Radiograph, simulate, turned_pixels
from labeling.workflow.routing import is_confident
from mlworker.mdcnext.model import STARTER
from mlworker.mdcnext.recipe import RECIPE
from mlworker.mdcnext.train.self_check import is_left_empty, is_reported, lacking_a_plate
from mlworker.recipe import Predictor
from tests.support.paths import DATA
from tests.support.reporting import report
from tests.support.tips import counts, tips_found

XRAY = DATA / "xray"
# Anodes and cathodes, as the paper counts them.
FIGURES = {"plates-23": (23, 22), "plates-40": (40, 39)}


def real_frames(predictor: Predictor) -> dict[str, object]:
    references = json.loads((XRAY / "anode_tips.json").read_text())
    masks = {path.stem: path for path in (XRAY / "crop_mask").iterdir()}
    paths = sorted((XRAY / "img").iterdir())
    found = total = alternating = 0
    ious, missed_zones = [], []
    for path in paths:
        [prediction] = predictor.predict([read_image(path)])
        tips = np.array(references.get(path.name, [])).reshape(-1, 2)
        found += len(tips_found(tips, rows_of(prediction.shapes, ANODE)))
        total += len(tips)
        anodes, cathodes = counts(prediction.shapes)
        alternating += anodes == cathodes + 1

        assert prediction.region
        marked = np.argwhere(np.atleast_3d(read_image(masks[path.stem])).any(2))[:, ::-1]
        truth = np.add(bounds(marked.astype(np.float64)), (0, 0, 1, 1))
        ious.append(overlaps(np.array([prediction.region]), truth[None]).item())
        if ious[-1] < 0.5 or (tips != tips.clip(*corners(prediction.region))).any():
            missed_zones.append(path.name)
    return {
        "frames": len(paths),
        "reference_tips": total,
        "tips_found": found / total,
        "zones_found": len(paths) - len(missed_zones),
        "zones_missed": missed_zones,
        "mean_zone_iou": float(np.mean(ious)),
        "frames_with_one_more_anode_than_cathodes": alternating,
    }


def figures(predictor: Predictor) -> dict[str, object]:
    found = {}
    for name in FIGURES:
        pixels = read_image(XRAY / "figures" / f"{name}.png")
        predictions = predictor.predict([turned_pixels(pixels, direction) for direction in DIRECTIONS])
        found[name] = {way: counts(one.shapes) for way, one in zip(DIRECTIONS, predictions, strict=True)}
    return {**found, "exact": all(set(found[name].values()) == {right} for name, right in FIGURES.items())}


def simulated_frames(predictor: Predictor, seeds: range) -> dict[str, object]:
    """Each frame is of another product, at the simulator's own rates of interference and defects."""
    cases, uncertainties, confident, by_difficulty = [], [], [], defaultdict(list)
    for frame in map(simulate, seeds):
        [prediction] = predictor.predict([frame.pixels])
        cases.append(_case(frame, prediction))
        uncertainties.append(prediction.uncertainty)
        confident.append(is_confident(prediction.uncertainty, prediction.threshold))
        by_difficulty[KIND.difficulty(frame.shapes, frame.attributes)].append(KIND.is_correct(cases[-1]))
    wrong = np.array([not KIND.is_correct(case) for case in cases])
    return {
        "frames": len(cases),
        "metrics": KIND.metrics(cases),
        "PN-ACC_by_difficulty": {name: float(np.mean(right)) for name, right in by_difficulty.items()},
        "miscounted_frames": int(wrong.sum()),
        "count_errors": _count_errors(cases),
        "within_the_threshold": sum(confident),
        "miscounted_within_the_threshold": int(wrong[confident].sum()),
        "uncertainty_auroc": _auroc(np.array(uncertainties), wrong),
    }


def removed_plates(predictor: Predictor, seeds: range) -> dict[str, object]:
    """Reported: no point stands in for the plate, and the stack is found to be odd where it is missing."""
    outcomes = defaultdict(list)
    for seed in seeds:
        frame = lacking_a_plate(seed)
        [prediction] = predictor.predict([frame.pixels])
        assert frame.defect
        assert frame.defect_at is not None
        truth, left_empty = Stack.of(frame.shapes), is_left_empty(frame, prediction.shapes)
        row = (truth.shapes[frame.defect.removeprefix("missing_")] - frame.defect_at) @ truth.across
        is_inner, passed = row.min() < 0 < row.max(), _passes(frame, prediction, Limits())
        for group in ("all", "inner" if is_inner else "outermost"):
            outcomes[group].append((left_empty, left_empty and is_reported(frame, prediction.shapes), passed))
    return {
        group: {
            "frames": len(rows),
            "not_filled_in": empty,
            "reported": reported,
            "ok_without_limits": passed,
        }
        for group, rows in outcomes.items()
        for empty, reported, passed in [np.mean(rows, axis=0).tolist()]
    }


def broken_limits(predictor: Predictor, seeds: range) -> dict[str, int]:
    """Cells that lack a plate or have a short anode, judged by limits that their sound twins meet."""
    broken = passed = 0
    for seed in seeds:
        frame, sound = (simulate(seed, defect=defect) for defect in (DEFECTS[seed % len(DEFECTS)], "none"))
        limits = Limits(
            anodes=len(sound.shapes[ANODE]),
            min_overhang=0.8 * float(np.nanmin(Stack.of(sound.shapes).overhangs())),
        )
        if not _passes(frame, Prediction(frame.shapes, {}, 0.0), limits):
            broken += 1
            passed += _passes(frame, predictor.predict([frame.pixels])[0], limits)
    return {"cells": broken, "ok": passed}


def wound_cells(predictor: Predictor, seeds: range, is_ct: bool) -> dict[str, int]:
    both_sides = exact = 0
    for seed in seeds:
        frame = simulate(seed, Product.wound(seed, is_ct=is_ct))
        [prediction] = predictor.predict([frame.pixels])
        found, true = (
            [counts(stack.shapes) for stack in stacks_of(one.shapes)] for one in (prediction, frame)
        )
        both_sides += len(found) == len(true) and bool(np.allclose(found, true, rtol=0.1))
        exact += found == true
    return {"frames": len(seeds), "both_sides_within_a_tenth": both_sides, "exact": exact}


def _passes(frame: Radiograph, prediction: Prediction, limits: Limits) -> bool:
    return bool(inspect(Setup("endpoints", limits), prediction, frame.pixels)["verdict"] == "OK")


def _case(frame: Radiograph, prediction: Prediction) -> Case:
    return Case(frame.shapes, prediction.shapes, frame.pixels.shape[1], frame.pixels.shape[0])


def _count_errors(cases: Sequence[Case]) -> int:
    return sum(int(np.abs(np.subtract(counts(case.truth), counts(case.predicted))).sum()) for case in cases)


def _auroc(scores: Coordinates, wrong: np.ndarray) -> float | None:
    pairs = int(wrong.sum() * (~wrong).sum())
    return float(mannwhitneyu(scores[wrong], scores[~wrong]).statistic / pairs) if pairs else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=Path, default=STARTER)
    parser.add_argument("--decoder", choices=("chain", "threshold"), default="chain")
    parser.add_argument("--frames", type=int, default=500, help="simulated frames")
    parser.add_argument("--removals", type=int, default=200, help="simulated frames that lack a plate")
    parser.add_argument("--wound", type=int, default=30, help="simulated wound cells of each kind")
    parser.add_argument("--seed", type=int, default=1_000_000, help="the first simulated frame's")
    arguments = parser.parse_args()
    predictor = RECIPE.load(arguments.weights, {"decoder": arguments.decoder})
    seeds = range(arguments.seed, arguments.seed + arguments.frames)
    report(
        {
            "real": real_frames(predictor),
            "figures": figures(predictor),
            "simulated": simulated_frames(predictor, seeds),
            "removed_plate": removed_plates(predictor, range(seeds.stop, seeds.stop + arguments.removals)),
            "broken_limits": broken_limits(predictor, seeds[: arguments.removals]),
            "ct_slices": wound_cells(predictor, seeds[: arguments.wound], is_ct=True),
            "wound_radiographs": wound_cells(predictor, seeds[: arguments.wound], is_ct=False),
        }
    )


if __name__ == "__main__":
    main()
