"""Decoding a large image takes more memory than a web process or a worker can spare, so a child does it."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

import numpy as np

from annotation.errors import Unavailable
from annotation.files import storage
from annotation.runtime.warm_process import WarmProcess
from labeling.imaging.decoding import page_sizes, read_image, save_as_array
from labeling.imaging.pixels import Pixels

T = TypeVar("T")

# Above any detector's frame, so that those never wait for a process to start.
LARGE_PIXELS = 20_000_000

_decoder = WarmProcess("labeling.imaging.decoding:check_pages", idle_seconds=10, call_seconds=300)


def in_child(function: Callable[..., T], *arguments: Any) -> T:
    """One call at a time. The function is of a module that needs no Django, and its result is small."""
    try:
        return cast(T, _decoder.call(*arguments, function=f"{function.__module__}:{function.__name__}"))
    except TimeoutError:
        raise Unavailable("slow_image", "The image took too long to read.") from None


def on_file(function: Callable[..., T], file: BinaryIO, *arguments: Any) -> T:
    """`function(file, *arguments)`; in the child, and on a copy, if the file has a large page."""
    if not _has_large_page(file):
        return function(file, *arguments)
    with storage.scratch_folder() as folder:
        file.seek(0)
        with Path(folder, "image").open("wb") as copy:
            shutil.copyfileobj(file, copy)
        return in_child(function, Path(folder, "image"), *arguments)


def read(path: Path, page: int) -> Pixels:
    """A large image comes back through a file that is mapped, and so leaves no memory behind."""
    if not _has_large_page(path):
        return read_image(path, page)
    with storage.scratch_folder() as folder:
        in_child(save_as_array, path, page, folder / "pixels.npy")
        return cast(Pixels, np.asarray(np.load(folder / "pixels.npy", mmap_mode="c")))


def _has_large_page(source: Path | BinaryIO) -> bool:
    return any(width * height > LARGE_PIXELS for width, height in page_sizes(source))
