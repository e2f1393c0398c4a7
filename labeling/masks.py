"""Endpoints as masks: MDCNeXt's training targets, and the masks of PBD5K's training layout."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from labeling.shapes import Coordinates, Shapes
from labeling.stack import Stack

Mask = NDArray[np.bool_]

# A disc's diameter, as a share of the distance to the adjacent plate of the same polarity.
DISC_SHARE = 0.3


def point_masks(shapes: Shapes, height: int, width: int) -> Mask:
    """Discs, as (2, height, width) with anodes first. The pixel that holds a point is always set."""
    stack = Stack.of(shapes)
    masks = np.zeros((2, height, width), bool)
    for mask, row in zip(masks, (stack.anodes, stack.cathodes), strict=True):
        steps = np.diff(row @ stack.across) if len(row) > 1 else np.array([stack.pitch])
        nearest = np.minimum(np.append(steps, np.inf), np.insert(steps, 0, np.inf))
        for (x, y), distance in zip(row, nearest, strict=False):
            radius = DISC_SHARE * distance / 2
            rows, columns = _pixels_within(y, radius, height), _pixels_within(x, radius, width)
            mask[np.ix_(rows, columns)] |= np.hypot(rows[:, None] + 0.5 - y, columns + 0.5 - x) <= radius
        _mark(mask, row)
    return masks


def line_masks(shapes: Shapes, height: int, width: int) -> Mask:
    """One-pixel lines that join each polarity's points in order, laid out as `point_masks`."""
    stack = Stack.of(shapes)
    masks = np.zeros((2, height, width), bool)
    for mask, row in zip(masks, (stack.anodes, stack.cathodes), strict=True):
        for start, end in pairwise(row):
            _mark(mask, np.linspace(start, end, int(np.abs(end - start).max()) + 2))
        _mark(mask, row)
    return masks


def component_centres(mask: Mask) -> Coordinates:
    """The centre of each connected component's box, which is how the paper reads points off a mask."""
    from scipy import ndimage

    boxes = ndimage.find_objects(ndimage.label(mask, np.ones((3, 3)))[0])
    return np.array([[x.start + x.stop, y.start + y.stop] for y, x in boxes], np.float64).reshape(-1, 2) / 2


def _pixels_within(centre: float, radius: float, length: int) -> NDArray[np.intp]:
    return np.arange(max(int(centre - radius), 0), min(int(centre + radius) + 1, length))


def _mark(mask: Mask, points: Coordinates) -> None:
    size = np.array(mask.shape[::-1])
    inside = points[((points >= 0) & (points <= size)).all(1)]
    x, y = np.minimum(inside.astype(np.intp), size - 1).T
    mask[y, x] = True
