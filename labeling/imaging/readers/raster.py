"""PNG, JPEG and BMP."""

from typing import BinaryIO

import imagecodecs
import numpy as np
from PIL import BmpImagePlugin, ExifTags, Image, ImageFile, JpegImagePlugin, PngImagePlugin

from labeling.imaging.pixels import Pixels
from labeling.imaging.readers.base import unsigned, upright, upright_size, without_alpha


class RasterReader:
    # Opened by plugin, because `Image.open` enforces a process-wide size limit in place of ours.
    plugin: type[ImageFile.ImageFile]

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.image = self.plugin(file)
        # The base method reads headers only; PNG's own would decode the whole image.
        self.orientation = Image.Image.getexif(self.image).get(ExifTags.Base.Orientation, 1)

    def sizes(self) -> list[tuple[int, int]]:
        return [upright_size(*self.image.size, self.orientation)]

    def read(self, page: int) -> Pixels:
        return upright(self._stored(), self.orientation)

    def _stored(self) -> Pixels:
        plain = self.image.mode in ("1", "L", "RGB")
        return unsigned(np.array(self.image if plain else self.image.convert("RGB")))


class JpegReader(RasterReader):
    plugin = JpegImagePlugin.JpegImageFile


class BmpReader(RasterReader):
    plugin = BmpImagePlugin.BmpImageFile


class PngReader(RasterReader):
    plugin = PngImagePlugin.PngImageFile

    def _stored(self) -> Pixels:
        # Pillow would cut 16-bit colour to 8 bits.
        self.file.seek(0)
        return unsigned(without_alpha(imagecodecs.png_decode(self.file.read())))
