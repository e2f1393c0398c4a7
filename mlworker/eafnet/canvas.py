"""The fixed-size input that every photograph is scaled into."""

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


class Canvas(NamedTuple):
    width: int
    height: int

    def fit(self, pixels: Pixels) -> Image:
        """The photograph in 8-bit RGB, scaled until it just fits."""
        height, width = pixels.shape[:2]
        scale = min(self.width / width, self.height / height)
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        image = cv2.resize(
            to_8bit(pixels), size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        )
        return np.asarray(image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB))

    def pad(self, image: Image) -> Image:
        """A fitted image in the canvas's top-left corner."""
        padded = np.full((self.height, self.width, 3), PADDING, np.uint8)
        padded[: image.shape[0], : image.shape[1]] = image
        return padded


def canvas_for(sizes: Sequence[tuple[int, int]], defects: Sequence[float], least: int, most: int) -> Canvas:
    """A canvas shaped like the typical photograph, with its longer side between `least` and `most`.

    `defects` holds each box's size as a share of its photograph's longer side.
    """
    typical = np.median(sizes, axis=0)
    needed = LEAST_DEFECT / np.quantile(defects, 0.1) if defects else 0
    side = np.clip(min(typical.max(), max(USUAL_SIDE, needed)), least, most)
    return Canvas(
        *(
            math.ceil(max(round(length), 1) / SIDE_STEP) * SIDE_STEP
            for length in typical * side / typical.max()
        )
    )
