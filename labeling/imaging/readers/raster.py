"""PNG, JPEG and BMP."""

from io import BytesIO
from typing import BinaryIO

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import BmpImagePlugin, ExifTags, Image, ImageFile, JpegImagePlugin, PngImagePlugin

from labeling.imaging.pixels import Pixels
from labeling.imaging.readers.base import unsigned, upright, upright_size, without_alpha

START_OF_FRAME = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


class RasterReader:
    # Opened by plugin, because `Image.open` enforces a process-wide size limit in place of ours.
    plugin: type[ImageFile.ImageFile]

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.image = self.plugin(file)
        # The base method reads headers only; PNG's own would decode the whole image.
        self.orientation = Image.Image.getexif(self.image).get(ExifTags.Base.Orientation, 1)
        self.is_portable = self.orientation == 1

    def sizes(self) -> list[tuple[int, int]]:
        return [upright_size(*self.image.size, self.orientation)]

    def read(self, page: int) -> Pixels:
        return upright(self._stored(), self.orientation)

    def _stored(self) -> Pixels:
        plain = self.image.mode in ("1", "L", "RGB")
        return unsigned(np.array(self.image if plain else self.image.convert("RGB")))


class JpegReader(RasterReader):
    """Pillow knows only 8 bits, so it is shown deeper files as 8-bit ones, for their headers alone."""

    plugin = JpegImagePlugin.JpegImageFile

    def __init__(self, file: BinaryIO) -> None:
        data = file.read()
        at = _precision_offset(data)
        self.deep = data if data[at] != 8 else None
        super().__init__(BytesIO(data[:at] + b"\x08" + data[at + 1 :] if self.deep else data))
        self.is_portable &= not self.deep

    def _stored(self) -> Pixels:
        return unsigned(decode_deep_jpeg(self.deep)) if self.deep else super()._stored()


class BmpReader(RasterReader):
    plugin = BmpImagePlugin.BmpImageFile


class PngReader(RasterReader):
    plugin = PngImagePlugin.PngImageFile

    def _stored(self) -> Pixels:
        # Pillow would cut 16-bit colour to 8 bits.
        self.file.seek(0)
        return unsigned(without_alpha(imagecodecs.png_decode(self.file.read())))


def decode_deep_jpeg(data: bytes, out: NDArray | None = None) -> NDArray:
    """12-bit or lossless JPEG."""
    # libjpeg pads a truncated image with grey.
    if data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda"):
        raise EOFError("it ends before its pixels do")
    return imagecodecs.jpeg8_decode(data, out=out)


def _precision_offset(data: bytes) -> int:
    at = 2
    while data[at] != 0xFF or data[at + 1] not in START_OF_FRAME:
        is_segment = data[at] == 0xFF and data[at + 1] not in (0x00, 0xFF)
        at += 2 + int.from_bytes(data[at + 2 : at + 4]) if is_segment else 1
    return at + 4
