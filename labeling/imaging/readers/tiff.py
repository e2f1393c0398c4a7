"""TIFF and BigTIFF."""

import os
from io import BufferedReader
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
MANY_PAGES, REMEMBERED_FILES = 10, 64

# Each image's place among the file's pages, and its upright size.
Layout = list[tuple[int, tuple[int, int]]]
_layouts: dict[tuple[int, ...], Layout] = {}


class TiffReader:
    is_portable = False

    def __init__(self, file: BinaryIO) -> None:
        self.tiff = TiffFile(file, name="image.tif")
        self.layout = _layout_of(self.tiff, file)

    def sizes(self) -> list[tuple[int, int]]:
        return [size for _, size in self.layout]

    def read(self, page: int) -> Pixels:
        chosen = self.tiff.pages[self.layout[page][0]].aspage()
        self._check(chosen)
        return upright(_stored(chosen), _orientation(chosen))

    def _check(self, page: TiffPage) -> None:
        if page.imagedepth > 1 or page.samplesperpixel > MAX_CHANNELS:
            raise InputError(
                "tiff_volume", "The TIFF is a volume or has too many channels; save one image a page."
            )
        if page.tilewidth * page.tilelength > MAX_PIXELS:
            raise InputError(
                "tiles_too_large", "The TIFF's tiles are larger than the limit for a whole image."
            )
        ends = (offset + count for offset, count in zip(page.dataoffsets, page.databytecounts, strict=False))
        if max(ends) > self.tiff.filehandle.size or not any(page.databytecounts):
            raise InputError("damaged_image", "The TIFF is incomplete: it ends before its pixels do.")


def _layout_of(tiff: TiffFile, file: BinaryIO) -> Layout:
    """Remembered for files on disk, since a pass over a file's pages opens it once for each."""
    if not isinstance(file, BufferedReader):
        return _read_layout(tiff)
    status = os.fstat(file.fileno())
    key = status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns
    if (layout := _layouts.get(key)) is None:
        layout = _read_layout(tiff)
        if len(_layouts) >= REMEMBERED_FILES:
            _layouts.clear()
        if len(layout) >= MANY_PAGES:
            _layouts[key] = layout
    return layout


def _read_layout(tiff: TiffFile) -> Layout:
    pages = [page.aspage() for page in islice(tiff.pages, MAX_PAGES + 1)]
    check_page_count(len(pages))
    # Thumbnails, pyramid levels and masks are not images of their own.
    images = [(at, page) for at, page in enumerate(pages) if not (page.is_reduced or page.is_mask)]
    return [
        (at, upright_size(page.imagewidth, page.imagelength, _orientation(page)))
        for at, page in images or [(0, pages[0])]
    ]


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
        raise InputError(
            "unknown_colour_space",
            "TIFF colour space {number} is not supported; save as grey or RGB.",
            number=int(page.photometric),
        )

    pixels = unsigned(without_alpha(samples), bits)
    # tifffile reports a missing tag as WhiteIsZero, but writers that omit it mean the opposite.
    white_is_zero = page.tags.valueof("PhotometricInterpretation") == PHOTOMETRIC.MINISWHITE
    return inverted(pixels, bits) if white_is_zero else pixels
