"""An image as browsers get it: small JPEGs to look at, and its exact pixels to work on."""

import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np
from isal import isal_zlib
from PIL import Image, ImageOps

from labeling.disk import whole_file
from labeling.imaging.decoding import read_image
from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import to_8bit, value_range

Render = Callable[[Pixels], Iterable[bytes]]

THUMBNAIL_SIDE = 320
PREVIEW_SIDE = 1600

# frontend/workbench/viewer/pixels.js reads this format.
VERSION = 1
STRIP_ROWS = 32
# Keeps small differences of either sign out of the high byte.
BIAS = 128
_GZIP = 16 + isal_zlib.MAX_WBITS


def jpeg(pixels: Pixels, side: int, zone: Sequence[float] | None = None) -> bytes:
    """The whole frame, never enlarged; or exactly `zone`, with the contrast fitted to it."""
    image = Image.fromarray(to_8bit(pixels))
    left, top, right, bottom = np.clip(zone or (0, 0, *image.size), 0, image.size * 2).tolist()
    width, height = right - left, bottom - top
    scale = side / max(width, height, 1 if zone else side)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    image = image.resize(size, Image.Resampling.BICUBIC, (left, top, right, bottom), reducing_gap=2)
    if zone:
        image = ImageOps.autocontrast(image, cutoff=0.5, preserve_tone=True)
    file = BytesIO()
    image.save(file, "JPEG", quality=85)
    return file.getvalue()


def jpeg_chunks(pixels: Pixels, side: int, zone: Sequence[float] | None = None) -> list[bytes]:
    return [jpeg(pixels, side, zone)]


def jpeg_of_file(source: Path | BinaryIO, side: int) -> bytes:
    return jpeg(read_image(source), side)


def write(source: Path, page: int, render: Render, out: Path, mode: int) -> None:
    with whole_file(out, mode) as file:
        file.writelines(render(read_image(source, page)))


def exact(pixels: Pixels) -> Iterator[bytes]:
    """One gzip stream, in pieces, so that a browser can inflate the first rows while the rest are packed."""
    # Someone is waiting for this, and ISA-L packs several times as fast as zlib.
    packer = isal_zlib.compressobj(1, isal_zlib.DEFLATED, _GZIP)
    yield from filter(None, map(packer.compress, _parts(pixels)))
    yield packer.flush()


def _parts(pixels: Pixels) -> Iterator[bytes]:
    height, width = pixels.shape[:2]
    rows = pixels.reshape(height, -1)
    channels = rows.shape[1] // width
    yield struct.pack(
        "<8I", VERSION, width, height, channels, pixels.itemsize, STRIP_ROWS, *value_range(pixels)
    )
    above = np.zeros_like(rows[:1])
    for top in range(0, height, STRIP_ROWS):
        strip = rows[top : top + STRIP_ROWS]
        steps = np.diff(strip, axis=0, prepend=above) + BIAS
        for byte in range(pixels.itemsize):
            yield (steps >> 8 * byte).astype(np.uint8).tobytes()
        above = strip[-1:]
