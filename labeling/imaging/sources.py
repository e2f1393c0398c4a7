"""Files, folders and zips as one list of named entries. Nothing is ever extracted under its own name."""

import os
import shutil
import zlib
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, NoReturn, cast
from zipfile import BadZipFile, ZipFile, ZipInfo

from labeling.errors import InputError
from labeling.imaging import limits
from labeling.imaging.decoding import has_image_suffix, image_format
from labeling.imaging.names import clean_name, decode_name, is_junk

IN_MEMORY_BYTES = 64 * 2**20
# A zip that is still listed could not be opened.
UNSUPPORTED = (
    ".zip",
    ".rar",
    ".7z",
    ".tar",
    ".gz",
    ".gif",
    ".webp",
    ".heic",
    ".avif",
    ".jp2",
    ".pgm",
    ".raw",
)
ENCRYPTED, UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True)
class Entry:
    # A relative path with forward slashes. It is text to show and store, never a place to write.
    name: str
    # Gives a seekable file for the caller to close, or raises InputError with the cause.
    open: Callable[[], BinaryIO]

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


@contextmanager
def walk(paths: Iterable[Path]) -> Iterator[list[Entry]]:
    """Every file but junk, in order of name. Entries can be opened until the block ends.

    Names are relative to a lone folder or zip, and otherwise to the folder that holds all the paths.
    An archive that cannot be read is listed as one entry that raises the cause when opened.
    """
    roots = list(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))  # noqa: PTH100
    if missing := [root for root in roots if not root.exists()]:
        raise InputError(f"{missing[0]} does not exist.")
    base = os.path.commonpath([root if root.is_dir() else root.parent for root in roots]) if roots else ""
    files = dict.fromkeys(file for root in roots for file in (files_in(root) if root.is_dir() else [root]))
    with ExitStack() as stack:
        entries = []
        for file in files:
            name = clean_name(decode_name(os.fsencode(file.relative_to(base))))
            entries += _expand(Entry(name, partial(open_file, file)), stack, named=[file] != roots)
        yield entries


@contextmanager
def unpack(*files: Entry) -> Iterator[list[Entry]]:
    """As `walk`, for files that are not on this disk, such as uploads."""
    with ExitStack() as stack:
        yield [
            entry
            for file in files
            if not is_junk(file.name)
            for entry in _expand(file, stack, named=len(files) > 1 or "/" in file.name)
        ]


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


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def _expand(entry: Entry, stack: ExitStack, named: bool, depth: int = 0) -> list[Entry]:
    if not is_archive(entry.name):
        return [entry]
    try:
        if depth >= limits.MAX_NESTING:
            raise InputError("The archive lies inside too many others; unpack it first.")
        archive = _open_archive(stack.enter_context(entry.open()))
    except InputError as error:
        return [Entry(entry.name, partial(_refuse, str(error)))]

    prefix = f"{entry.name}/" if named else ""
    members = [(_member_name(info), info) for info in archive.infolist()]
    return [
        found
        for name, info in sorted(members, key=lambda member: member[0])
        if not name.endswith(("/", "\\")) and not is_junk(clean_name(name))
        for found in _expand(
            Entry(clean_name(prefix + name), partial(open_member, archive, info, name)),
            stack,
            True,
            depth + 1,
        )
    ]


def _open_archive(file: BinaryIO) -> ZipFile:
    try:
        archive = ZipFile(file)
    except (BadZipFile, OSError, ValueError, NotImplementedError):
        raise InputError("The archive is damaged or incomplete.") from None
    members = archive.infolist()
    if len(members) > limits.MAX_ARCHIVE_FILES:
        raise InputError(
            f"The archive holds {len(members):,} files; the limit is {limits.MAX_ARCHIVE_FILES:,}."
        )
    if (size := sum(member.file_size for member in members)) > limits.MAX_ARCHIVE_BYTES:
        limit = limits.MAX_ARCHIVE_BYTES / 1e9
        raise InputError(f"The archive unpacks to {size / 1e9:.1f} GB; the limit is {limit:g} GB.")
    return archive


def _member_name(info: ZipInfo) -> str:
    # zipfile reads every name without the UTF-8 flag as code page 437.
    with suppress(UnicodeEncodeError):
        if not info.flag_bits & UTF8_NAME and info.filename == info.orig_filename:
            return decode_name(info.filename.encode("cp437"))
    return info.filename


def open_file(path: Path) -> BinaryIO:
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError("This is a device or a pipe, not a file.")
        limits.check_stored_size(path.stat().st_size, is_archive(path.name))
        return path.open("rb")
    except OSError as error:
        raise InputError(f"The file cannot be read ({error.strerror}).") from error


def open_member(archive: ZipFile, info: ZipInfo, name: str) -> BinaryIO:
    """A copy, because seeking backwards in a compressed member starts it again."""
    limits.check_stored_size(info.file_size, is_archive(name))
    if info.flag_bits & ENCRYPTED:
        raise InputError("The archive is protected by a password; unpack it first.")
    copy = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
    try:
        with archive.open(info) as member:
            shutil.copyfileobj(member, copy)
    except NotImplementedError:
        raise InputError("The archive's compression method is not supported; unpack it first.") from None
    except (BadZipFile, EOFError, OSError, ValueError, zlib.error) as error:
        raise InputError(f"The file is damaged inside the archive ({error}).") from error
    copy.seek(0)
    return cast(BinaryIO, copy)


def _refuse(message: str) -> NoReturn:
    raise InputError(message)
