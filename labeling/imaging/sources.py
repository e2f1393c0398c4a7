"""Files, folders and zips as one list of named entries."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from labeling.errors import InputError
from labeling.imaging import limits
from labeling.imaging.archives import Archives, Opener
from labeling.imaging.decoding import has_image_suffix, image_format, page_sizes, read_image
from labeling.imaging.names import clean_name, decode_name, is_archive, is_junk
from labeling.imaging.pixels import Pixels
from labeling.wording import counted

# A zip that is still listed could not be opened.
UNSUPPORTED = (".zip", ".rar", ".7z", ".tar", ".gz", ".gif", ".heic", ".avif", ".raw")


@dataclass(frozen=True)
class Entry:
    # A relative path with forward slashes. It is text to show and store, never a place to write.
    name: str
    # Gives a seekable file for the caller to close, or raises InputError with the cause.
    open: Opener

    def read(self) -> bytes:
        with self.open() as file:
            return file.read()

    def is_image(self) -> bool:
        """Named as an image, or one by content: DICOM files often have no extension."""
        if has_image_suffix(self.name):
            return True
        try:
            with self.open() as file:
                return image_format(file) is not None
        except InputError:
            return not PurePosixPath(self.name).suffix


@dataclass(frozen=True)
class Page:
    """One image of a file."""

    entry: Entry
    # From 0.
    index: int
    # Width times height, if the headers could be read.
    area: int = 0

    @classmethod
    def chosen(cls, entry: Entry, number: int | None) -> "Page":
        """`number` counts from 1. It is needed if there are several: one page's OK must not pass for all."""
        with entry.open() as file:
            pages = len(page_sizes(file))
        if (number is None and pages > 1) or (number is not None and not 1 <= number <= pages):
            raise InputError("choose_page", "Choose a page from 1 to {pages}.", pages=pages)
        return cls(entry, (number or 1) - 1)

    def pixels(self) -> Pixels:
        with self.entry.open() as file:
            return read_image(file, self.index)


def pages_of(entries: Iterable[Entry]) -> Iterator[Page]:
    """A file that cannot be read has one page, whose `pixels` raises the cause."""
    for entry in entries:
        sizes = [(0, 0)]
        with suppress(InputError), entry.open() as file:
            sizes = page_sizes(file)
        yield from (Page(entry, index, width * height) for index, (width, height) in enumerate(sizes))


@contextmanager
def walk(paths: Iterable[Path]) -> Iterator[list[Entry]]:
    """Every file but junk, in order of name. Entries can be opened until the block ends.

    Names are relative to a lone folder or zip, and otherwise to the folder that holds all the paths.
    An archive that cannot be read is listed as one entry that raises the cause when opened.
    """
    roots = list(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))  # noqa: PTH100
    if missing := [root for root in roots if not root.exists()]:
        raise InputError("no_such_path", "{path} does not exist.", path=missing[0])
    base = os.path.commonpath([root if root.is_dir() else root.parent for root in roots]) if roots else ""
    files = dict.fromkeys(file for root in roots for file in (files_in(root) if root.is_dir() else [root]))
    with closing(Archives()) as archives:
        entries = []
        for file in files:
            name = clean_name(decode_name(os.fsencode(file.relative_to(base))))
            entries += _expand(Entry(name, partial(open_file, file)), archives, named=[file] != roots)
        yield entries


@contextmanager
def unpack(*files: Entry) -> Iterator[list[Entry]]:
    """As `walk`, for files that are not on this disk, such as uploads."""
    with closing(Archives()) as archives:
        yield [
            entry
            for file in files
            if not is_junk(file.name)
            for entry in _expand(file, archives, named=len(files) > 1 or "/" in file.name)
        ]


@contextmanager
def images_at(paths: Sequence[Path], say: Callable[[str], None]) -> Iterator[list[Entry]]:
    """The images that a command was given, as files, folders and zips."""
    with walk(paths) as entries:
        images = images_among(entries, named={path.name for path in paths})
        if not images:
            raise InputError("no_images", "No images were found there.")
        if others := sorted({entry.name for entry in entries} - {entry.name for entry in images}):
            say(f"Passed over {counted(len(others), 'other file')}, such as {others[0]}.")
        yield images


def images_among(entries: Sequence[Entry], named: Container[str] = ()) -> list[Entry]:
    """Leave out notes and label files, unless `named`. What else was meant as images stays, to fail aloud."""
    return [
        entry
        for entry in entries
        if entry.name in named or entry.name.lower().endswith(UNSUPPORTED) or entry.is_image()
    ]


def files_in(folder: Path) -> Iterator[Path]:
    """The files below a folder. Links to folders are not followed, since they can loop."""
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not is_junk(name))
        yield from (Path(parent, name) for name in sorted(names) if not is_junk(name))
    # Listed, so that opening them reports the cause.
    yield from (Path(error.filename) for error in unreadable)


def open_file(path: Path) -> BinaryIO:
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError("not_a_file", "This is a device or a pipe, not a file.")
        limits.check_stored_size(path.stat().st_size, is_archive(path.name))
        return path.open("rb")
    except OSError as error:
        raise InputError(
            "unreadable_file", "The file cannot be read ({strerror}).", strerror=error.strerror
        ) from error


def _expand(entry: Entry, archives: Archives, named: bool) -> list[Entry]:
    if not is_archive(entry.name):
        return [entry]
    prefix = f"{entry.name}/" if named else ""
    return [Entry(*file) for file in archives.files(entry.name, entry.open, prefix)]
