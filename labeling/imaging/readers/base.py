"""What the readers have in common."""

from typing import BinaryIO, Protocol

import numpy as np
from numpy.typing import NDArray

from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import picture_extremes, strips

WHITE = 65535


class Reader(Protocol):
    # Whether other tools see the same pixels in the file as we do.
    is_portable: bool

    def __init__(self, file: BinaryIO) -> None: ...

    def sizes(self) -> list[tuple[int, int]]:
        """Each page's upright width and height, from headers alone."""

    def read(self, page: int) -> Pixels: ...


def upright_size(width: int, height: int, orientation: int) -> tuple[int, int]:
    return (height, width) if orientation in (5, 6, 7, 8) else (width, height)


def upright(pixels: Pixels, orientation: int) -> Pixels:
    """Apply an EXIF or TIFF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels


def without_alpha(samples: NDArray) -> NDArray:
    if samples.ndim == 2:
        return samples
    return samples[..., :3] if samples.shape[2] >= 3 else samples[..., 0]


def unsigned(samples: NDArray, bits: int = 8) -> Pixels:
    """Any numbers as 8 or 16 bits, in the same order. Whole numbers that fit keep their differences.

    Otherwise the 16 bits are spent on the picture, and artefacts become black or white.
    """
    if samples.dtype.kind == "b":
        return samples.astype(np.uint8) * np.uint8(255)
    if samples.dtype == np.uint8:
        return samples if bits >= 8 else samples * np.uint8(255 // (2**bits - 1))
    if samples.dtype.kind == "u" and samples.dtype.itemsize == 2:
        return samples.astype(np.uint16, copy=False)

    low, high = float(samples.min()), float(samples.max())
    if not (high - low <= WHITE and _is_whole(samples, low, high)):
        low, high = picture_extremes(samples)
    if high - low <= WHITE and _is_whole(samples, low, high):
        offset, scale = 0 if low >= 0 and high <= WHITE else low, 1.0
    else:
        offset, scale = low, WHITE / ((high - low) or 1)
    pixels = np.empty(samples.shape, np.uint16)
    for rows, out in zip(strips(samples), strips(pixels), strict=True):
        values = np.nan_to_num(rows.astype(np.float64), copy=False, nan=low).clip(low, high)
        out[:] = np.rint((values - offset) * scale)
    return pixels


def _is_whole(samples: NDArray, low: float, high: float) -> bool:
    """Whether the values from `low` to `high` are counts. Floats up to 1 are shares of white."""
    if samples.dtype.kind != "f":
        return True
    return high > 1 and not any(
        ((rows != np.rint(rows)) & (rows >= low) & (rows <= high)).any() for rows in strips(samples)
    )


def inverted(pixels: Pixels, bits: int) -> Pixels:
    """Swap black and white within the depth that the file declares."""
    white = 255 if pixels.dtype == np.uint8 else max(2 ** min(bits, 16) - 1, int(pixels.max()))
    return np.subtract(white, pixels, dtype=pixels.dtype)
