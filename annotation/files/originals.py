"""The images as they were taken in."""

from contextlib import suppress
from pathlib import Path

from annotation.files import large_images, storage
from labeling.errors import InputError
from labeling.imaging.pixels import Pixels
from labeling.messages import Message

MISSING = Message("file_missing", "Its file is missing from storage.")


def original_path(file: str) -> Path:
    with suppress(FileNotFoundError):
        if (path := storage.local_path(file)).exists():
            return path
    raise InputError(MISSING)


def read_original(file: str, page: int) -> Pixels:
    try:
        return large_images.read(original_path(file), page)
    except FileNotFoundError:  # purged a moment ago
        raise InputError(MISSING) from None
