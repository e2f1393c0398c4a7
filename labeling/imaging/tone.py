"""The one rule for an image's range, and from there to the ranges that screens and networks take.

Files also hold values that are no part of the picture: hot pixels, burnt-in captions, padding and no-data
marks. These artefacts lie far from the other values, and either have few pixels or few different values.
"""

import math

import numpy as np
from numpy.typing import NDArray

from labeling.imaging.pixels import Pixels

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
SAMPLE_SIDE = 512
# The core of a picture is what is left without this many values, and then this share of pixels, at each end.
OUTER_LEVELS, OUTER_SHARE = 3, 0.002
# A value is an artefact if it lies outside the core by more than this share of the core's width.
REACH = 0.5
# With fewer different values an image is a drawing or a mask, and every value counts.
LEAST_LEVELS = 16
# The share of the picture at each end that is shown as plain black or white.
CLIPPED_SHARE = 1e-4


def picture_bounds(values: NDArray) -> tuple[float, float]:
    """Every value outside these bounds is an artefact. They may be infinite."""
    return _bounds(_sorted_sample(values))


def value_range(pixels: Pixels) -> tuple[int, int]:
    """The values to show as black and as white: all of 8 bits, or the part of 16 that the picture uses."""
    if pixels.dtype == np.uint8:
        return 0, 255
    sample = _sorted_sample(pixels)
    least, most = _bounds(sample)
    low, high = _trimmed_ends(sample[(sample >= least) & (sample <= most)], CLIPPED_SHARE)
    if low == high:
        low, high = pixels.min(), pixels.max()
    if low == high:
        return 0, 2 ** max(int(high).bit_length(), 8) - 1
    return int(low), int(high)


def without_artefacts(pixels: Pixels) -> Pixels:
    """The same pixels if there are no artefacts; otherwise a copy, clipped to `value_range`.

    Call it on the whole frame, before any resampling smears an artefact into its neighbours.
    """
    if pixels.dtype == np.uint8:
        return pixels
    least, most = picture_bounds(pixels)
    if least <= pixels.min() and pixels.max() <= most:
        return pixels
    return pixels.clip(*value_range(pixels))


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
    return _stretched(pixels, value_range(pixels), np.uint8)


def to_full_scale(pixels: Pixels) -> Pixels:
    """The picture spread over its whole type with no level lost, for readers that keep only the high byte."""
    if pixels.dtype == np.uint8:
        return pixels
    low, high = picture_extremes(pixels)
    return _stretched(pixels, (low, high) if low < high else value_range(pixels), np.uint16)


def picture_extremes(values: NDArray) -> tuple[float, float]:
    """The lowest and the highest value that is no artefact."""
    least, most = picture_bounds(values)
    low, high = math.inf, -math.inf
    for rows in strips(values):
        kept = rows[(rows >= least) & (rows <= most) & np.isfinite(rows)]
        if kept.size:
            low, high = min(low, float(kept.min())), max(high, float(kept.max()))
    return (low, high) if low <= high else (0.0, 0.0)


def strips(values: NDArray) -> list[NDArray]:
    """Views of about a million values each, so that arithmetic never copies a whole large image."""
    return np.array_split(values, min(len(values), values.size // 2**20 + 1))


def _stretched(pixels: Pixels, ends: tuple[float, float], dtype: type[np.uint8 | np.uint16]) -> NDArray:
    table = np.interp(np.arange(2**16), ends, (0, np.iinfo(dtype).max)).round().astype(dtype)
    stretched = np.empty(pixels.shape, dtype)
    for rows, out in zip(strips(pixels), strips(stretched), strict=True):
        out[:] = table[rows]
    return stretched


def _sorted_sample(values: NDArray) -> NDArray:
    step = max(1, math.isqrt(values.shape[0] * values.shape[1]) // SAMPLE_SIDE)
    sample = np.sort(values[::step, ::step], axis=None)
    return sample[np.isfinite(sample)] if sample.dtype.kind == "f" else sample


def _bounds(sample: NDArray) -> tuple[float, float]:
    level_starts = np.flatnonzero(sample[1:] != sample[:-1]) + 1
    if len(level_starts) < LEAST_LEVELS:
        return -math.inf, math.inf
    inner = sample[level_starts[OUTER_LEVELS - 1] : level_starts[-OUTER_LEVELS]]
    low, high = _trimmed_ends(inner, OUTER_SHARE)
    if low == high:
        low, high = _trimmed_ends(inner, 0)
    return low - REACH * (high - low), high + REACH * (high - low)


def _trimmed_ends(sample: NDArray, share: float) -> tuple[float, float]:
    trimmed = round(share * (len(sample) - 1))
    return float(sample[trimmed]), float(sample[-1 - trimmed])
