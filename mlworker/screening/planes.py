"""Small operations on one channel of floats."""

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import value_range, without_artefacts

Plane = NDArray[np.float32]
TILE = 16


def display_levels(pixels: Pixels, longest: int) -> Plane:
    """Grey or RGB with black at 0 and white at 255, unclipped, and at most `longest` pixels a side."""
    low, high = value_range(pixels)
    plane = resized(without_artefacts(pixels), fitted(pixels, longest)).astype(np.float32)
    return plane if (low, high) == (0, 255) else (plane - low) * np.float32(255 / (high - low))


def luminance(image: Plane) -> Plane:
    return image if image.ndim == 2 else np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def size_of(image: NDArray) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def fitted(image: NDArray, longest: int) -> tuple[int, int]:
    width, height = size_of(image)
    scale = min(1.0, longest / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def resized(image: NDArray, size: tuple[int, int]) -> NDArray:
    if size == size_of(image):
        return image
    shrinks = size[0] <= image.shape[1] and size[1] <= image.shape[0]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def halved(image: Plane) -> Plane:
    return np.asarray(cv2.pyrDown(image))


def blurred(plane: Plane, sigma: float) -> Plane:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma))


def local_mean(plane: Plane, side: int) -> Plane:
    return np.asarray(cv2.blur(plane, (side, side)))


def local_range(plane: Plane, side: int) -> Plane:
    return np.asarray(cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8)))


def tile_means(plane: Plane) -> Plane:
    """The mean of each square of about TILE pixels, as a flat array."""
    rows, columns = (max(1, side // TILE) for side in plane.shape)
    return resized(plane[: rows * TILE, : columns * TILE], (columns, rows)).ravel()


def quantile(values: Plane, share: float) -> float:
    """The nearest of a few values. `np.quantile` has more overhead than a whole sketch takes to filter."""
    return float(np.sort(values)[round(share * (len(values) - 1))])


def grain(plane: Plane) -> Plane:
    """The mixed derivative, which is blind to plates and brushing that run along one axis."""
    return np.asarray(cv2.Sobel(plane, cv2.CV_32F, 1, 1, ksize=3, scale=0.5))
