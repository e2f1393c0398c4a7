"""The images and models that all the backups in one folder share, so that each is copied only once.

Every backup gives the copies that it needs one time of last change, its stamp. A copy that still has the last
stamp is not read again, and a script that deletes old files by their age spares what newer backups need.
"""

import fcntl
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

import orjson

from annotation.files import cache, storage
from annotation.files.backups import MANIFEST, SHARED_FOLDER
from labeling.errors import InputError


class SharedFolder:
    def __init__(self, backups: Path) -> None:
        self.backups, self.root = backups, backups / SHARED_FOLDER
        self._stamp_file = self.root / "stamp"
        self._last_stamp = self._stamp_file.stat().st_mtime if self._stamp_file.exists() else 0.0
        # Even, because some file systems keep times to two seconds.
        self._stamp = int(time.time()) // 2 * 2

    @classmethod
    @contextmanager
    def locked(cls, backups: Path) -> Iterator["SharedFolder"]:
        (backups / SHARED_FOLDER).mkdir(mode=0o700, exist_ok=True)
        with (backups / SHARED_FOLDER / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError("backup_running", "Another backup is writing to this folder.") from None
            yield cls(backups)

    def has_sound_copy(self, name: str) -> bool:
        try:
            if (self.root / name).stat().st_mtime == self._last_stamp:
                return True
            with (self.root / name).open("rb") as copy:
                return storage.sha256_of(copy) == storage.hash_in(name)
        except FileNotFoundError:
            return False

    def is_original_unchanged(self, name: str) -> bool:
        """By its size and age. A file that the store fails to list is merely read again."""
        original = self._originals.get(name)
        return bool(
            original
            and original.size == (self.root / name).stat().st_size
            and original.modified_at.timestamp() < self._last_stamp
        )

    def create(self, name: str) -> IO[bytes]:
        """A copy that is cut short or damaged never gets a stamp, so the next backup writes it again."""
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return (self.root / name).open("wb")

    def stamp(self, names: Iterable[str]) -> None:
        # All at once: syncing each of many small files would take far longer than writing it.
        os.sync()
        self._stamp_file.touch()
        for path in (*(self.root / name for name in names if storage.hash_in(name)), self._stamp_file):
            os.utime(path, (self._stamp, self._stamp))

    def remove_unneeded(self) -> None:
        """Copies that only deleted backups needed. If any backup cannot be read, all are kept."""
        with suppress(BadZipFile, KeyError, OSError, orjson.JSONDecodeError):
            needed = {name for backup in self.backups.glob("*.zip") for name in _files_of(backup)}
            for path, _ in cache.files_under(self.root):
                name = path.relative_to(self.root).as_posix()
                if storage.hash_in(name) and name not in needed:
                    path.unlink()

    @cached_property
    def _originals(self) -> dict[str, storage.StoredFile]:
        return {file.name: file for file in storage.stored_files()}


def _files_of(backup: Path) -> list[str]:
    with ZipFile(backup) as archive:
        return list(orjson.loads(archive.read(MANIFEST)).get("files", ()))
