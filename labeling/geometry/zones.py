"""The endpoint zone: where the plates end, which way they point and how far apart they lie."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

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
# How plates show: dark as in a radiograph, bright as in its negative, or bright as in a CT slice.
TONES = ("dark", "inverted", "ct")
# Pitches of room around the endpoints, along and across the plates, as PBD5K's zone masks leave.
MARGIN = np.array([3.5, 2.5])


@dataclass(frozen=True)
class Zone:
    """A box round the endpoints of one stack, turned as its plates are."""

    # As in `AXES`, but at any angle.
    axes: Coordinates
    # Where the zone starts and ends on those axes, in pixels.
    box: Region
    pitch: float
    tone: str = "dark"
    # How likely the zone is to be in each of `CONDITIONS`.
    conditions: Mapping[str, float] = field(
        default_factory=lambda: dict.fromkeys(CONDITIONS, 0.0) | {"ok": 1.0}
    )

    @classmethod
    def around(cls, shapes: Shapes, along: Coordinates | None = None, tone: str = "dark") -> "Zone":
        """The zone of one stack's endpoints. It may pass the frame's edge.

        Endpoints do not show the plates' exact direction, so without `along` the nearest image axis serves.
        """
        stack = Stack.of(shapes)
        axes = AXES[_nearest_direction(stack.along)] if along is None else axes_of(along)
        points, margin = np.concatenate([stack.anodes, stack.cathodes]) @ axes.T, MARGIN * stack.pitch
        return cls(axes, bounds(np.concatenate([points - margin, points + margin])), stack.pitch, tone)

    @classmethod
    def upright(cls, region: Region, direction: str, pitch: float) -> "Zone":
        return cls(AXES[direction], bounds(corners(region) @ AXES[direction].T), pitch)

    @property
    def direction(self) -> str:
        """The image axis nearest to where the anodes point."""
        return _nearest_direction(self.axes[0])

    @property
    def size(self) -> Coordinates:
        """In pixels, along the plates and across them."""
        return np.ptp(corners(self.box), axis=0)

    @property
    def centre(self) -> Coordinates:
        return corners(self.box).mean(0) @ self.axes

    @property
    def region(self) -> Region:
        """The upright box that holds the zone."""
        return bounds(outline(self.box) @ self.axes)

    def distances(self, points: Coordinates) -> Coordinates:
        """How far each point lies outside the zone, in pixels."""
        turned = points @ self.axes.T
        return np.hypot(*(turned - turned.clip(*corners(self.box))).T)

    def mapped(self, matrix: Coordinates, shift: Coordinates) -> "Zone":
        """The zone in a picture that was turned, mirrored or evenly scaled to `frame @ matrix.T + shift`."""
        axes = axes_of(matrix @ self.axes[0])
        box = bounds((outline(self.box) @ self.axes @ matrix.T + shift) @ axes.T)
        return replace(self, axes=axes, box=box, pitch=self.pitch * float(np.hypot(*matrix[0])))

    def turned_to(self, along: Coordinates) -> "Zone":
        """The same box, turned about its centre."""
        axes = axes_of(along)
        return replace(self, axes=axes, box=bounds(axes @ self.centre + self.size * [[-0.5], [0.5]]))


def axes_of(along: Coordinates) -> Coordinates:
    """The axes of plates that point `along`. The second one runs rightwards or downwards."""
    along = along / np.hypot(*along)
    across = np.array([-along[1], along[0]])
    return np.stack([along, across * np.sign(across[np.abs(across).argmax()])])


def rotation(angle: float) -> Coordinates:
    """The matrix that turns [x, y] by `angle` radians, from the x axis towards the y axis."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _nearest_direction(along: Coordinates) -> str:
    return max(DIRECTIONS, key=lambda name: AXES[name][0] @ along)


def outline(region: Region) -> Coordinates:
    """All four corners, in order round the box."""
    left, top, right, bottom = region
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float64)


def bounds(points: Coordinates) -> Region:
    left, top, right, bottom = map(float, (*points.min(0), *points.max(0)))
    return left, top, right, bottom


def corners(region: Region) -> Coordinates:
    """The top-left and bottom-right corners."""
    return np.array(region, dtype=np.float64).reshape(2, 2)


def clipped(region: Region, width: float, height: float) -> Region:
    return bounds(corners(region).clip(0, (width, height)))
