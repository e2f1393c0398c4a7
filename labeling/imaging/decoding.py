"""The one decoder: the viewer, screening, training and export all see these pixels."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import numpy as np

from labeling.errors import InputError
from labeling.imaging.budget import room_for
from labeling.imaging.limits import check_file_size, check_image_size
from labeling.imaging.pixels import Pixels
from labeling.imaging.readers.base import Reader

SUFFIXES = {
    "png": (".png",),
    "jpeg": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "bmp": (".bmp", ".dib"),
    "tiff": (".tif", ".tiff"),
    "dicom": (".dcm", ".dicom", ".diconde"),
    "netpbm": (".pgm", ".ppm", ".pbm", ".pnm"),
    "webp": (".webp",),
    "jpeg2000": (".jp2", ".j2k", ".j2c", ".jpx", ".jpf", ".jph", ".jhc"),
}
SIGNATURES = {
    # Without the preamble, a file starts with its first group's number.
    "dicom": rb".{128}DICM|\x02\0\0\0UL|\x08\0[\0\x05\x08\x16]\0",
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "bmp": rb"BM",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "netpbm": rb"P[1-6]\s+(#|\d+\s+\d)",
    "webp": rb"RIFF....WEBP",
    "jpeg2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
}


def has_image_suffix(name: str) -> bool:
    return any(PurePosixPath(name).suffix.lower() in suffixes for suffixes in SUFFIXES.values())


def image_format(file: BinaryIO) -> str | None:
    """A key of SUFFIXES, judged by content; None for anything else."""
    file.seek(0)
    start = file.read(132)
    file.seek(0)
    return next((name for name, pattern in SIGNATURES.items() if re.match(pattern, start, re.DOTALL)), None)


def page_sizes(source: Path | BinaryIO) -> list[tuple[int, int]]:
    """Each page's upright (width, height), from headers alone."""
    with _reading(source) as reader:
        return reader.sizes()


def is_portable(source: Path | BinaryIO) -> bool:
    """Tools disagree about EXIF rotation, TIFF polarity, pages and DICOM, and few read more than 8 bits."""
    with _reading(source) as reader:
        return reader.is_portable


def read_image(source: Path | BinaryIO, page: int = 0) -> Pixels:
    with _reading(source) as reader:
        sizes = reader.sizes()
        if not 0 <= page < len(sizes):
            raise InputError("no_such_page", "The file has no page {page}.", page=page + 1)
        return _page(reader, page, sizes[page])


def read_pages(source: Path | BinaryIO) -> Iterator[Pixels]:
    with _reading(source) as reader:
        for page, size in enumerate(reader.sizes()):
            yield _page(reader, page, size)


def check_pages(source: Path | BinaryIO) -> None:
    """Raise if any page fails to decode."""
    deque(read_pages(source), maxlen=0)


def save_as_array(source: Path, page: int, out: Path) -> None:
    np.save(out, read_image(source, page))


def _page(reader: Reader, page: int, size: tuple[int, int]) -> Pixels:
    with room_for(size[0] * size[1]):
        pixels = reader.read(page)
        if pixels.shape[1::-1] != size:
            raise InputError(
                "wrong_pixel_count", "The image's pixels do not have the size that its header states."
            )
        if pixels.ndim == 3 and _is_grey(pixels[::16, ::16]) and _is_grey(pixels):
            pixels = pixels[..., 0]
        return pixels if pixels.flags.c_contiguous else pixels.copy()


def _is_grey(rgb: Pixels) -> bool:
    return np.array_equal(rgb[..., 0], rgb[..., 1]) and np.array_equal(rgb[..., 0], rgb[..., 2])


@contextmanager
def _reading(source: Path | BinaryIO) -> Iterator[Reader]:
    if isinstance(source, Path):
        with source.open("rb") as file, _reading(file) as reader:
            yield reader
        return

    source.seek(0, os.SEEK_END)
    size = source.tell()
    check_file_size(size)
    if size == 0:
        raise InputError("empty_file", "The file is empty.")
    name = image_format(source)
    if name is None:
        raise InputError(
            "not_an_image", "The file is not a PNG, JPEG, BMP, TIFF, DICOM, PGM, WebP or JPEG 2000 image."
        )
    try:
        reader = _reader_class(name)(source)
        for width, height in set(reader.sizes()):
            check_image_size(width, height)
        yield reader
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Codecs raise every type there is on damaged input.
        detail = str(error).strip().partition("\n")[0][:200].rstrip(".:") or type(error).__name__
        raise InputError(
            "damaged_image",
            "The {format} file is damaged or incomplete ({detail}).",
            format=name.upper(),
            detail=detail,
        ) from error


def _reader_class(name: str) -> type[Reader]:
    """Each family's libraries load on first use."""
    if name == "dicom":
        from labeling.imaging.readers.dicom import DicomReader

        return DicomReader
    if name == "tiff":
        from labeling.imaging.readers.tiff import TiffReader

        return TiffReader
    from labeling.imaging.readers.raster import READERS

    return READERS[name]
