"""From a prediction to measurements, and a verdict against a project's limits."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from labeling.geometry.stack import ANODE, CATHODE, Stack, stacks_of
from labeling.imaging.pixels import Pixels
from labeling.inspection.limits import Limits, Setup
from labeling.inspection.reasons import PLAIN_DOUBTS, Reason, in_stack, structure_fault, verdict_of
from labeling.inspection.slant import row_shift
from labeling.messages import Message
from labeling.prediction import Prediction
from labeling.shapes import DECIMALS, Coordinates, Shapes, centres, from_json
from labeling.workflow.routing import is_confident

# Where neither the project nor the model file has a threshold, only plain doubt counts.
UNCALIBRATED_THRESHOLD = 0.8
# Rows that are paired rightly are seldom half a pitch apart; wrongly, a whole one.
WRONG_SHIFT = 0.65


Findings = tuple[dict[str, Any], list[Reason]]


def inspect(setup: Setup, prediction: Prediction, pixels: Pixels | None = None) -> dict[str, Any]:
    """One image's result, ready to be written as JSON. The pixels serve to check the pairing."""
    inspector = INSPECTORS[setup.kind]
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
        "faults": [place for reason in reasons for place in _listed(reason.places)],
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


def _measure_stacks(prediction: Prediction, setup: Setup, pixels: Pixels | None) -> Findings:
    stacks = [stack for stack in stacks_of(prediction.shapes) if len(stack.points)]
    each = [_stack_measurements(stack, setup.limits) for stack in stacks]

    def joined(key: str) -> list[Any]:
        return [row for measured in each for row in measured[key]]

    measurements = {
        "region": prediction.region and _listed(np.array(prediction.region)),
        ANODE: joined(ANODE),
        CATHODE: joined(CATHODE),
        "anode_count": len(joined(ANODE)),
        "cathode_count": len(joined(CATHODE)),
        "overhangs_px": joined("overhangs_px"),
        "overhangs_mm": joined("overhangs_mm") if setup.limits.mm_per_pixel else None,
        "stacks": each,
    }
    if not any(len(stack.anodes) and len(stack.cathodes) for stack in stacks):
        return measurements, [Reason(PLAIN_DOUBTS["no_cell"])]
    reasons = []
    for number, (stack, measured) in enumerate(zip(stacks, each, strict=True), 1):
        found = _stack_reasons(stack, measured, setup.limits, pixels)
        reasons += [in_stack(number, reason) for reason in found] if len(stacks) > 1 else found
    return measurements, reasons


def _stack_measurements(stack: Stack, limits: Limits) -> dict[str, Any]:
    overhangs = stack.overhangs()
    return {
        ANODE: _listed(stack.anodes),
        CATHODE: _listed(stack.cathodes),
        "anode_count": len(stack.anodes),
        "cathode_count": len(stack.cathodes),
        "overhangs_px": _listed(overhangs),
        "overhangs_mm": _listed(overhangs * limits.mm_per_pixel) if limits.mm_per_pixel else None,
    }


def _stack_reasons(
    stack: Stack, measured: Mapping[str, Any], limits: Limits, pixels: Pixels | None
) -> list[Reason]:
    if not len(stack.anodes) or not len(stack.cathodes):
        return [Reason(PLAIN_DOUBTS["unmeasured_stack"])]
    reasons = []
    oddities = stack.oddities()
    # A stack with a fault is paired by a guess at where that lies, so a shift there proves nothing.
    if pixels is not None and not oddities and abs(row_shift(stack, pixels)) > WRONG_SHIFT:
        reasons.append(Reason(PLAIN_DOUBTS["rows_shifted"], stack.anodes[[0, -1]]))
    if limits.anodes is not None and len(stack.anodes) != limits.anodes:
        miscount = Message(
            "anode_count",
            "Anodes: {found}, where {expected} are expected.",
            found=len(stack.anodes),
            expected=limits.anodes,
        )
        reasons.append(Reason(miscount))
    for rule in dict.fromkeys(oddity.type for oddity in oddities):
        reasons.append(structure_fault(rule, [oddity.at for oddity in oddities if oddity.type == rule]))
    return reasons + _overhang_faults(stack, measured[f"overhangs_{limits.overhang_unit}"], limits)


def _overhang_faults(stack: Stack, reported: Any, limits: Limits) -> list[Reason]:
    # Judged as reported, so that a figure shown equal to its limit passes.
    overhangs = np.array(reported, np.float64).reshape(-1, 2)
    faults = []
    for limit, sign in ((limits.min_overhang, -1), (limits.max_overhang, 1)):
        if limit is None:
            continue
        beyond = sign * (overhangs - limit) > 0
        if beyond.any():
            cathodes = np.flatnonzero(beyond.any(1))
            message = Message(
                "short_overhang" if sign < 0 else "long_overhang",
                "Overhang below {limit:g} {unit} at cathode {numbers} (worst: {worst:g} {unit})."
                if sign < 0
                else "Overhang above {limit:g} {unit} at cathode {numbers} (worst: {worst:g} {unit}).",
                limit=limit,
                unit=limits.overhang_unit,
                numbers=cathodes + 1,
                worst=sign * (sign * overhangs[beyond]).max(),
            )
            faults.append(Reason(message, stack.cathodes[cathodes]))
    return faults


def _cathode_rows(result: Mapping[str, Any]) -> list[list[Any]]:
    lines = []
    for stack_number, stack in enumerate(result["stacks"], 1):
        millimetres = stack["overhangs_mm"] or [[None, None]] * stack["cathode_count"]
        rows = zip(stack[CATHODE], stack["overhangs_px"], millimetres, strict=True)
        lines += [[number, *point, *px, *mm, stack_number] for number, (point, px, mm) in enumerate(rows, 1)]
    return lines


def _measure_boxes(prediction: Prediction, setup: Setup, pixels: Pixels | None) -> Findings:
    names = setup.classes or {key: key for key in prediction.shapes}
    boxes: list[dict[str, Any]] = [
        {"label": names[key], "box": _listed(box), "score": round(float(score), 4)}
        for key, rows in prediction.shapes.items()
        for box, score in zip(rows, prediction.scores[key], strict=True)
    ]
    boxes.sort(key=lambda box: -box["score"])
    faults = [
        Reason(
            Message("defects", "Found {count} × {label}.", count=len(rows), label=names[key]), centres(rows)
        )
        for key, rows in prediction.shapes.items()
        if len(rows) and len(boxes) > setup.limits.max_defects
    ]
    return {"boxes": boxes, "defect_count": len(boxes)}, faults


def _box_rows(result: Mapping[str, Any]) -> list[list[Any]]:
    return [[box["label"], box["score"], *box["box"]] for box in result["boxes"]]


def _listed(values: Coordinates) -> list[Any]:
    """Nested lists for JSON, which has null but no NaN."""
    rounded = values.astype(np.float64).round(DECIMALS)
    return np.where(np.isnan(rounded), np.array(None), rounded).tolist()


@dataclass(frozen=True)
class Inspector:
    measure: Callable[[Prediction, Setup, Pixels | None], Findings]
    # The fields of `Limits` that it reads.
    limits: tuple[str, ...]
    # For spreadsheets: the measurements of the whole image, then the columns and rows of its parts.
    totals: tuple[str, ...]
    columns: tuple[str, ...]
    parts: Callable[[Mapping[str, Any]], list[list[Any]]]


INSPECTORS = {
    "endpoints": Inspector(
        _measure_stacks,
        limits=("mm_per_pixel", "anodes", "min_overhang", "max_overhang", "overhang_unit", "ignored_rules"),
        totals=("anode_count", "cathode_count"),
        columns=("cathode", "x", "y", "before_px", "after_px", "before_mm", "after_mm", "stack"),
        parts=_cathode_rows,
    ),
    "defects": Inspector(
        _measure_boxes,
        limits=("max_defects",),
        totals=("defect_count",),
        columns=("label", "score", "left", "top", "right", "bottom"),
        parts=_box_rows,
    ),
}
