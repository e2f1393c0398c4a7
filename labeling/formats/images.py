"""Images as they go into an export. The codecs load on first use, which labels alone never need."""

from typing import BinaryIO

import numpy as np

from labeling.formats.names import split_suffix
from labeling.imaging.decoding import SUFFIXES, image_format, is_portable, read_image
from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import to_full_scale


def portable(name: str, file: BinaryIO, page: int) -> tuple[str, bytes | BinaryIO]:
    """The name and content that show every tool the labeled pixels: the file, or a PNG of full depth."""
    stem, suffix = split_suffix(name)
    if (content := image_format(file)) and is_portable(file):
        return (name if suffix.lower() in SUFFIXES[content] else stem + SUFFIXES[content][0]), file
    return f"{stem}.png", png(to_full_scale(read_image(file, page)))


def png(pixels: Pixels) -> bytes:
    import imagecodecs

    return bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=1))
