"""The formats that hold one image a file."""

from io import BytesIO
from typing import BinaryIO

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import (
    BmpImagePlugin,
    ExifTags,
    Image,
    ImageFile,
    Jpeg2KImagePlugin,
    JpegImagePlugin,
    PngImagePlugin,
    PpmImagePlugin,
    WebPImagePlugin,
)

from labeling.imaging.pixels import Pixels
from labeling.imaging.readers.base import Reader, unsigned, upright, upright_size, without_alpha

PNG_DEPTH_OFFSET = 24
STRIP_ROWS = 256
START_OF_FRAME = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


class RasterReader:
    # Opened by plugin, because `Image.open` enforces a process-wide size limit in place of ours.
    plugin: type[ImageFile.ImageFile]
    # Whether annotation tools and trainers all know the format.
    is_common = True

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.image = self.plugin(file)
        # The base method reads headers only; PNG's own would decode the whole image.
        self.orientation = Image.Image.getexif(self.image).get(ExifTags.Base.Orientation, 1)
        self.is_portable = self.is_common and self.orientation == 1

    def sizes(self) -> list[tuple[int, int]]:
        return [upright_size(*self.image.size, self.orientation)]

    def read(self, page: int) -> Pixels:
        return upright(self._stored(), self.orientation)

    def _stored(self) -> Pixels:
        if self.image.mode in ("1", "L"):
            return unsigned(np.array(self.image))
        # In strips, since Pillow makes two more copies of whatever it hands over.
        width, height = self.image.size
        pixels = np.empty((height, width, 3), np.uint8)
        for top in range(0, height, STRIP_ROWS):
            strip = self.image.crop((0, top, width, min(top + STRIP_ROWS, height)))
            pixels[top : top + STRIP_ROWS] = np.asarray(strip.convert("RGB"))
        return pixels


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

    def __init__(self, file: BinaryIO) -> None:
        file.seek(PNG_DEPTH_OFFSET)
        is_deep = file.read(1) == b"\x10"
        file.seek(0)
        super().__init__(file)
        # Most readers keep only the high byte, where 12-bit data is nearly black.
        self.is_portable &= not is_deep

    def _stored(self) -> Pixels:
        # Pillow would cut 16-bit colour to 8 bits.
        self.file.seek(0)
        return unsigned(without_alpha(imagecodecs.png_decode(self.file.read())))


class WebpReader(RasterReader):
    plugin, is_common = WebPImagePlugin.WebPImageFile, False


class NetpbmReader(RasterReader):
    plugin, is_common = PpmImagePlugin.PpmImageFile, False

    def _stored(self) -> Pixels:
        # Pillow would rescale 12 bits, one pixel at a time, and cut 16-bit colour to 8 bits.
        import cv2

        self.file.seek(0)
        samples = cv2.imdecode(np.frombuffer(self.file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
        if samples is None:
            raise EOFError("it ends before its pixels do")
        return unsigned(samples[..., ::-1] if samples.ndim == 3 else samples)


class Jpeg2000Reader(RasterReader):
    plugin, is_common = Jpeg2KImagePlugin.Jpeg2KImageFile, False

    def _stored(self) -> Pixels:
        self.file.seek(0)
        return unsigned(without_alpha(imagecodecs.jpeg2k_decode(self.file.read())))


READERS: dict[str, type[Reader]] = {
    "png": PngReader,
    "jpeg": JpegReader,
    "bmp": BmpReader,
    "netpbm": NetpbmReader,
    "webp": WebpReader,
    "jpeg2000": Jpeg2000Reader,
}


def decode_jpeg2000(data: bytes, out: NDArray) -> NDArray:
    """Signed samples wrap around, as they do in the other codecs."""
    if Jpeg2KImagePlugin.Jpeg2KImageFile(BytesIO(data)).size != out.shape[1::-1]:
        raise ValueError("a frame does not have the size that the header states")
    out[:] = imagecodecs.jpeg2k_decode(data)
    return out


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
