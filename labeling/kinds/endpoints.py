"""Anode and cathode endpoints in radiographs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from labeling.kinds.base import Attribute, Case, Gauge, Kind, Summary
from labeling.metrics.endpoints import score
from labeling.policy import Policy
from labeling.shapes import Coordinates, Shapes, count, rows_of
from labeling.stack import ANODE, CATHODE, Oddity, Stack

INTERFERENCE = {
    "T": "Tilted",
    "A": "Aberrant",
    "II": "Illumination",
    "PI": "Another cell's plates",
    "BI": "Forked plate",
    "TRI": "Tray",
    "TAI": "Tabs",
    "SI": "Separator",
}
# Marks further apart than this many pitches across the plates are on different plates.
SAME_PLATE = 0.6
# A stack with more anodes than this is a step harder.
DENSE_STACK = 40


@dataclass
class PlateGauge(Gauge):
    """Tips fade lengthwise, so the tolerance along the plates is apart from the one across them."""

    across: Coordinates
    across_px: float
    along_px: float
    same_plate_px: float
    gate = 20.0

    def cost(self, ours: Coordinates, theirs: Coordinates) -> Coordinates:
        along = np.array([self.across[1], -self.across[0]])
        across_gap, along_gap = (
            np.abs(np.subtract.outer(ours @ axis, theirs @ axis)) for axis in (self.across, along)
        )
        cost = np.maximum(across_gap / self.across_px, along_gap / self.along_px)
        return np.where(across_gap <= self.same_plate_px, cost, np.inf)


class Endpoints(Kind):
    name = "endpoints"
    geometry = "point"
    default_classes = {ANODE: "Anode", CATHODE: "Cathode"}
    classes_editable = False
    attributes = (
        Attribute("clear", "Clear", "clarity"),
        Attribute("blur", "Blurred", "clarity"),
        Attribute("close", "Close shot", "shot"),
        Attribute("medium", "Medium shot", "shot"),
        Attribute("long", "Long shot", "shot"),
        Attribute("P", "Pure", denies=tuple(INTERFERENCE)),
        *(Attribute(key, name) for key, name in INTERFERENCE.items()),
    )
    test_share = 0.4
    validation_share = 0.2
    presets = ("compact", "paper", "tiny")
    headline_metric = "PN-ACC"

    def gauge(self, answers: Sequence[Shapes], policy: Policy) -> Gauge:
        # The fullest answers show the stack best; the median keeps one wild answer from setting the scale.
        fullest = max(count(answer) for answer in answers)
        stacks = [Stack.of(answer) for answer in answers if 2 * count(answer) >= fullest]
        stack = sorted(stacks, key=lambda stack: (stack.pitch, *stack.across))[(len(stacks) - 1) // 2]
        across_px = max(policy.across_tolerance * stack.pitch, policy.tolerance_floor_px)
        along_px = max(policy.along_tolerance * stack.pitch, policy.tolerance_floor_px)
        return PlateGauge(stack.across, across_px, along_px, max(SAME_PLATE * stack.pitch, across_px))

    def summary(self, shapes: Shapes) -> Summary:
        """The number of anodes and the shortest overhang."""
        stack = Stack.of(shapes)
        overhangs = stack.overhangs()
        known = overhangs[~np.isnan(overhangs)]
        return Summary(len(stack.anodes), float(known.min()) if len(known) else None, bool(stack.oddities()))

    def metrics(self, cases: Sequence[Case]) -> dict[str, float | None]:
        return score(cases)

    def is_correct(self, case: Case) -> bool:
        return all(
            len(rows_of(case.truth, key)) == len(rows_of(case.predicted, key)) for key in (ANODE, CATHODE)
        )

    def difficulty(self, shapes: Shapes, attributes: Collection[str]) -> str:
        """A step harder for blur, for each kind of interference and for a dense stack."""
        hindrances = sum(key in INTERFERENCE or key == "blur" for key in attributes)
        hindrances += len(rows_of(shapes, ANODE)) > DENSE_STACK
        return "regular" if hindrances <= 1 else "difficult" if hindrances == 2 else "tough"

    def oddities(self, shapes: Shapes) -> list[Oddity]:
        return Stack.of(shapes).oddities()

    def ordered(self, shapes: Shapes) -> Shapes:
        return {key: rows for key, rows in Stack.of(shapes).shapes.items() if len(rows)}


KIND = Endpoints()
