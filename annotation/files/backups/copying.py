"""Copying stored files into a backup, and checking each against its hash on the way."""

import hashlib
from collections.abc import Iterable
from typing import IO
from zipfile import ZipFile, ZipInfo

from django.core.files.storage import default_storage

from annotation.files import storage
from annotation.files.backups.shared_folder import SharedFolder
from annotation.files.storage import Damage

CHUNK_BYTES = 2**20


class Copier:
    """Into the zip; or, for files that are named by their hash, into the folder that backups share."""

    def __init__(self, archive: ZipFile, shared: SharedFolder | None) -> None:
        self.archive, self.shared = archive, shared
        # What is wrong with each file in storage, and the files of which the backup has a sound copy.
        self.damage: dict[str, Damage | None] = {}
        self.held: set[str] = set()

    def copy(self, names: Iterable[str]) -> bool:
        """Each file is copied once. False if one is missing that was not known to be."""
        as_expected = True
        for name in names:
            is_new = name not in self.damage
            if is_new or self.damage[name] is Damage.MISSING:
                self.damage[name] = self._copy(name)
                as_expected &= not (is_new and self.damage[name] is Damage.MISSING)
        return as_expected

    def _copy(self, name: str) -> Damage | None:
        if self.shared and storage.hash_in(name):
            damage = self._copy_to_folder(name, self.shared)
        else:
            damage = self._copy_to_zip(name)
        if not damage:
            self.held.add(name)
        return damage

    def _copy_to_zip(self, name: str) -> Damage | None:
        try:
            with (
                default_storage.open(name) as file,
                self.archive.open(ZipInfo(f"files/{name}"), "w", force_zip64=True) as member,
            ):
                return _pour(name, file, member)
        except FileNotFoundError:
            return Damage.MISSING

    def _copy_to_folder(self, name: str, shared: SharedFolder) -> Damage | None:
        if shared.has_sound_copy(name):
            # Even if the stored file has been damaged since.
            self.held.add(name)
            return None if shared.is_original_unchanged(name) else storage.damage_to(name)
        try:
            with default_storage.open(name) as file, shared.create(name) as copy:
                return _pour(name, file, copy)
        except FileNotFoundError:
            return Damage.MISSING


def _pour(name: str, file: IO[bytes], copy: IO[bytes]) -> Damage | None:
    digest = hashlib.sha256()
    while chunk := file.read(CHUNK_BYTES):
        digest.update(chunk)
        copy.write(chunk)
    return None if storage.hash_in(name) in (None, digest.hexdigest()) else Damage.CHANGED
