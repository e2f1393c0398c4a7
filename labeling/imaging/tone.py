"""From pixels of any depth to the ranges that screens and networks take."""

import numpy as np
from numpy.typing import NDArray

from labeling.imaging.pixels import Pixels

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# The share of pixels at each end that may be dead or stuck without deciding the range.
OUTLIERS = 1e-4
SAMPLE_SIDE = 512


def value_range(pixels: Pixels) -> tuple[int, int]:
    """The values to show as black and as white: all of 8 bits, or the part of 16 that the data uses."""
    if pixels.dtype == np.uint8:
        return 0, 255
    step = max(1, min(pixels.shape[:2]) // SAMPLE_SIDE)
    low, high = np.quantile(pixels[::step, ::step], [OUTLIERS, 1 - OUTLIERS], method="nearest")
    if low == high:
        low, high = pixels.min(), pixels.max()
    if low == high:
        return 0, 2 ** max(int(high).bit_length(), 8) - 1
    return int(low), int(high)


def to_grey(pixels: Pixels) -> NDArray[np.float32]:
    """(height, width), from 0 to 1."""
    low, high = value_range(pixels)
    grey = pixels.astype(np.float32)
    if grey.ndim == 3:
        grey = grey @ LUMA
    grey -= low
    grey /= high - low
    return grey.clip(0, 1, out=grey)


def to_8bit(pixels: Pixels) -> NDArray[np.uint8]:
    """The same shape, grey or RGB. An 8-bit image is returned as it is."""
    if pixels.dtype == np.uint8:
        return pixels.astype(np.uint8, copy=False)
    table = np.interp(np.arange(2**16), value_range(pixels), (0, 255)).round().astype(np.uint8)
    return table[pixels]
