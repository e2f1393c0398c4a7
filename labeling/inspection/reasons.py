"""Why an image is not OK. Codes are stable; their wording is not."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from labeling.geometry import structure
from labeling.messages import Message
from labeling.shapes import Coordinates

OK, NG, RECHECK = VERDICTS = ("OK", "NG", "RECHECK")

PLAIN_DOUBTS = {
    message.code: message
    for message in (
        Message("blank", "The frame is blank."),
        Message("overexposed", "The plate ends are overexposed."),
        Message("cut_off", "The stack is cut off by the edge of the frame."),
        Message("no_cell", "No cell was found."),
        Message("unmeasured_stack", "The frame holds a stack that could not be measured."),
        Message("no_skill", "The model has not yet shown that it finds what it should."),
        Message(
            "rows_shifted",
            "The plates do not lead to the tips they were paired with. An outer plate may be miscounted.",
        ),
        Message(
            "wound_cell",
            "This looks like a wound cell, in which a cathode may be absent or outermost by design.",
        ),
    )
}
# The frame could not be measured reliably, so neither OK nor NG can be claimed.
DOUBTS = (*PLAIN_DOUBTS, "uncertain", "unreadable")
# The part was measured, and breaks a rule or a limit.
FAULTS = ("anode_count", *structure.RULES, "short_overhang", "long_overhang", "defects")
CODES = DOUBTS + FAULTS
# What a project can switch off. Its other limits are switched off by leaving them empty.
RULES = (*structure.RULES, "rows_shifted", "wound_cell", "short_overhang")


@dataclass(frozen=True)
class Reason:
    message: Message
    # The points in the image that it is about.
    places: Coordinates = field(default_factory=lambda: np.empty((0, 2)))

    @property
    def code(self) -> str:
        return self.message.code


def verdict_of(codes: Iterable[str]) -> str:
    codes = set(codes)
    return OK if not codes else NG if codes <= set(FAULTS) else RECHECK


def structure_fault(rule: str, places: Sequence[tuple[float, float]]) -> Reason:
    at = [f"({x:.0f}, {y:.0f})" for x, y in places[:3]] + ["…"] * (len(places) > 3)
    messages = (
        Message("missing_anode", "An anode seems to be missing at {at}.", at=at),
        Message("missing_cathode", "A cathode seems to be missing at {at}.", at=at),
        Message(
            "outer_cathode", "The outermost plate is a cathode: an anode seems to be missing at {at}.", at=at
        ),
        Message("doubled_plate", "Two plates of one polarity lie together at {at}.", at=at),
        Message("stray_mark", "A plate ends far from the others at {at}.", at=at),
    )
    return Reason(next(message for message in messages if message.code == rule), np.array(places))


def in_stack(number: int, reason: Reason) -> Reason:
    message = Message(reason.code, "Stack {number}: {reason}", number=number, reason=reason.message)
    return Reason(message, reason.places)
