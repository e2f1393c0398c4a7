"""The images as they were taken in."""

from annotation.files import storage
from labeling.errors import InputError
from labeling.imaging.decoding import read_image
from labeling.imaging.pixels import Pixels


def read_original(file: str, page: int) -> Pixels:
    try:
        return read_image(storage.local_path(file), page)
    except FileNotFoundError:
        raise InputError("file_missing", "Its file is missing from storage.") from None
