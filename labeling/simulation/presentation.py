"""Ways in which stations and people present a frame: turned, padded, as a negative, or with two cells."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from labeling.geometry.zones import Zone, outline, rotation
from labeling.imaging.pixels import Pixels
from labeling.shapes import Coordinates


@dataclass(frozen=True)
class Presented:
    pixels: NDArray[Any]
    zones: list[Zone]

    @property
    def size(self) -> Coordinates:
        return np.array(self.pixels.shape[1::-1], np.float64)


def varied(rng: Generator, frame: Presented, is_close: bool, may_double: bool) -> Presented:
    """Some of the changes below. A close view is turned upright again, so it is seldom turned here."""
    if may_double and rng.random() < (0.08 if is_close else 0.22):
        frame = doubled(frame, axis=int(rng.integers(2)), mirrored=rng.random() < 0.5)
    if rng.random() < (0.15 if is_close else 0.45):
        frame = turned(frame, rng.uniform(0, 2 * np.pi), _fill(rng, frame.pixels))
    elif rng.random() < (0.5 if any(zone.tone == "ct" for zone in frame.zones) else 0.1):
        frame = padded(
            frame, rng.uniform(0, 0.25, (2, 2)) * (rng.random(2) < 0.7), _fill(rng, frame.pixels) or 0
        )
    is_radiograph = all(zone.tone == "dark" for zone in frame.zones)
    return inverted(frame) if is_radiograph and rng.random() < 0.22 else frame


def inverted(frame: Presented) -> Presented:
    zones = [replace(zone, tone="inverted") for zone in frame.zones]
    return Presented(frame.pixels.max() - frame.pixels, zones)


def turned(frame: Presented, angle: float, fill: int | None) -> Presented:
    """On a canvas that holds all of it. The corners get `fill`, or else the nearest edge."""
    matrix = rotation(angle)
    ends = outline((0, 0, frame.size[0], frame.size[1])) @ matrix.T
    shift = -ends.min(0)
    pixels = cv2.warpAffine(
        frame.pixels,
        np.column_stack([matrix, shift + matrix.sum(1) / 2 - 0.5]),
        np.ceil(np.ptp(ends, axis=0)).astype(int).tolist(),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT,
        borderValue=(fill or 0,) * 3,
    )
    return Presented(
        np.asarray(pixels, frame.pixels.dtype), [zone.mapped(matrix, shift) for zone in frame.zones]
    )


def padded(frame: Presented, shares: Coordinates, fill: int) -> Presented:
    """`shares` of the frame's size are added before it and after it."""
    before, after = (shares * frame.size).astype(int)
    pixels = np.pad(frame.pixels, list(zip(before[::-1], after[::-1], strict=True)), constant_values=fill)
    return Presented(pixels, [zone.mapped(np.eye(2), before) for zone in frame.zones])


def doubled(frame: Presented, axis: int, mirrored: bool) -> Presented:
    """With a copy to its right (axis 0) or below it (axis 1)."""
    matrix, shift = np.eye(2), np.zeros(2)
    matrix[axis, axis], shift[axis] = (-1, 2 * frame.size[axis]) if mirrored else (1, frame.size[axis])
    copy = np.flip(frame.pixels, 1 - axis) if mirrored else frame.pixels
    zones = frame.zones + [zone.mapped(matrix, shift) for zone in frame.zones]
    return Presented(np.concatenate([frame.pixels, copy], 1 - axis), zones)


def _fill(rng: Generator, pixels: Pixels) -> int | None:
    return (0, 0, int(pixels.max()), int(pixels.mean()), None)[rng.integers(5)]
