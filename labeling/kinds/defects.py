"""Boxes around defects on photographs of casings."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from labeling.errors import InputError
from labeling.evaluation.metrics.boxes import box_metrics, hits
from labeling.inspection.boxes import INSPECTOR
from labeling.kinds.base import Case, Gauge, Kind, Summary
from labeling.kinds.networks import Network, Option
from labeling.messages import phrase
from labeling.shapes import DECIMALS, Coordinates, Shapes, count
from labeling.workflow.policy import Policy

# An image's grade rises with the number of boxes on it, and with a small or thin one.
CROWDED = 5
SMALL_AREA = 32 * 32
THIN_RATIO = 8


def sides(boxes: Coordinates) -> Coordinates:
    """The width and height of each box."""
    return boxes[..., 2:] - boxes[..., :2]


@dataclass(frozen=True)
class EdgeGauge(Gauge):
    """Compares boxes by their worst edge.

    Overlap as a ratio is unfair to hairline scratches and pinholes, where a slip of two pixels halves it.
    Here each edge may be off by a share of the side that it bounds, and never by less than the floor.
    """

    share: float
    floor: float
    gate: float

    def cost(self, ours: Coordinates, theirs: Coordinates) -> Coordinates:
        size = (sides(ours)[:, None] + sides(theirs)[None]) / 2
        # A long scratch is drawn zoomed out, so its length also loosens the edges across it.
        size = np.maximum(size, size.max(-1, keepdims=True) / 16)
        allowed = np.maximum(self.share * size, self.floor)
        return (np.abs(ours[:, None] - theirs[None]) / np.tile(allowed, 2)).max(-1)


class Defects(Kind):
    name = "defects"
    geometry = "box"
    default_classes = {
        "scratches": phrase("Scratches"),
        "wrinkles": phrase("Wrinkles"),
        "holes": phrase("Holes"),
        "dirt": phrase("Dirt"),
        "foreign_objects": phrase("Foreign objects"),
        "pits": phrase("Pits"),
    }
    classes_editable = True
    test_share = 0.1
    validation_share = 0.1
    presets = ("standard", "tiny")
    headline_metric = "mAP50"
    network = Network(
        starter=None,
        options=(
            Option("attention", phrase("Dual coordinate attention"), (True, False)),
            Option("feedback", phrase("Small-object loss feedback"), (True, False)),
            Option("tta", phrase("Average over a view turned by half"), (True, False)),
        ),
        least_skill={"recall": 0.5, "precision": 0.25},
    )
    inspector = INSPECTOR

    def gauge(self, answers: Sequence[Shapes], policy: Policy) -> Gauge:
        # Boxes mark the same defect until an edge is off by nearly a whole side, where their overlap ends.
        gate = max(0.9 / max(policy.box_tolerance, 0.05), 2.0)
        return EdgeGauge(policy.box_tolerance, max(policy.tolerance_floor_px, 10**-DECIMALS), gate)

    def summary(self, shapes: Shapes, ignored_rules: Collection[str] = ()) -> Summary:
        return Summary(count(shapes))

    def metrics(self, cases: Sequence[Case]) -> dict[str, float | None]:
        return box_metrics(cases)

    def miscount(self, case: Case) -> int:
        return count(case.truth) + count(case.predicted) - 2 * hits(case)

    def position_errors(self, gold: Shapes, offsets: Shapes) -> Coordinates:
        """The error of each edge."""
        return np.abs(np.concatenate([np.empty((0, 4)), *offsets.values()])).ravel()

    def outward(self, shapes: Shapes) -> Shapes:
        """Each edge by the length of the side that it bounds."""
        return {key: np.hstack([-sides(rows), sides(rows)]) for key, rows in shapes.items()}

    def difficulty(self, shapes: Shapes, attributes: Collection[str]) -> str:
        size = sides(np.concatenate([np.empty((0, 4)), *shapes.values()]))
        subtle = (size.prod(1) < SMALL_AREA) | (size.max(1) > THIN_RATIO * size.min(1))
        return ("regular", "difficult", "tough")[int(subtle.any()) + (len(size) >= CROWDED)]

    def _checked_rows(self, key: str, raw: Sequence[object], width: int, height: int) -> Coordinates:
        boxes = super()._checked_rows(key, raw, width, height)
        empty = (sides(boxes.round(DECIMALS)) <= 0).any(1)
        if empty.any():
            raise InputError(
                "empty_box",
                "The {key} box at [{where}] has no area. "
                "A box is left, top, right, bottom, with right beyond left and bottom below top.",
                key=key,
                where=boxes[empty.argmax()],
            )
        return boxes


KIND = Defects()
