"""TIFF and BigTIFF."""

from itertools import islice
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile, TiffPage

from labeling.errors import InputError
from labeling.imaging.limits import MAX_PAGES, MAX_PIXELS, check_page_count
from labeling.imaging.pixels import Pixels
from labeling.imaging.readers.base import inverted, unsigned, upright, upright_size, without_alpha

PLAIN = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)
MAX_CHANNELS = 5


class TiffReader:
    is_portable = False

    def __init__(self, file: BinaryIO) -> None:
        self.tiff = TiffFile(file, name="image.tif")
        pages = [page.aspage() for page in islice(self.tiff.pages, MAX_PAGES + 1)]
        check_page_count(len(pages))
        # Thumbnails, pyramid levels and masks are not images of their own.
        self.pages = [page for page in pages if not (page.is_reduced or page.is_mask)] or pages[:1]

    def sizes(self) -> list[tuple[int, int]]:
        return [upright_size(page.imagewidth, page.imagelength, _orientation(page)) for page in self.pages]

    def read(self, page: int) -> Pixels:
        chosen = self.pages[page]
        self._check(chosen)
        return upright(_stored(chosen), _orientation(chosen))

    def _check(self, page: TiffPage) -> None:
        if page.imagedepth > 1 or page.samplesperpixel > MAX_CHANNELS:
            raise InputError("The TIFF is a volume or has too many channels; save one image a page.")
        if page.tilewidth * page.tilelength > MAX_PIXELS:
            raise InputError("The TIFF's tiles are larger than the limit for a whole image.")
        ends = (offset + count for offset, count in zip(page.dataoffsets, page.databytecounts, strict=False))
        if max(ends) > self.tiff.filehandle.size or not any(page.databytecounts):
            raise InputError("The TIFF is incomplete: it ends before its pixels do.")


def _orientation(page: TiffPage) -> int:
    return int(page.tags.valueof("Orientation", 1))


def _stored(page: TiffPage) -> Pixels:
    samples: NDArray = page.asarray(maxworkers=1)
    if page.axes.startswith("S"):
        samples = np.moveaxis(samples, 0, -1)
    bits = int(np.max(page.bitspersample))

    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        palette = page.colormap.T
        # Some writers store 8-bit colours unscaled.
        colours = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
        return unsigned((palette if bits > 8 else colours)[without_alpha(samples).astype(np.uint16)])
    if page.photometric == PHOTOMETRIC.SEPARATED:
        light = inverted(unsigned(samples), bits)
        return unsigned((light[..., :3] * (light[..., 3:4] / (2**bits - 1))).round().astype(light.dtype))
    if page.photometric not in PLAIN and page.compression not in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
        raise InputError(f"TIFF colour space {int(page.photometric)} is not supported; save as grey or RGB.")

    pixels = unsigned(without_alpha(samples), bits)
    # tifffile reports a missing tag as WhiteIsZero, but writers that omit it mean the opposite.
    white_is_zero = page.tags.valueof("PhotometricInterpretation") == PHOTOMETRIC.MINISWHITE
    return inverted(pixels, bits) if white_is_zero else pixels
