"""Listing the defects on a casing, and holding their number against its limit."""

from collections.abc import Mapping
from typing import Any

from labeling.imaging.pixels import Pixels
from labeling.inspection.inspector import Findings, Inspector, listed
from labeling.inspection.limits import Setup
from labeling.inspection.reasons import Reason
from labeling.messages import Message
from labeling.prediction import Prediction
from labeling.shapes import centres


def _measure_boxes(prediction: Prediction, setup: Setup, pixels: Pixels | None) -> Findings:
    names = setup.classes or {key: key for key in prediction.shapes}
    boxes: list[dict[str, Any]] = [
        {"label": names[key], "box": listed(box), "score": round(float(score), 4)}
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


INSPECTOR = Inspector(
    _measure_boxes,
    limits=("max_defects",),
    totals=("defect_count",),
    columns=("label", "score", "left", "top", "right", "bottom"),
    parts=_box_rows,
)
