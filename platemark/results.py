"""One inspected image."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

Points = list[list[float]]
# For each cathode: how far the anode before it and the anode after it reach past it.
Overhangs = list[list[float | None]]


@dataclass(frozen=True, kw_only=True)
class Stack:
    anode: Points = field(default_factory=list, repr=False)
    cathode: Points = field(default_factory=list, repr=False)
    anode_count: int = 0
    cathode_count: int = 0
    overhangs_px: Overhangs = field(default_factory=list, repr=False)
    # None without a scale.
    overhangs_mm: Overhangs | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Box:
    label: str
    # Left, top, right, bottom.
    box: list[float]
    score: float


@dataclass(frozen=True, kw_only=True)
class Result(Stack):
    """The row of `platemark predict --json`. Its points, counts and overhangs cover the whole frame."""

    file: str
    page: int
    width: int
    height: int
    verdict: Literal["OK", "NG", "RECHECK"]
    codes: list[str]
    reasons: list[str]
    faults: Points
    uncertainty: float
    confident: bool
    model: str
    limits: dict[str, Any]
    product: str = ""
    region: list[float] | None = None
    stacks: list[Stack] = field(default_factory=list, repr=False)
    boxes: list[Box] = field(default_factory=list)
    defect_count: int = 0

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Result":
        # As plain JSON, whether it came from this process or from a server.
        row = json.loads(json.dumps(row))
        parts = {
            "stacks": [_from(Stack, stack) for stack in row.get("stacks", [])],
            "boxes": [_from(Box, box) for box in row.get("boxes", [])],
        }
        return _from(cls, {**row, **parts})


def _from(kind: Any, row: Mapping[str, Any]) -> Any:
    """A later server may send more fields than this version knows."""
    return kind(**{one.name: row[one.name] for one in fields(kind) if one.name in row})
