"""The pictures that the zone network looks at: first the whole frame, then each zone from close up."""

import cv2
import numpy as np

from labeling.geometry.zones import Zone, outline
from labeling.imaging.pixels import Pixels
from labeling.shapes import Coordinates
from mlworker.zones.crops import MULTIPLE, Crop

SIDE = 320
# A view's side, over that of the frame or of the zone. The frame's edges always show.
WHOLE, CLOSE = 1.06, 1.3
# What a view holds past the frame's edge, so that the network can tell a stack that runs off the frame.
OUTSIDE = -1.0
# A whole view is never longer than this many times `SIDE`, nor a close one of fewer pixels of the frame.
LONGEST, SMALLEST_WINDOW = 2.5, 32.0
SQUARE = np.array([SIDE, SIDE])


def view_of(pixels: Pixels, centre: Coordinates, matrix: Coordinates, size: Coordinates = SQUARE) -> Crop:
    """The surroundings of `centre`, turned and scaled by `matrix`."""
    view = Crop.cut(pixels, matrix, size / 2 - matrix @ centre, size)
    frame = view.to_crop(outline((0, 0, pixels.shape[1], pixels.shape[0])))
    # Clipped, so that the far corners of a huge frame stay within OpenCV's fixed-point range.
    polygon = ((frame - 0.5).clip(-1e6, 1e6) * 16).round().astype(np.int32)
    inside = cv2.fillConvexPoly(np.zeros(view.image.shape, np.uint8), polygon, (1,), shift=4)
    view.image[inside == 0] = OUTSIDE
    return view


def whole_scale(frame: Coordinates) -> float:
    """The scale at which a frame of any shape has about the area of a square view."""
    return float(SIDE / WHOLE / max(np.sqrt(frame.prod()), frame.max() / LONGEST))


def whole_view(pixels: Pixels, magnification: float = 1.0) -> Crop:
    frame = np.array(pixels.shape[1::-1], np.float64)
    scale = whole_scale(frame) * magnification
    size = np.ceil(frame * scale * WHOLE / MULTIPLE - 1e-6) * MULTIPLE
    return view_of(pixels, frame / 2, np.eye(2) * scale, size)


def close_scale(zone: Zone) -> float:
    return SIDE / max(CLOSE * float(zone.size.max()), SMALLEST_WINDOW)


def close_view(pixels: Pixels, zone: Zone) -> Crop:
    """The zone, with its anodes pointing right."""
    return view_of(pixels, zone.centre, zone.axes * close_scale(zone))
