"""The endpoint zone: where the plates end, which way they point and how far apart they lie."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from labeling.geometry.stack import Stack
from labeling.shapes import Coordinates, Region, Shapes

# Rows are the unit vectors along the plates and across them. Each matrix takes a frame's [x, y] to that
# of a picture in which the anodes point right.
AXES = {
    "right": np.array([[1.0, 0.0], [0.0, 1.0]]),
    "down": np.array([[0.0, 1.0], [1.0, 0.0]]),
    "left": np.array([[-1.0, 0.0], [0.0, 1.0]]),
    "up": np.array([[0.0, -1.0], [1.0, 0.0]]),
}
DIRECTIONS = tuple(AXES)
CONDITIONS = ("ok", "blank", "overexposed", "cut_off")
# Pitches of room around the endpoints, along and across the plates, as PBD5K's zone masks leave.
MARGIN = np.array([3.5, 2.5])


@dataclass(frozen=True)
class Zone:
    region: Region
    direction: str  # where the anodes point
    pitch: float
    # How likely the frame is to be in each of `CONDITIONS`.
    conditions: Mapping[str, float] = field(
        default_factory=lambda: dict.fromkeys(CONDITIONS, 0.0) | {"ok": 1.0}
    )

    @classmethod
    def around(cls, shapes: Shapes) -> "Zone":
        """The zone of known endpoints, of which there must be at least one. It may pass the frame's edge."""
        stack = Stack.of(shapes)
        direction = max(DIRECTIONS, key=lambda name: AXES[name][0] @ stack.along)
        points = np.concatenate([stack.anodes, stack.cathodes])
        margin = np.abs(MARGIN @ AXES[direction]) * stack.pitch
        return cls(bounds(np.concatenate([points - margin, points + margin])), direction, stack.pitch)


def bounds(points: Coordinates) -> Region:
    left, top, right, bottom = map(float, (*points.min(0), *points.max(0)))
    return left, top, right, bottom


def corners(region: Region) -> Coordinates:
    """The top-left and bottom-right corners."""
    return np.array(region, dtype=np.float64).reshape(2, 2)


def clipped(region: Region, width: float, height: float) -> Region:
    return bounds(corners(region).clip(0, (width, height)))
