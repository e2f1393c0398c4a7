"""From a prediction to measurements, and a verdict against a project's limits."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from labeling.geometry.stack import ANODE, CATHODE
from labeling.imaging.pixels import Pixels
from labeling.inspection.inspector import listed
from labeling.inspection.limits import Setup
from labeling.inspection.reasons import PLAIN_DOUBTS, Reason, verdict_of
from labeling.kinds import kind_named
from labeling.messages import Message
from labeling.prediction import Prediction
from labeling.shapes import Shapes, from_json
from labeling.workflow.routing import is_confident

# Where neither the project nor the model file has a threshold, only plain doubt counts.
UNCALIBRATED_THRESHOLD = 0.8


def inspect(setup: Setup, prediction: Prediction, pixels: Pixels | None = None) -> dict[str, Any]:
    """One image's result, ready to be written as JSON. The pixels serve to check the pairing."""
    inspector = kind_named(setup.kind).inspector
    measurements, found = inspector.measure(prediction, setup, pixels)
    threshold = prediction.threshold if setup.threshold is None else setup.threshold
    doubts = _doubts(prediction, setup, UNCALIBRATED_THRESHOLD if threshold is None else threshold)
    # The faults of marks that mean nothing would only mislead.
    reasons = doubts if {"blank", "no_cell"} & set(prediction.problems) else doubts + found
    reasons = [reason for reason in reasons if reason.code not in setup.limits.ignored_rules]
    codes = list(dict.fromkeys(reason.code for reason in reasons))
    return {
        **measurements,
        "uncertainty": round(float(prediction.uncertainty), 6),
        "confident": is_confident(prediction.uncertainty, threshold),
        "verdict": verdict_of(codes),
        "codes": codes,
        "reasons": [reason.message for reason in reasons],
        "faults": [place for reason in reasons for place in listed(reason.places)],
        "model": setup.model_name,
        "product": setup.product,
        "limits": {name: value for name, value in asdict(setup.limits).items() if name in inspector.limits},
    }


def _doubts(prediction: Prediction, setup: Setup, threshold: float) -> list[Reason]:
    problems = dict.fromkeys([*prediction.problems, *([] if setup.has_skill else ["no_skill"])])
    doubts = [Reason(PLAIN_DOUBTS[problem]) for problem in problems]
    if not doubts and not is_confident(prediction.uncertainty, threshold):
        unsure = Message(
            "uncertain",
            "The model is unsure: its uncertainty is {uncertainty:.2f}, above {threshold:.2f}.",
            uncertainty=prediction.uncertainty,
            threshold=threshold,
        )
        doubts.append(Reason(unsure))
    return doubts


def marks_of(result: Mapping[str, Any]) -> Shapes:
    """A result's points by polarity, or its boxes by label."""
    marks = {key: list(result.get(key, [])) for key in (ANODE, CATHODE)}
    for box in result.get("boxes", []):
        marks.setdefault(box["label"], []).append(box["box"])
    return from_json(marks)
