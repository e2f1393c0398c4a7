"""From a prediction to measurements, and OK or NG against a project's limits."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from labeling.errors import InputError
from labeling.formats.tables import quoted
from labeling.prediction import Prediction
from labeling.routing import is_confident
from labeling.shapes import DECIMALS, Coordinates, Shapes, centres, from_json
from labeling.stack import ANODE, CATHODE, Stack

UNITS = ("px", "mm")
ODDITIES = {
    "gap": "A plate seems to be missing",
    "double": "Two plates of one polarity touch",
    "alternation": "Anodes and cathodes do not alternate",
}


@dataclass(frozen=True)
class Limits:
    """What a sound part looks like. None sets no limit."""

    mm_per_pixel: float | None = None
    anodes: int | None = None
    min_overhang: float = 0.0
    max_overhang: float | None = None
    overhang_unit: str = "px"
    max_defects: int = 0

    def __post_init__(self) -> None:
        if self.mm_per_pixel is not None and not 0 < self.mm_per_pixel < math.inf:
            raise InputError("Millimetres per pixel must be a number above 0.")
        if self.anodes is not None and self.anodes < 2:
            raise InputError("A cell has at least 2 anodes.")
        if self.overhang_unit not in UNITS:
            raise InputError("Overhang limits are in px or mm.")
        if self.overhang_unit == "mm" and self.mm_per_pixel is None:
            raise InputError("Overhang limits in millimetres need the millimetres per pixel.")
        if not all(math.isfinite(limit or 0) for limit in (self.min_overhang, self.max_overhang)):
            raise InputError("Overhang limits must be finite numbers.")
        if self.max_overhang is not None and self.max_overhang < self.min_overhang:
            raise InputError("The longest allowed overhang is below the shortest.")
        if self.max_defects < 0:
            raise InputError("The number of defects allowed cannot be negative.")


@dataclass(frozen=True)
class Setup:
    """The model and the settings that images are inspected with."""

    kind: str
    limits: Limits = Limits()
    # None is the starter.
    weights: Path | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    threshold: float | None = None
    # Key -> name of the classes to report. None reports all, by key.
    classes: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Fault:
    """A reason for NG, and the places in the image that it is about."""

    reason: str
    places: Coordinates


Findings = tuple[dict[str, Any], list[Fault]]
NOWHERE = np.empty((0, 2))


def inspect(setup: Setup, prediction: Prediction) -> dict[str, Any]:
    """One image's result, ready to be written as JSON."""
    measurements, faults = INSPECTORS[setup.kind].measure(prediction, setup)
    return {
        **measurements,
        "uncertainty": round(float(prediction.uncertainty), 6),
        "confident": is_confident(prediction.uncertainty, setup.threshold),
        "verdict": "NG" if faults else "OK",
        "reasons": [fault.reason for fault in faults],
        "faults": _listed(np.concatenate([NOWHERE, *(fault.places for fault in faults)])),
    }


def marks_of(result: Mapping[str, Any]) -> Shapes:
    """A result's points by polarity, or its boxes by label."""
    marks = {key: list(result.get(key, [])) for key in (ANODE, CATHODE)}
    for box in result.get("boxes", []):
        marks.setdefault(box["label"], []).append(box["box"])
    return from_json(marks)


def as_csv(kind: str, results: Iterable[Mapping[str, Any]]) -> str:
    """A line for each cathode or box, and one for an image that has none or could not be read."""
    inspector = INSPECTORS[kind]
    columns = ("file", "page", "verdict", "confident", "uncertainty", *inspector.totals)
    rows: list[list[Any]] = [[*columns, "reasons", *inspector.columns]]
    for result in results:
        head = [*map(result.get, columns), result.get("error") or " ".join(result["reasons"])]
        parts = [] if "error" in result else inspector.parts(result)
        rows += [head + part for part in parts or [[None] * len(inspector.columns)]]
    # The byte-order mark tells Excel that names are in UTF-8.
    return "\ufeff" + "".join(",".join(map(_cell, row)) + "\r\n" for row in rows)


def _cell(value: object) -> str:
    return quoted(value) if isinstance(value, str) else "" if value is None else str(value)


def _measure_stack(prediction: Prediction, setup: Setup) -> Findings:
    stack, limits = Stack.of(prediction.shapes), setup.limits
    pixels = stack.overhangs()
    millimetres = pixels * limits.mm_per_pixel if limits.mm_per_pixel else None
    measurements = {
        "region": prediction.region and _listed(np.array(prediction.region)),
        ANODE: _listed(stack.anodes),
        CATHODE: _listed(stack.cathodes),
        "anode_count": len(stack.anodes),
        "cathode_count": len(stack.cathodes),
        "overhangs_px": _listed(pixels),
        "overhangs_mm": None if millimetres is None else _listed(millimetres),
    }
    if not len(stack.anodes) and not len(stack.cathodes):
        return measurements, [Fault("No plates were found.", NOWHERE)]
    overhangs = measurements[f"overhangs_{limits.overhang_unit}"]
    return measurements, _structure_faults(stack, limits) + _overhang_faults(stack, overhangs, limits)


def _structure_faults(stack: Stack, limits: Limits) -> list[Fault]:
    anodes, cathodes = len(stack.anodes), len(stack.cathodes)
    faults = []
    if limits.anodes is not None and anodes != limits.anodes:
        faults.append(Fault(f"Anodes: {anodes}, where {limits.anodes} are expected.", NOWHERE))
    if anodes != cathodes + 1 or not cathodes:
        reason = f"Anodes: {anodes}, cathodes: {cathodes}; a sound cell has each cathode between two anodes."
        faults.append(Fault(reason, NOWHERE))
    oddities = stack.oddities()
    for name, reason in ODDITIES.items():
        if places := [oddity.at for oddity in oddities if oddity.type == name]:
            where = ", ".join(f"({x:.0f}, {y:.0f})" for x, y in places[:3]) + (
                " and more" * (len(places) > 3)
            )
            faults.append(Fault(f"{reason} at {where}.", np.array(places)))
    return faults


def _overhang_faults(stack: Stack, reported: Any, limits: Limits) -> list[Fault]:
    # Judged as reported, so that a figure shown equal to its limit passes.
    overhangs = np.array(reported, np.float64).reshape(-1, 2)
    faults = []
    for word, limit, sign in (("below", limits.min_overhang, -1), ("above", limits.max_overhang, 1)):
        if limit is None:
            continue
        beyond = sign * (overhangs - limit) > 0
        if beyond.any():
            cathodes = np.flatnonzero(beyond.any(1))
            worst = sign * (sign * overhangs[beyond]).max()
            numbers = ", ".join(str(index + 1) for index in cathodes)
            unit = limits.overhang_unit
            reason = f"Overhang {word} {limit:g} {unit} at cathode {numbers} (worst: {worst:g} {unit})."
            faults.append(Fault(reason, stack.cathodes[cathodes]))
    return faults


def _cathode_rows(result: Mapping[str, Any]) -> list[list[Any]]:
    millimetres = result["overhangs_mm"] or [[None, None]] * result["cathode_count"]
    rows = zip(result[CATHODE], result["overhangs_px"], millimetres, strict=True)
    return [[number, *point, *px, *mm] for number, (point, px, mm) in enumerate(rows, 1)]


def _measure_boxes(prediction: Prediction, setup: Setup) -> Findings:
    names = setup.classes or {key: key for key in prediction.shapes}
    boxes: list[dict[str, Any]] = [
        {"label": names[key], "box": _listed(box), "score": round(float(score), 4)}
        for key, rows in prediction.shapes.items()
        for box, score in zip(rows, prediction.scores[key], strict=True)
    ]
    boxes.sort(key=lambda box: -box["score"])
    faults = [
        Fault(f"Found {len(rows)} × {names[key]}.", centres(rows))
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
    measure: Callable[[Prediction, Setup], Findings]
    # The fields of `Limits` that it reads.
    limits: tuple[str, ...]
    # For spreadsheets: the measurements of the whole image, then the columns and rows of its parts.
    totals: tuple[str, ...]
    columns: tuple[str, ...]
    parts: Callable[[Mapping[str, Any]], list[list[Any]]]


INSPECTORS = {
    "endpoints": Inspector(
        _measure_stack,
        limits=("mm_per_pixel", "anodes", "min_overhang", "max_overhang", "overhang_unit"),
        totals=("anode_count", "cathode_count"),
        columns=("cathode", "x", "y", "before_px", "after_px", "before_mm", "after_mm"),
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
