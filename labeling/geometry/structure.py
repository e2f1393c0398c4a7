"""Which anodes hold each cathode, and where a stack is not sound. The browser's structure.js is its twin.

Anode tips fan, pinch and bend, so one long step proves nothing, and order pairs plates better than position.
The rows are therefore repaired: first where the evidence is plain, then at the likeliest places until there
is one more anode than cathodes. Each repair is a fault, and the repaired rows pair in order.

Everything here is in pitches, with `x` along the row of tips and `y` along the plates.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

RULES = ("missing_anode", "missing_cathode", "outer_cathode", "doubled_plate", "stray_mark")

# Two marks nearer than this are on one plate.
DOUBLED = 0.2
# A mark this far from its row's line or its neighbours may be on no plate.
STRAY = 4.0
# An outer mark is on no plate if it is this far from the next along the row, and this far in all.
ADRIFT_STEP, ADRIFT = 1.5, 6.0
# Spare room in a row that shows a missing plate whatever the counts. Only cathode ends keep their pitch.
PLAIN_GAP = {"missing_anode": 0.85, "missing_cathode": 0.7}
# Outer plates lie loose, so their steps must be this much longer to be plain,
LOOSE_END = 1.0
# and short of that they count for this share, up to this much. A pitch of pinching adds this share again.
LOOSE_EVIDENCE, LOOSE_CAP, PINCH = 0.6, 0.7, 0.5
# The evidence for a fault at an end of the stack, and what each pitch of protrusion there adds.
END_EVIDENCE, PER_PITCH = 0.3, 0.15
# Marks that need more repairs than this are not a stack, and are not worth the time.
MOST_REPAIRS = 20


class Plate(NamedTuple):
    x: float
    y: float
    # The mark's number in its row; None for a plate that is missing.
    mark: int | None = None


class Fault(NamedTuple):
    rule: str
    x: float
    y: float


@dataclass
class Structure:
    faults: list[Fault]
    # By cathode mark: the anode marks before and after it.
    neighbours: dict[int, tuple[int | None, int | None]]


def structure_of(anodes: list[Plate], cathodes: list[Plate]) -> Structure:
    """Both rows come sorted by `x`. While one is empty, only the other's plain faults are found."""
    anode_row, cathode_row = _Row(anodes, "missing_anode"), _Row(cathodes, "missing_cathode")
    neighbours = {}
    if anodes and cathodes:
        _balance(anode_row, cathode_row)
        for cathode, (before, after) in zip(cathode_row.plates, pairwise(anode_row.plates), strict=True):
            if cathode.mark is not None:
                neighbours[cathode.mark] = (before.mark, after.mark)
    return Structure(sorted(anode_row.faults + cathode_row.faults, key=lambda fault: fault.x), neighbours)


class _Row:
    """One polarity's plates, with its plain faults repaired."""

    def __init__(self, plates: list[Plate], gap_rule: str) -> None:
        self.plates, self.gap_rule = list(plates), gap_rule
        self.faults: list[Fault] = []
        for n in reversed(range(1, len(plates))):
            if math.dist(plates[n][:2], plates[n - 1][:2]) < DOUBLED:
                self.remove(n)
        for end, inner in ((0, 1), (-1, -2)):
            while len(self.plates) > 3 and _is_adrift(self.plates[end], self.plates[inner]):
                self.remove(end % len(self.plates))
        lasting = [self.lasting_room(n) for n in range(len(self.plates) - 1)]
        for n, room in reversed(list(enumerate(self.room()))):
            if min(room, lasting[n]) > PLAIN_GAP[gap_rule]:
                self.fill(n, math.floor(room + 0.5))

    def is_outer(self, step: int) -> bool:
        return step in (0, len(self.plates) - 2)

    def lasting_room(self, step: int) -> float:
        """The room in a step that the steps beside it do not take back, as they do when a tip only leans."""
        if self.is_outer(step):
            return self.plates[step + 1].x - self.plates[step].x - 1 - LOOSE_END
        return self.plates[step + 2].x - self.plates[step - 1].x - 3

    def room(self) -> list[float]:
        """For each step, how many more plates would fit at the spacing of the steps around it."""
        steps = [after.x - before.x for before, after in pairwise(self.plates)]
        around = [steps[max(n - 2, 0) : n] + steps[n + 1 : n + 3] for n in range(len(steps))]
        return [
            step / min(max(median([*beside, 1.0]), 0.5), 1.2) - 1
            for step, beside in zip(steps, around, strict=True)
        ]

    def gaps(self, first: float, last: float) -> Iterator[tuple[float, int]]:
        """The evidence that a plate is missing in each step, given how far the other row protrudes.

        A long outer step means little where this row fans out, and more where it is pinched in.
        """
        for n, room in enumerate(self.room()):
            pinch = min(max(last if n else first, -1), 1) * (self.gap_rule == "missing_anode")
            yield (
                (
                    min(LOOSE_EVIDENCE * ((room + 1) * (1 + PINCH * pinch) - 1), LOOSE_CAP)
                    if self.is_outer(n)
                    else room
                ),
                n,
            )

    def extras(self) -> Iterator[tuple[float, int]]:
        """The evidence that each mark is one too many: its row is better spaced or straighter without it."""
        line = median(plate.y for plate in self.plates)
        for n, plate in enumerate(self.plates):
            if plate.mark is None or len(self.plates) == 1:
                continue
            beside = self.plates[max(n - 1, 0) : n + 2]
            crowding = len(beside) - 1 - (beside[-1].x - beside[0].x)
            is_end = len(beside) < 3
            astray = min(abs(plate.y - line) / STRAY, 2) ** 2
            yield (crowding - 0.2 * is_end) + astray / 4, n

    def fill(self, step: int, count: int = 1) -> None:
        before, after = self.plates[step : step + 2]
        x, y = (before.x + after.x) / 2, (before.y + after.y) / 2
        self.faults.append(Fault(self.gap_rule, x, y))
        spacing = (after.x - before.x) / (count + 1)
        self.plates[step + 1 : step + 1] = [Plate(before.x + spacing * n, y) for n in range(1, count + 1)]

    def remove(self, n: int) -> None:
        plate = self.plates.pop(n)
        nearest = min(math.dist(plate[:2], other[:2]) for other in self.plates[max(n - 1, 0) : n + 1])
        self.faults.append(Fault("stray_mark" if nearest > STRAY else "doubled_plate", plate.x, plate.y))

    def extend(self, way: int, count: int, rule: str) -> None:
        """Add the plates that are missing before the first (`way` -1) or after the last (1)."""
        end = self.plates[0 if way < 0 else -1]
        added = [Plate(end.x + way * n, end.y) for n in range(1, count + 1)]
        self.plates = sorted(self.plates + added, key=lambda plate: plate.x)
        self.faults += [Fault(rule, plate.x, plate.y) for plate in added[:1]]


def _is_adrift(outer: Plate, inner: Plate) -> bool:
    return abs(outer.x - inner.x) > ADRIFT_STEP and math.dist(outer[:2], inner[:2]) > ADRIFT


def _balance(anodes: _Row, cathodes: _Row) -> None:
    """Repair the rows until they hold n + 1 anodes and n cathodes."""
    for repairs in range(MOST_REPAIRS + 1):
        surplus = len(anodes.plates) - len(cathodes.plates) - 1
        if not surplus:
            return
        short, long = (cathodes, anodes) if surplus > 0 else (anodes, cathodes)
        # How far the long row passes the short one at each end, beyond what it does in a sound cell.
        sound = math.copysign(0.5, surplus)
        first = short.plates[0].x - long.plates[0].x - sound
        last = long.plates[-1].x - short.plates[-1].x - sound
        gap, step = max(short.gaps(first, last), default=(-1.0, 0))
        extra, n = max(long.extras(), default=(-1.0, 0))
        end = END_EVIDENCE + PER_PITCH * min(max(first, last, 0), 1)
        if repairs == MOST_REPAIRS or end >= max(gap, extra):
            break
        if gap >= extra:
            short.fill(step)
        else:
            long.remove(n)
    before = min(max(math.floor((abs(surplus) + first - last) / 2 + 0.5), 0), abs(surplus))
    rule = "missing_cathode" if surplus > 0 else "outer_cathode"
    short.extend(-1, before, rule)
    short.extend(1, abs(surplus) - before, rule)
