"""Further views of a doubtful stack. Their maps are averaged, and their disagreement is a signal of doubt."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from labeling.geometry.stack import Stack
from labeling.geometry.zones import bounds, corners, outline
from labeling.imaging.pixels import Pixels
from labeling.shapes import Shapes
from mlworker.mdcnext.predict.framing import Framed
from mlworker.mdcnext.predict.peaks import Map
from mlworker.zones.crops import MULTIPLE, PITCH, SCALE, Crop


class Change(NamedTuple):
    # Factors on the scale along the plates and across them; a negative one mirrors.
    zoom: tuple[float, float]
    gamma: float


CHANGES = (
    Change((1.0, -1.0), 1.0),
    Change((0.88, 1.1), 0.8),
    Change((0.92, -0.92), 1.25),
    Change((1.1, 0.95), 1.1),
    Change((0.85, -1.12), 0.9),
)
# Pitches of room round the points of the first look, along and across: enough for plates that it missed.
ROOM = np.array([3.0, 3.2])
# The network reads narrower crops badly.
SMALLEST = 96
# The pixels that all further views of one stack may hold together. Two views are always allowed.
PIXEL_BUDGET, FEWEST_VIEWS = 260_000, 2


def further_views(pixels: Pixels, framed: Framed, found: Shapes) -> Iterator[Crop]:
    """Crops round the points that were `found` in the first one, scaled by their measured pitch."""
    stack, first, spent = Stack.of(found), framed.crop, 0
    correction = float(np.clip(PITCH / stack.pitch, 0.7, 1.4))
    start, end = corners(bounds(stack.points)) + ROOM * SCALE / correction * [[-1], [1]]
    # The first look may have stopped short of plates that the zone holds.
    rows = first.to_crop(outline(framed.zone.box) @ framed.zone.axes)[:, 1]
    start[1], end[1] = min(start[1], rows.min()), max(end[1], rows.max())
    centre, extent = first.to_frame((start + end) / 2), (end - start) * correction
    for number, (zoom, gamma) in enumerate(CHANGES):
        matrix = first.matrix * correction * np.array(zoom)[:, None]
        size = np.maximum(np.ceil(extent * np.abs(zoom) / MULTIPLE - 0.25) * MULTIPLE, SMALLEST)
        spent += size.prod()
        if spent > PIXEL_BUDGET and number >= FEWEST_VIEWS:
            return
        crop = Crop.cut(pixels, matrix, size / 2 - matrix @ centre, size, framed.zone.tone)
        yield Crop(crop.image**gamma, crop.matrix, crop.shift)


def averaged(views: Sequence[tuple[Crop, Map]]) -> Map:
    """The mean of the maps, on the first crop's pixels. A view has no say outside what it shows."""
    base, total = views[0][0], np.dstack([*views[0][1], np.ones_like(views[0][0].image)])
    for crop, maps in views[1:]:
        linear = base.matrix @ np.linalg.inv(crop.matrix)
        # OpenCV puts the first pixel's centre at 0.
        affine = np.column_stack([linear, base.shift - linear @ crop.shift + linear.sum(1) / 2 - 0.5])
        total += cv2.warpAffine(np.dstack([*maps, np.ones_like(crop.image)]), affine, base.size.tolist())
    return np.ascontiguousarray((total[..., :2] / total[..., 2:]).transpose(2, 0, 1))
