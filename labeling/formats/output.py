"""Where an export goes: a folder or a zip, which appears only when it is whole."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

import orjson

from labeling.disk import PARTIAL, whole_file
from labeling.errors import InputError
from labeling.formats.archive import ZipWriter

MANIFEST, MANIFEST_VERSION = "manifest.json", 1
CHUNK_BYTES = 2**20
# Compressed already, or too small to gain.
STORED_AS_IS = (".png", ".jpg", ".jpeg", ".npy")

# Takes a file's path, its content and its size.
Store = Callable[[str, Iterable[bytes], int], None]


@dataclass(frozen=True)
class Output:
    _store: Store
    _scratch: Path
    # Where the manifest's lines gather, if there is to be one.
    _listing: IO[bytes] | None = None
    _prefix: str = ""

    def below(self, folder: str) -> "Output":
        return replace(self, _prefix=f"{self._prefix}{folder}/") if folder else self

    def put(self, path: str, content: bytes | IO[bytes]) -> None:
        path = self._prefix + path
        size = len(content) if isinstance(content, bytes) else content.seek(0, os.SEEK_END)
        self._store(path, _chunks(content), size)
        if self._listing:
            digest = hashlib.sha256()
            for chunk in _chunks(content):
                digest.update(chunk)
            line = orjson.dumps({"path": path, "bytes": size, "sha256": digest.hexdigest()})
            self._listing.write((b",\n" if self._listing.tell() else b"\n") + line)

    def scratch(self) -> IO[bytes]:
        """A file on the export's own disk, since the system's temporary folder may be memory."""
        return TemporaryFile(dir=self._scratch, buffering=CHUNK_BYTES)

    @contextmanager
    def growing(self, path: str) -> Iterator[IO[bytes]]:
        """A file written bit by bit while others are put."""
        with self.scratch() as file:
            yield file
            self.put(path, file)


def check_target(target: Path) -> None:
    if target.exists() and not (target.is_dir() and not any(target.iterdir()) and not _is_zip(target)):
        raise InputError(
            "target_exists", "{target} exists already. Name a new place, or remove it first.", target=target
        )


@contextmanager
def output_to(target: Path, manifest: Mapping[str, object] | None = None) -> Iterator[Output]:
    """With `manifest`, those facts and every file's checksum are written last."""
    check_target(target)
    with (_zip_at if _is_zip(target) else _folder_at)(target) as plain:
        if manifest is None:
            yield plain
            return
        with plain.scratch() as listing:
            yield replace(plain, _listing=listing)
            with plain.growing(MANIFEST) as file:
                file.write(orjson.dumps({"version": MANIFEST_VERSION, **manifest})[:-1] + b',"files":[')
                append(file, listing)
                file.write(b"\n]}\n")


def append(file: IO[bytes], more: IO[bytes]) -> None:
    more.seek(0)
    shutil.copyfileobj(more, file)


def _is_zip(target: Path) -> bool:
    return target.suffix.lower() == ".zip"


def _chunks(content: bytes | IO[bytes]) -> Iterable[bytes]:
    if isinstance(content, bytes):
        return [content]
    content.seek(0)
    return iter(partial(content.read, CHUNK_BYTES), b"")


@contextmanager
def _zip_at(target: Path) -> Iterator[Output]:
    def store(name: str, chunks: Iterable[bytes], size: int) -> None:
        archive.add(name, chunks, size, compress=not name.lower().endswith(STORED_AS_IS))

    with whole_file(target) as file, TemporaryFile(dir=target.parent) as directory:
        archive = ZipWriter(file, directory)
        yield Output(store, target.parent)
        archive.finish()


@contextmanager
def _folder_at(target: Path) -> Iterator[Output]:
    def store(name: str, chunks: Iterable[bytes], size: int) -> None:
        path = draft / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.writelines(chunks)

    # An empty folder may be a mount or somebody's working directory, so it is filled and not replaced.
    home = target if target.exists() else target.parent
    home.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=PARTIAL, dir=home) as staging:
        draft = Path(staging) / "export"
        draft.mkdir()
        yield Output(store, Path(staging))
        if home == target:
            for child in list(draft.iterdir()):
                child.rename(target / child.name)
        else:
            draft.rename(target)
