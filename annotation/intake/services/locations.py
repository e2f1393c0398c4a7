"""The places that a project can watch: a folder on the workers, or an S3 prefix."""

import os
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO, Protocol

from django.conf import settings

from labeling.errors import InputError, Refusal
from labeling.imaging import limits
from labeling.imaging.names import clean_name, decode_name, is_archive, is_junk
from labeling.imaging.sources import Entry, open_file

S3 = "s3://"
# The places in Platemark's own bucket that hold images.
OWN_FOLDERS = ("", "images", "uploads", "imports", "exports", "station")


class Unreachable(Refusal):
    """The place failed, not the file, so the file is tried again."""


class Location(Protocol):
    # The same for every way of writing the place.
    address: str

    def listing(self, skipped: Container[str] = (), since: str = "") -> Iterator[tuple[Entry, str]]:
        """Each file, and a stamp that changes whenever the file does.

        Those that are `skipped`, or whose names sort before `since`, may be left out.
        """


def location_at(text: str) -> Location:
    return Prefix(text) if text.startswith(S3) else Folder(text)


class Folder:
    def __init__(self, text: str) -> None:
        if not Path(text).is_absolute():
            raise InputError(
                "relative_location", "Give a folder's full path, such as /mnt/line1, or s3://bucket/prefix."
            )
        self.path = Path(os.path.realpath(text))
        self.address = str(self.path)
        home = settings.HOME.resolve()
        if self.path.is_relative_to(home) or home.is_relative_to(self.path):
            raise InputError(
                "own_folder", "That folder overlaps Platemark's own, which holds every project's images."
            )

    def listing(self, skipped: Container[str] = (), since: str = "") -> Iterator[tuple[Entry, str]]:
        if not self.path.is_dir():
            raise Unreachable(
                "not_a_folder", "{path} is not a folder on the machine that runs the jobs.", path=self.path
            )
        if not os.access(self.path, os.R_OK | os.X_OK):
            raise Unreachable("unreadable_folder", "Platemark's account may not read {path}.", path=self.path)
        for relative, file in _files_below(self.path, skipped):
            with suppress(FileNotFoundError):
                status = file.stat(follow_symlinks=False)
                name = clean_name(relative if relative.isascii() else decode_name(os.fsencode(relative)))
                yield (
                    Entry(name, partial(open_file, Path(file.path))),
                    f"{status.st_size} {status.st_ctime_ns}",
                )


def _files_below(root: Path, skipped: Container[str]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each with its path from `root`. A folder that cannot be read is listed, so that opening it says why."""
    folders: list[tuple[str, os.DirEntry[str] | None]] = [("", None)]
    while folders:
        prefix, folder = folders.pop()
        try:
            with os.scandir(folder.path if folder else root) as listing:
                children = [child for child in listing if prefix + child.name not in skipped]
        except OSError:
            if folder is None:
                raise
            yield prefix.rstrip("/"), folder
            continue
        for child in sorted(children, key=lambda child: child.name):
            # Whoever writes to the folder must not be able to point at other files of this machine.
            if is_junk(child.name) or child.is_symlink():
                continue
            if child.is_dir():
                folders.append((f"{prefix}{child.name}/", child))
            else:
                yield prefix + child.name, child


class Prefix:
    def __init__(self, text: str) -> None:
        self.bucket, _, prefix = text.removeprefix(S3).partition("/")
        self.prefix = f"{prefix.rstrip('/')}/" if prefix else ""
        self.address = f"{S3}{self.bucket}/{self.prefix}"
        if not self.bucket:
            raise InputError("no_bucket", "Name the bucket, as in s3://bucket/prefix.")
        own_bucket = settings.STORAGES["default"]["OPTIONS"].get("bucket_name")
        if self.bucket == own_bucket and self.prefix.partition("/")[0] in OWN_FOLDERS:
            raise InputError(
                "own_prefix", "That prefix overlaps Platemark's own, which holds every project's images."
            )

    def listing(self, skipped: Container[str] = (), since: str = "") -> Iterator[tuple[Entry, str]]:
        start = {"StartAfter": self.prefix + since[:-1]} if since else {}
        with _s3_failures():
            paginator = _s3_client().get_paginator("list_objects_v2")
            pages = paginator.paginate(Bucket=self.bucket, Prefix=self.prefix, **start)
            for item in (item for page in pages for item in page.get("Contents", ())):
                name = clean_name(item["Key"].removeprefix(self.prefix))
                if not item["Key"].endswith("/") and not is_junk(name):
                    yield Entry(name, partial(self._open, item["Key"], item["Size"])), item["ETag"]

    def _open(self, key: str, size: int) -> BinaryIO:
        limits.check_stored_size(size, is_archive(key))
        copy = TemporaryFile(dir=settings.SCRATCH)  # noqa: SIM115
        with _s3_failures():
            _s3_client().download_fileobj(self.bucket, key, copy)
        copy.seek(0)
        return copy


@cache
def _s3_client() -> Any:
    import boto3  # slow to import, and most sites never need it
    from botocore.config import Config

    config = Config(**settings.S3_TIME_LIMITS)
    return boto3.Session().client("s3", endpoint_url=settings.S3_ENDPOINT, config=config)


@contextmanager
def _s3_failures() -> Iterator[None]:
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise Unreachable("s3_failed", "S3 failed: {error}", error=error) from error
