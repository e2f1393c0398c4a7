"""Two models side by side, in the terms of the production line."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from operator import mul
from statistics import fmean
from typing import Any, NotRequired, TypedDict

import numpy as np

from labeling.evaluation.holdout import Trial
from labeling.imaging.pixels import Pixels
from labeling.inspection.limits import Limits, Setup
from labeling.inspection.reasons import PLAIN_DOUBTS
from labeling.inspection.verdict import inspect
from labeling.prediction import Prediction
from labeling.shapes import Shapes


class Verdicts(TypedDict):
    """Numbers of images. A part is good or bad by its gold, under the project's limits."""

    good: int
    good_rejected: int
    bad: int
    bad_passed: int
    recheck: int


class Side(TypedDict):
    """One model's figures."""

    number: int
    name: str
    correct: int
    faults: float | None
    position_error_px: float | None
    # Each image at its own product's scale. None unless all of them have one.
    position_error_mm: float | None
    verdicts: Verdicts
    unstable_frames: NotRequired[int]
    defects_found: NotRequired[int]


class Comparison(TypedDict):
    """A model against another, on the validation and test gold that neither trained on."""

    outcome: str
    reason: str
    new: Side
    old: Side
    images: int
    # The images that the position errors rest on.
    placed_images: int
    accepted_prelabels: int
    test_gold_had_a_say: bool
    # As they were when the verdicts were counted. See `limits_of`.
    limits: dict[str, Any]
    # Only if the gold could not decide.
    pool_frames: NotRequired[int]
    simulated_defects: NotRequired[int]


def limits_of(setup: Setup) -> dict[str, Any]:
    """The project's limits and its products', as they read back from JSON."""
    limits = {"project": asdict(setup.limits), "products": [asdict(product) for product in setup.products]}
    return dict(json.loads(json.dumps(limits)))


def as_on_the_line(kind: str, prediction: Prediction, pixels: Pixels) -> Prediction:
    """With the doubts that only the image can raise, since a trial does not keep the image."""
    codes = inspect(Setup(kind), prediction, pixels)["codes"]
    return replace(prediction, problems=tuple(code for code in codes if code in PLAIN_DOUBTS))


def measured_by_both(new: Sequence[Trial], old: Sequence[Trial]) -> set[int]:
    """The labels on which both models have a position error."""
    ours, theirs = (
        {t.gold.label_id for t in trials if t.position_error is not None} for trials in (new, old)
    )
    return ours & theirs


def side_of(number: int, setup: Setup, trials: Sequence[Trial], measured: set[int]) -> Side:
    placed = [trial for trial in trials if trial.gold.label_id in measured]
    errors = [trial.position_error or 0 for trial in placed]
    scales = [setup.for_frame(trial.gold.name).limits.mm_per_pixel or 0 for trial in placed]
    return Side(
        number=number,
        name=setup.model_name,
        correct=sum(trial.is_correct for trial in trials),
        faults=fmean(trial.faults for trial in trials) if trials else None,
        position_error_px=fmean(errors) if errors else None,
        position_error_mm=fmean(map(mul, errors, scales)) if errors and all(scales) else None,
        verdicts=_verdicts(setup, trials),
    )


def _verdicts(setup: Setup, trials: Sequence[Trial]) -> Verdicts:
    pairs = Counter(_true_and_given(setup.for_frame(trial.gold.name), trial) for trial in trials)
    return Verdicts(
        good=sum(images for (true, _), images in pairs.items() if true == "OK"),
        good_rejected=pairs["OK", "NG"],
        bad=sum(images for (true, _), images in pairs.items() if true == "NG"),
        bad_passed=pairs["NG", "OK"],
        recheck=sum(images for (_, given), images in pairs.items() if given == "RECHECK"),
    )


def true_verdict(kind: str, limits: Limits, gold: Shapes) -> str:
    certain = Prediction(gold, {key: np.ones(len(rows)) for key, rows in gold.items()}, uncertainty=0)
    return str(inspect(Setup(kind, limits), certain)["verdict"])


def _true_and_given(setup: Setup, trial: Trial) -> tuple[str, str]:
    return true_verdict(setup.kind, setup.limits, trial.gold.shapes), inspect(setup, trial.prediction)[
        "verdict"
    ]
