"""What the readers have in common."""

from typing import BinaryIO, Protocol

import numpy as np
from numpy.typing import NDArray

from labeling.imaging.pixels import Pixels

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
    """Any numbers as 8 or 16 bits, in the same order. Whole numbers that fit keep their differences."""
    if samples.dtype.kind == "b":
        return samples.astype(np.uint8) * np.uint8(255)
    if samples.dtype == np.uint8:
        return samples if bits >= 8 else samples * np.uint8(255 // (2**bits - 1))
    if samples.dtype.kind == "u" and samples.dtype.itemsize == 2:
        return samples.astype(np.uint16, copy=False)

    finite = samples[np.isfinite(samples)] if samples.dtype.kind == "f" else samples
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    values = np.nan_to_num(samples.astype(np.float64), copy=False, nan=low, posinf=high, neginf=low)
    whole = samples.dtype.kind != "f" or (high > 1 and np.array_equal(values, np.rint(values)))
    if whole and high - low <= WHITE:
        values -= 0 if low >= 0 and high <= WHITE else low
    else:
        values -= low
        values *= WHITE / ((high - low) or 1)
    return np.rint(values, out=values).astype(np.uint16)


def inverted(pixels: Pixels, bits: int) -> Pixels:
    """Swap black and white within the depth that the file declares."""
    white = 255 if pixels.dtype == np.uint8 else max(2 ** min(bits, 16) - 1, int(pixels.max()))
    return np.subtract(white, pixels, dtype=pixels.dtype)
