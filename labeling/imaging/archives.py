"""Reading zips, and the zips inside them. Nothing is ever extracted under its own name."""

import errno
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from lzma import LZMAError
from tempfile import SpooledTemporaryFile
from threading import RLock
from typing import BinaryIO, NoReturn, cast
from zipfile import BadZipFile, ZipFile, ZipInfo

from labeling.errors import InputError
from labeling.imaging import limits
from labeling.imaging.names import clean_name, decode_name, is_archive, is_junk

Opener = Callable[[], BinaryIO]

IN_MEMORY_BYTES = 64 * 2**20
# A folder may hold more zips than a process may have files open.
KEPT_OPEN = 8
ENCRYPTED, UTF8_NAME = 0x1, 0x800


@dataclass
class Contents:
    """What one archive has been found to hold, the archives inside it included."""

    files: int = 0
    size: int = 0

    def add(self, members: list[ZipInfo]) -> None:
        self.files += len(members)
        self.size += sum(member.file_size for member in members)
        if self.files > limits.MAX_ARCHIVE_FILES:
            raise InputError(
                "too_many_files",
                "The archive holds more than the limit of {most:,} files.",
                most=limits.MAX_ARCHIVE_FILES,
            )
        if self.size > limits.MAX_ARCHIVE_BYTES:
            raise InputError(
                "archive_too_large",
                "The archive unpacks to more than the limit of {most:g} GB.",
                most=limits.MAX_ARCHIVE_BYTES / 1e9,
            )


class Archives:
    """Opens each archive when it is needed. Members may be opened from several threads."""

    def __init__(self) -> None:
        self._open: dict[Opener, tuple[ZipFile, BinaryIO]] = {}
        self._lock = RLock()

    def files(self, name: str, opener: Opener, prefix: str) -> list[tuple[str, Opener]]:
        """Each file in it but junk. An unusable archive is one file, whose opener raises the cause."""
        try:
            return list(self._files(name, opener, prefix, Contents(), depth=0))
        except InputError as error:
            return [(name, partial(_refuse, str(error)))]

    def close(self) -> None:
        while self._open:
            self._close_oldest()

    def _files(
        self, name: str, opener: Opener, prefix: str, contents: Contents, depth: int
    ) -> Iterator[tuple[str, Opener]]:
        try:
            if depth >= limits.MAX_NESTING:
                raise InputError(
                    "nested_archive", "The archive lies inside too many others; unpack it first."
                )
            members = self._archive(opener).infolist()
        except InputError as error:
            yield name, partial(_refuse, str(error))
            return
        contents.add(members)
        for stored, info in sorted(
            ((_member_name(info), info) for info in members), key=lambda pair: pair[0]
        ):
            if stored.endswith(("/", "\\")) or is_junk(clean_name(stored)):
                continue
            path, open_inner = clean_name(prefix + clean_name(stored)), partial(self._member, opener, info)
            if is_archive(path):
                yield from self._files(path, open_inner, f"{path}/", contents, depth + 1)
            else:
                yield path, open_inner

    def _member(self, opener: Opener, info: ZipInfo) -> BinaryIO:
        with self._lock:
            return open_member(self._archive(opener), info, is_archive(info.filename))

    def _archive(self, opener: Opener) -> ZipFile:
        if opener not in self._open:
            file = opener()
            try:
                self._open[opener] = ZipFile(file), file
            except (BadZipFile, OSError, ValueError, NotImplementedError):
                file.close()
                raise InputError("damaged_archive", "The archive is damaged or incomplete.") from None
            if len(self._open) > KEPT_OPEN:
                self._close_oldest()
        return self._open[opener][0]

    def _close_oldest(self) -> None:
        for part in self._open.pop(next(iter(self._open))):
            part.close()


def open_member(archive: ZipFile, info: ZipInfo, is_archive: bool) -> BinaryIO:
    """A copy, because seeking backwards in a compressed member starts it again."""
    limits.check_stored_size(info.file_size, is_archive)
    if info.flag_bits & ENCRYPTED:
        raise InputError("encrypted_archive", "The archive is protected by a password; unpack it first.")
    copy = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
    try:
        with archive.open(info) as member:
            shutil.copyfileobj(member, copy)
    except NotImplementedError:
        raise InputError(
            "unknown_compression", "The archive's compression method is not supported; unpack it first."
        ) from None
    except (BadZipFile, EOFError, OSError, ValueError, zlib.error, LZMAError) as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise
        raise InputError(
            "damaged_member", "The file is damaged inside the archive ({error}).", error=error
        ) from error
    copy.seek(0)
    return cast(BinaryIO, copy)


def _member_name(info: ZipInfo) -> str:
    # zipfile reads every name without the UTF-8 flag as code page 437.
    with suppress(UnicodeEncodeError):
        if not info.flag_bits & UTF8_NAME and info.filename == info.orig_filename:
            return decode_name(info.filename.encode("cp437"))
    return info.filename


def _refuse(message: str) -> NoReturn:
    raise InputError(message)
