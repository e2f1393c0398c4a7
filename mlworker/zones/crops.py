"""The endpoint zone as MDCNeXt sees it: anodes pointing right, at a fixed pitch and contrast."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from labeling.geometry.zones import Zone, outline, rotation
from labeling.imaging.pixels import Pixels
from labeling.shapes import Coordinates, Shapes

Image = NDArray[np.float32]

# Pixels to a pitch, across the plates and along them. A plate changes slowly along its length.
PITCH, PITCH_ALONG = 12, 8
SCALE = np.array([PITCH_ALONG, PITCH])
# Pitches added round the zone, along and across, in case the detector drew it short.
SLACK = np.array([2.0, 1.0])
MULTIPLE = 32
# Far more than any cell needs. It bounds the cost of a frame in which the detector is lost.
LARGEST = np.array([640, 3072])
# A larger part of a frame is averaged down in whole levels, since a copy in floats would fill the memory.
MOST_FLOATS = 2**25
TRAINING_COLUMNS, TRAINING_ROWS = 192, 352
# A CT slice is shown as a radiograph would be in which its dense parts have this optical depth.
CT_DEPTH = 2.0


@dataclass(frozen=True)
class Crop:
    image: Image  # from 0 to 1
    # crop = frame @ matrix.T + shift
    matrix: Coordinates
    shift: Coordinates

    @classmethod
    def of(cls, pixels: Pixels, zone: Zone) -> "Crop":
        scale = SCALE / zone.pitch
        wanted = zone.size * scale + 2 * SLACK * SCALE
        shrink = min((LARGEST / wanted).min(), 1.0)
        size = np.ceil(wanted * shrink / MULTIPLE) * MULTIPLE
        matrix = zone.axes * scale[:, None] * shrink
        return cls.cut(pixels, matrix, size / 2 - matrix @ zone.centre, size, zone.tone)

    @classmethod
    def cut(
        cls, pixels: Pixels, matrix: Coordinates, shift: Coordinates, size: Coordinates, tone: str = "dark"
    ) -> "Crop":
        """Any affine view of a frame, `size` wide and high. Past the frame, its edge repeats."""
        return cls(_normalised(resampled(pixels, matrix, shift, size), tone), matrix, shift)

    @property
    def size(self) -> Coordinates:
        return np.array(self.image.shape[::-1])

    def to_crop(self, points: Coordinates) -> Coordinates:
        return points @ self.matrix.T + self.shift

    def to_frame(self, points: Coordinates) -> Coordinates:
        return (points - self.shift) @ np.linalg.inv(self.matrix).T


def training_crop(
    pixels: Pixels, zone: Zone, shapes: Shapes, size: tuple[int, int], rng: Generator
) -> tuple[Image, Shapes]:
    """Part of the zone, as misjudged as the detector may leave it, and all points in its coordinates."""
    scale = SCALE / zone.pitch * np.exp(rng.normal(0, 0.1) + rng.normal(0, (0.12, 0.03))).clip(0.68, 1.45)
    matrix = (scale * (1, rng.choice([-1, 1])))[:, None] * (rotation(rng.normal(0, 0.025)) @ zone.axes)
    spare = size - zone.size * scale
    # A stack that does not fit mostly shows one of its sides: the outer plates are the hard ones.
    place = np.where(spare < 0, rng.uniform(-0.6, 1.6, 2).clip(0, 1), rng.uniform(0, 1, 2))
    centre = spare * place + zone.size * scale / 2 + rng.uniform(-1, 1, 2) * SCALE
    crop = Crop.cut(pixels, matrix, centre - matrix @ zone.centre, np.array(size), zone.tone)
    return crop.image, {key: crop.to_crop(points) for key, points in shapes.items()}


def resampled(pixels: Pixels, matrix: Coordinates, shift: Coordinates, size: Coordinates) -> Image:
    """The frame's grey values at `frame @ matrix.T + shift`."""
    frame = np.array(pixels.shape[1::-1])
    ends = (outline((0, 0, size[0], size[1])) - shift) @ np.linalg.inv(matrix).T
    low = np.floor(ends.min(0) - 2).clip(0, frame - 1).astype(int)
    high = np.ceil(ends.max(0) + 2).clip(low + 1, frame).astype(int)
    part: NDArray[Any] = pixels[low[1] : high[1], low[0] : high[0]]
    # Averaged down first, because interpolation alone would skip thin plates.
    reduced = np.ceil((high - low) * np.minimum(np.abs(matrix).sum(0), 1)).astype(int)
    part = part if part.size > MOST_FLOATS else part.astype(np.float32)
    grey: NDArray[Any] = np.asarray(
        cv2.resize(part, reduced.tolist(), interpolation=cv2.INTER_AREA), np.float32
    )
    if grey.ndim == 3:
        grey = cv2.cvtColor(grey, cv2.COLOR_RGB2GRAY)
    linear = matrix * (high - low) / reduced
    # OpenCV puts the first pixel's centre at 0.
    affine = np.column_stack([linear, matrix @ low + shift + linear.sum(1) / 2 - 0.5])
    warped = cv2.warpAffine(
        grey, affine, size.astype(int).tolist(), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(warped, np.float32)


def light_at(image: NDArray[Any], points: Coordinates) -> NDArray[Any]:
    """The pixels that hold these points, or the nearest ones."""
    columns, rows = points.clip(0, np.array(image.shape[1::-1]) - 1).astype(int).T
    return image[rows, columns]


def stretched(image: Image) -> Image:
    low, high = np.quantile(image[::3, ::3], (0.002, 0.998)).tolist()
    return ((image - low) / max(high - low, 1.0)).clip(0, 1)


def _normalised(image: Image, tone: str) -> Image:
    """Dark plates in the crop's own range. The shadows are lifted, because cathodes end in them."""
    image = stretched(image)
    if tone == "inverted":
        image = 1 - image
    if tone == "ct":
        # Scaled by the cathodes, which fill much of a crop, and not by the brighter can.
        light = np.exp(-CT_DEPTH * image / max(float(np.quantile(image[::3, ::3], 0.85)), 0.1))
        image = stretched(light * 255)
    return np.log1p(image * 6) / np.float32(np.log1p(6))
