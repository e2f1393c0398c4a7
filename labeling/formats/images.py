"""Images as they go into an export. The codecs load on first use, which labels alone never need."""

from typing import BinaryIO

import numpy as np

from labeling.formats.names import split_suffix
from labeling.imaging.decoding import SUFFIXES, image_format, read_image
from labeling.imaging.pixels import Pixels


def portable(name: str, file: BinaryIO, page: int) -> tuple[str, bytes | BinaryIO]:
    """The name and content under which every tool sees the pixels that were labeled.

    Tools disagree about EXIF rotation, TIFF polarity, pages and DICOM, so those become upright PNGs of
    full depth. Anything else keeps its bytes.
    """
    from labeling.imaging.readers.raster import BmpReader, JpegReader, PngReader

    plain = {"png": PngReader, "jpeg": JpegReader, "bmp": BmpReader}
    stem, suffix = split_suffix(name)
    content = image_format(file)
    if content in plain and plain[content](file).orientation == 1:
        return (name if suffix.lower() in SUFFIXES[content] else stem + SUFFIXES[content][0]), file
    return f"{stem}.png", png(read_image(file, page))


def png(pixels: Pixels) -> bytes:
    import imagecodecs

    return bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=1))
