"""Stored files, on this machine's disk or in S3. Other code uses Django's `default_storage` and these."""

import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from enum import Enum, auto
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any, BinaryIO, NamedTuple, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from annotation.files import cache
from labeling.disk import whole_file
from labeling.errors import InputError

# Only the account that runs Platemark may read what it stores.
PRIVATE = 0o600


class Damage(Enum):
    MISSING = auto()
    CHANGED = auto()


class StoredFile(NamedTuple):
    name: str
    size: int
    modified_at: datetime


class DurableFileSystemStorage(FileSystemStorage):
    """Saves as S3 does: a file appears whole or not at all, and replaces any of the same name."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        content.seek(0)
        write_whole(content, Path(self.path(name)))
        return name


def put(name: str, source: Path | IO[bytes]) -> str:
    """Store a file under a name of our own making, never a user's."""
    if isinstance(source, Path):
        with source.open("rb") as stream:
            return put(name, stream)
    return default_storage.save(name, File(source))


def open_stored(name: str) -> BinaryIO:
    try:
        return cast(BinaryIO, default_storage.open(name))
    except FileNotFoundError:
        raise InputError("file_missing", "The file {name} is missing from storage.", name=name) from None


def local_path(name: str) -> Path:
    """A stored file on this machine's disk. Files from S3 are cached, so they must never change."""
    if isinstance(default_storage, FileSystemStorage):
        return Path(default_storage.path(name))
    cached = cache.folder() / name
    try:
        # Its age in the cache counts from its last use.
        os.utime(cached)
    except FileNotFoundError:
        _download(name, cached)
    return cached


def stored_files() -> Iterator[StoredFile]:
    """All that the store lists. Only rows say for certain what must be there."""
    if isinstance(default_storage, FileSystemStorage):
        root = Path(default_storage.path(""))
        for path, status in cache.files_under(root):
            modified_at = datetime.fromtimestamp(status.st_mtime, UTC)
            yield StoredFile(path.relative_to(root).as_posix(), status.st_size, modified_at)
    else:
        for entry in cast(Any, default_storage).bucket.objects.all():
            yield StoredFile(entry.key, entry.size, entry.last_modified)


def close_connections() -> None:
    if not isinstance(default_storage, FileSystemStorage):
        cast(Any, default_storage).bucket.meta.client.close()


def listing(folder: str) -> tuple[list[str], list[str]]:
    """The folders and the files in a folder. As in S3, one that nothing was stored in is empty."""
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def sha256_of(stream: IO[bytes]) -> str:
    stream.seek(0)
    return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]


def hash_in(name: str) -> str | None:
    """Images and models are named after their SHA-256."""
    stem = PurePosixPath(name).stem
    return stem if re.fullmatch("[0-9a-f]{64}", stem) else None


def damage_to(name: str) -> Damage | None:
    try:
        with default_storage.open(name) as file:
            return None if hash_in(name) in (None, sha256_of(file)) else Damage.CHANGED
    except FileNotFoundError:
        return Damage.MISSING


def write_whole(source: IO[bytes] | File, path: Path) -> None:
    with whole_file(path, PRIVATE) as file:
        shutil.copyfileobj(source, file)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder. If this process is killed, the next caller on this machine removes it."""
    remove_abandoned_scratch()
    with TemporaryDirectory(dir=settings.SCRATCH) as root, Path(root, "owner").open("wb", 0) as owner:
        fcntl.flock(owner, fcntl.LOCK_EX)
        owner.write(str(os.getpid()).encode())
        Path(root, "files").mkdir()
        yield Path(root, "files")


def remove_abandoned_scratch() -> None:
    for path in settings.SCRATCH.glob("*/owner"):
        with suppress(BlockingIOError, FileNotFoundError), path.open("r+b") as owner:
            # An owner signs once it has the lock, which ends with its process.
            if owner.read():
                fcntl.flock(owner, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(path.parent, ignore_errors=True)


def _download(name: str, cached: Path) -> None:
    with default_storage.open(name) as stream:
        # A damaged copy would outlast the mending of the stored file.
        if hash_in(name) not in (None, sha256_of(stream)):
            raise InputError(
                "file_damaged",
                "The file {name} is damaged in storage. Add the original again to mend it.",
                name=name,
            )
        stream.seek(0)
        write_whole(stream, cached)
    cache.prune_daily()
