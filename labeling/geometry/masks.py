"""Endpoints as masks: MDCNeXt's training targets, and the masks of PBD5K's training layout."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from labeling.geometry.stack import Stack, stacks_of
from labeling.shapes import Coordinates, Shapes

Mask = NDArray[np.bool_]

# A disc's diameter, as a share of the distance to the adjacent plate of the same polarity.
DISC_SHARE = 0.3


def point_masks(
    shapes: Shapes, height: int, width: int, stretch: float = 1.0, least_radius: float = 0.0
) -> Mask:
    """Discs, as (2, height, width) with anodes first. The pixel that holds a point is always set.

    `stretch` draws each disc out along the plates, the direction in which a tip's place is less sure.
    """
    masks = np.zeros((2, height, width), bool)
    for mask, row, stack in _rows(masks, shapes):
        steps = np.diff(row @ stack.across) if len(row) > 1 else np.array([stack.pitch])
        nearest = np.minimum(np.append(steps, np.inf), np.insert(steps, 0, np.inf))[: len(row)]
        radii = np.maximum(DISC_SHARE * nearest / 2, least_radius)
        # Discs are drawn together where their windows are of one size; a stray point's can be huge.
        reaches = np.ceil(radii * stretch).astype(np.intp)
        for reach in np.unique(reaches):
            centres, limits = row[reaches == reach, None], radii[reaches == reach, None]
            pixels = (
                np.floor(centres) + 0.5 + np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
            )
            offsets = pixels - centres
            _mark(mask, pixels[np.hypot(offsets @ stack.across, offsets @ stack.along / stretch) <= limits])
        _mark(mask, row)
    return masks


def line_masks(shapes: Shapes, height: int, width: int) -> Mask:
    """One-pixel lines that join each polarity's points in order, laid out as `point_masks`."""
    masks = np.zeros((2, height, width), bool)
    for mask, row, _ in _rows(masks, shapes):
        knots = np.insert((np.abs(np.diff(row, axis=0)).max(1).astype(np.intp) + 1).cumsum(), 0, 0)
        _mark(mask, np.stack([np.interp(np.arange(knots[-1] + 1), knots, axis) for axis in row.T], 1))
    return masks


def component_centres(mask: Mask) -> Coordinates:
    """The centre of each connected component's box, which is how the paper reads points off a mask."""
    import cv2  # slow to import, and most commands never need it

    # This algorithm numbers the components in reading order.
    _, _, boxes, _ = cv2.connectedComponentsWithStatsWithAlgorithm(
        mask.astype(np.uint8), 8, cv2.CV_32S, cv2.CCL_WU
    )
    return boxes[1:, :2] + boxes[1:, 2:4] / np.float64(2)


def _rows(masks: Mask, shapes: Shapes) -> Iterator[tuple[Mask, Coordinates, Stack]]:
    """Each row of points, with the mask of its polarity and the stack that it belongs to."""
    for stack in stacks_of(shapes):
        for mask, row in zip(masks, (stack.anodes, stack.cathodes), strict=True):
            if len(row):
                yield mask, row, stack


def _mark(mask: Mask, points: Coordinates) -> None:
    size = np.array(mask.shape[::-1])
    inside = points[((points >= 0) & (points <= size)).all(1)]
    x, y = np.minimum(inside.astype(np.intp), size - 1).T
    mask[y, x] = True
