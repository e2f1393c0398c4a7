"""The fixed-size input that a photograph, or a tile of one, is put into."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import to_8bit

Image = NDArray[np.uint8]

PADDING = 128
SIDE_STEP = 32
# EfficientDet-D1's input. It is exceeded only for defects that would shrink below `LEAST_DEFECT` pixels.
USUAL_SIDE = 640
LEAST_DEFECT = 8
# Tiles cost many passes, so a canvas that is too small by no more than this factor will do.
TOLERATED_SHRINKING = 1.25
TILE_SIDE = 512


class Canvas(NamedTuple):
    width: int
    height: int

    def fit(self, pixels: Pixels) -> Image:
        """The photograph in 8-bit RGB, scaled until it just fits."""
        height, width = pixels.shape[:2]
        return scaled(pixels, min(self.width / width, self.height / height))

    def pad(self, image: Image) -> Image:
        """A fitted image in the canvas's top-left corner."""
        padded = np.full((self.height, self.width, 3), PADDING, np.uint8)
        padded[: image.shape[0], : image.shape[1]] = image
        return padded


def scaled(pixels: Pixels, scale: float) -> Image:
    """The photograph in 8-bit RGB, at this scale."""
    height, width = pixels.shape[:2]
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    image = cv2.resize(to_8bit(pixels), size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    return np.asarray(image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB))


def canvas_for(
    sizes: Sequence[tuple[int, int]], small_defect: float | None, least: int, most: int
) -> tuple[Canvas, float | None]:
    """The network's input, and the scale of its tiles if whole photographs would lose their small defects.

    A canvas for whole photographs has their typical shape, and a longer side between `least` and `most`.
    `small_defect` is a size as a share of the photograph's longer side.
    """
    typical = np.median(sizes, axis=0)
    needed = min(LEAST_DEFECT / small_defect if small_defect else 0, typical.max())
    if needed > most * TOLERATED_SHRINKING:
        return Canvas(*[min(TILE_SIDE, most)] * 2), float(needed / typical.max())
    side = np.clip(min(typical.max(), max(USUAL_SIDE, needed)), least, most)
    lengths = (max(round(length), 1) for length in typical * side / typical.max())
    return Canvas(*(math.ceil(length / SIDE_STEP) * SIDE_STEP for length in lengths)), None
