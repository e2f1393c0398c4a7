"""The square pictures that the zone detector looks at: first the whole frame, then the zone from close up."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from labeling.geometry.zones import AXES, CONDITIONS, DIRECTIONS, Zone, bounds, clipped, corners
from labeling.imaging.pixels import Pixels
from labeling.shapes import Coordinates, Region, Shapes
from mlworker.mdcnext.crops import Crop

SIDE = 320
# A window's side, over the longer side of the frame or of the zone. The frame's edges always show.
WHOLE, CLOSE = 1.06, 1.3
# What a view holds past the frame's edge, so that the network can tell a stack that runs off the frame.
OUTSIDE = -1.0


def window_round(region: Region, room: float) -> Region:
    ends = corners(region)
    half = np.ptp(ends, axis=0).max() * room / 2
    return bounds(ends.mean(0) + np.array([[-half], [half]]))


def view_of(pixels: Pixels, window: Region, axes: Coordinates = AXES["right"]) -> Crop:
    """The square `window`, turned or mirrored by `axes`."""
    matrix = axes * SIDE / (window[2] - window[0])
    view = Crop.cut(pixels, matrix, SIDE / 2 - matrix @ corners(window).mean(0), np.array([SIDE, SIDE]))
    frame = bounds(view.to_crop(np.array([(0, 0), pixels.shape[1::-1]])))
    left, top, right, bottom = map(round, clipped(frame, SIDE, SIDE))
    view.image[:top] = view.image[bottom:] = view.image[:, :left] = view.image[:, right:] = OUTSIDE
    return view


def training_window(frame: Region, zone: Region, rng: Generator) -> Region:
    """Either look, the close one as badly aimed as the first may leave it."""
    if rng.random() < 0.45:
        return window_round(frame, WHOLE * rng.uniform(0.98, 1.1))
    ends = corners(zone)
    aim = ends + np.ptp(ends, axis=0).max() * rng.normal(0, 0.05, 2)
    return window_round(bounds(aim), CLOSE * np.exp(rng.normal(0.05, 0.15)))


def labelled_view(
    pixels: Pixels, window: Region, zone: Zone, condition: str, rng: Generator
) -> dict[str, NDArray[Any]]:
    """A view in any of its eight orientations, with what `zone_loss` needs."""
    axes = np.eye(2)[rng.permutation(2)] * rng.choice([-1, 1], (2, 1))
    view = view_of(pixels, window, axes)
    box = bounds(view.to_crop(corners(clipped(zone.region, pixels.shape[1], pixels.shape[0]))))
    along = axes @ AXES[zone.direction][0]
    return {
        "image": view.image[None],
        "box": np.array(box, np.float32) * (condition != "blank"),
        "direction": np.array(np.argmax([AXES[name][0] @ along for name in DIRECTIONS])),
        "log_pitch": np.array(np.log(zone.pitch * np.abs(view.matrix).max()), np.float32),
        "condition": np.array(CONDITIONS.index(condition)),
    }


def training_view(pixels: Pixels, shapes: Shapes, rng: Generator) -> dict[str, NDArray[Any]]:
    """A labelled view of a gold image."""
    height, width = pixels.shape[:2]
    zone = Zone.around(shapes)
    window = training_window((0, 0, width, height), clipped(zone.region, width, height), rng)
    return labelled_view(pixels, window, zone, "ok", rng)
