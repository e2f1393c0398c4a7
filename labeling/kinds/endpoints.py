"""Anode and cathode endpoints in radiographs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from labeling.evaluation.metrics import masks
from labeling.evaluation.metrics.endpoints import miscount, score
from labeling.geometry.stack import ANODE, CATHODE, Oddity, Stack, nearest_stacks, stacks_of
from labeling.inspection.stacks import INSPECTOR
from labeling.kinds.base import Attribute, Case, Gauge, Kind, Summary
from labeling.kinds.networks import Network, Option
from labeling.messages import phrase
from labeling.shapes import Coordinates, Frozen, Shapes, count, freeze, rows_of, thaw
from labeling.workflow.policy import Policy

INTERFERENCE = {
    "T": phrase("Tilted"),
    "A": phrase("Aberrant"),
    "II": phrase("Illumination"),
    "PI": phrase("Another cell's plates"),
    "BI": phrase("Forked plate"),
    "TRI": phrase("Tray"),
    "TAI": phrase("Tabs"),
    "SI": phrase("Separator"),
}
# Marks further apart than this many pitches across the plates are on different plates.
SAME_PLATE = 0.6
# A stack with more anodes than this is a step harder.
DENSE_STACK = 40


def stacks_in(shapes: Shapes) -> list[Stack]:
    """`stacks_of`, remembered, because a round compares each of its answers with several others."""
    return list(_stacks_in(freeze(shapes)))


@lru_cache(maxsize=32)
def _stacks_in(frozen: Frozen) -> list[Stack]:
    return stacks_of(thaw(frozen))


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


@dataclass
class StacksGauge(Gauge):
    """Measures each of our marks by the pitch and direction of the stack that it is in."""

    stacks: list[Stack]
    gauges: list[PlateGauge]
    gate = PlateGauge.gate

    def cost(self, ours: Coordinates, theirs: Coordinates) -> Coordinates:
        owners, cost = nearest_stacks(ours, self.stacks), np.empty((len(ours), len(theirs)))
        for number, gauge in enumerate(self.gauges):
            cost[owners == number] = gauge.cost(ours[owners == number], theirs)
        return cost


def _plate_gauge(stack: Stack, policy: Policy) -> PlateGauge:
    across_px = max(policy.across_tolerance * stack.pitch, policy.tolerance_floor_px)
    along_px = max(policy.along_tolerance * stack.pitch, policy.tolerance_floor_px)
    return PlateGauge(stack.across, across_px, along_px, max(SAME_PLATE * stack.pitch, across_px))


class Endpoints(Kind):
    name = "endpoints"
    geometry = "point"
    default_classes = {ANODE: phrase("Anode"), CATHODE: phrase("Cathode")}
    classes_editable = False
    attributes = (
        Attribute("clear", phrase("Clear"), "clarity"),
        Attribute("blur", phrase("Blurred"), "clarity"),
        Attribute("close", phrase("Close shot"), "shot"),
        Attribute("medium", phrase("Medium shot"), "shot"),
        Attribute("long", phrase("Long shot"), "shot"),
        Attribute("P", phrase("Pure"), denies=tuple(INTERFERENCE)),
        *(Attribute(key, name) for key, name in INTERFERENCE.items()),
    )
    test_share = 0.4
    validation_share = 0.2
    presets = ("compact", "paper", "tiny")
    headline_metric = "PN-ACC"
    network = Network(
        starter="mdcnext/starter.safetensors",
        options=(
            Option("tta", phrase("Average over flips and scales"), (False, True)),
            Option("scan_directions", phrase("Scan directions"), (1, 4)),
        ),
        least_skill={"PN-ACC": 0.1},
        published_files=("MDCNeXt.pth", "PBD5K_Crop.pth"),
        has_usual_count=True,
        mask_metrics=masks.score,
    )
    inspector = INSPECTOR

    def gauge(self, answers: Sequence[Shapes], policy: Policy) -> Gauge:
        # The fullest answers show the stack best; the median keeps one wild answer from setting the scale.
        fullest = max(count(answer) for answer in answers)
        readings = [stacks_in(answer) for answer in answers if 2 * count(answer) >= fullest]
        readings.sort(key=lambda stacks: (len(stacks), stacks[0].pitch, *stacks[0].across))
        stacks = readings[(len(readings) - 1) // 2]
        gauges = [_plate_gauge(stack, policy) for stack in stacks]
        return gauges[0] if len(stacks) == 1 else StacksGauge(stacks, gauges)

    def summary(self, shapes: Shapes, ignored_rules: Collection[str] = ()) -> Summary:
        """The number of anodes and the shortest overhang."""
        stacks = stacks_in(shapes)
        overhangs = np.concatenate([stack.overhangs() for stack in stacks])
        known = overhangs[~np.isnan(overhangs)]
        shortest = float(known.min()) if len(known) else None
        return Summary(len(rows_of(shapes, ANODE)), shortest, bool(_oddities(stacks, ignored_rules)))

    def metrics(self, cases: Sequence[Case]) -> dict[str, float | None]:
        return score(cases)

    def miscount(self, case: Case) -> int:
        return miscount(case)

    def position_errors(self, gold: Shapes, offsets: Shapes) -> Coordinates:
        """The error of each overhang."""
        offset_of = {
            (key, *point): offset
            for key in gold
            for point, offset in zip(gold[key], offsets[key], strict=True)
        }
        errors = []
        for stack in stacks_of(gold):
            anodes, cathodes = (
                np.array([offset_of[key, *point] @ stack.along for point in row])
                for key, row in stack.shapes.items()
            )
            errors.append(np.abs(np.append(anodes, np.nan)[stack.neighbours] - cathodes[:, None]).ravel())
        return np.concatenate(errors)

    def outward(self, shapes: Shapes) -> Shapes:
        """One pitch along the plates, towards the anode tips."""
        stacks = stacks_in(shapes)
        steps = np.array([stack.along * stack.pitch for stack in stacks])
        return {key: steps[nearest_stacks(rows, stacks)] for key, rows in shapes.items()}

    def difficulty(self, shapes: Shapes, attributes: Collection[str]) -> str:
        """A step harder for blur, for each kind of interference and for a dense stack."""
        hindrances = sum(key in INTERFERENCE or key == "blur" for key in attributes)
        hindrances += len(rows_of(shapes, ANODE)) > DENSE_STACK
        return "regular" if hindrances <= 1 else "difficult" if hindrances == 2 else "tough"

    def oddities(self, shapes: Shapes, ignored_rules: Collection[str] = ()) -> list[Oddity]:
        return _oddities(stacks_in(shapes), ignored_rules)

    def ordered(self, shapes: Shapes) -> Shapes:
        stacks = stacks_in(shapes)
        rows = {key: np.concatenate([stack.shapes[key] for stack in stacks]) for key in (ANODE, CATHODE)}
        return {key: row for key, row in rows.items() if len(row)}


def _oddities(stacks: list[Stack], ignored_rules: Collection[str]) -> list[Oddity]:
    """In finished work, unlike in the editor, a row that is missing altogether is odd too."""
    found = []
    for stack in stacks:
        found += stack.oddities()
        for rule, row in (("missing_anode", stack.anodes), ("missing_cathode", stack.cathodes)):
            if len(stack.points) and not len(row):
                found.append(Oddity(rule, tuple(stack.points.mean(0).tolist())))
    return [oddity for oddity in found if oddity.type not in ignored_rules]


KIND = Endpoints()
