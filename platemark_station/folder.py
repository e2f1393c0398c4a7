"""Inspecting each image that appears in a folder."""

import json
import logging
import os
import threading
import time
import uuid
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec

from labeling.disk import whole_file
from labeling.errors import InputError
from labeling.imaging.names import clean_name, decode_name
from labeling.imaging.sources import Entry, files_in, images_among, open_file, pages_of
from platemark_station.station import Busy, Context, NoModel, Station
from platemark_station.store import Row

logger = logging.getLogger(__name__)

# A file is read once it has not changed for the first time, and called damaged only after the second.
QUIET_SECONDS, PATIENCE_SECONDS = 0.3, 10.0
LEAST_PAUSE_SECONDS = 0.1
# However many files there are, looking at them takes no more than this share of a core.
SCANNING_SHARE = 0.1
MOST_PROBLEMS = 5


class Version(NamedTuple):
    """A file that is written again under the same name is a new image."""

    path: Path
    size: int
    modified_ns: int


class WatchedFolder:
    """A result file is written last, and its id follows from the image's version.

    So an image that a crash interrupts is inspected again, and the server still stores one result for it.
    """

    def __init__(self, station: Station, folder: Path, results: Path | None = None) -> None:
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder} to watch.")
        self._station, self._folder = station, folder.resolve()
        self.results = (results or self._folder.parent / f"{self._folder.name}-results").resolve()
        if self.results.is_relative_to(self._folder):
            raise InputError("The results must go outside the watched folder. See --results.")
        self.results.mkdir(parents=True, exist_ok=True)
        self._first_seen: dict[Version, float] = {}
        self._done: set[Version] = set()
        self._failures: dict[Version, str] = {}

    @property
    def problems(self) -> list[str]:
        """Why images are not getting results."""
        gone = [] if self._folder.is_dir() else [f"The folder {self._folder} cannot be reached."]
        return gone + sorted(set(self._failures.copy().values()))[:MOST_PROBLEMS]

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            began = time.monotonic()
            versions = self.look()
            pause = (time.monotonic() - began) / SCANNING_SHARE
            self.inspect_new(versions, stop)
            stop.wait(max(pause, LEAST_PAUSE_SECONDS))

    def look(self) -> list[Version]:
        """The files that have been quiet and are not done, oldest first."""
        now, present = time.monotonic(), set()
        for path in files_in(self._folder):
            with suppress(OSError):
                status = path.stat()
                present.add(Version(path, status.st_size, status.st_mtime_ns))
        self._done &= present
        self._failures = {version: text for version, text in self._failures.items() if version in present}
        for version in present - self._done - self._first_seen.keys():
            self._meet(version)
        self._first_seen = {version: self._first_seen.get(version, now) for version in present - self._done}
        quiet = (version for version, seen in self._first_seen.items() if now - seen >= QUIET_SECONDS)
        return sorted(quiet, key=lambda version: (version.modified_ns, version.path))

    def inspect_new(self, versions: list[Version], stop: threading.Event) -> None:
        for version in versions:
            if stop.is_set():
                return
            try:
                if self._inspect(version):
                    self._done.add(version)
                self._failures.pop(version, None)
            except (Busy, NoModel):
                return
            except Exception as error:
                # Such as a full disk. The file is tried again, and the others do not wait for it.
                if version not in self._failures:
                    logger.exception("%s has no result yet.", version.path)
                self._failures[version] = f"{version.path} has no result yet: {error}"

    def _meet(self, version: Version) -> None:
        """The results of an earlier image of this name go at once, or they might be taken for its own."""
        if self._has_result(version):
            self._done.add(version)
            return
        with suppress(OSError):
            for page in count():
                self._result_path(version, page).unlink()

    def _inspect(self, version: Version) -> bool:
        """Whether the file is dealt with."""
        relative = version.path.relative_to(self._folder)
        entry = Entry(clean_name(decode_name(os.fsencode(relative))), partial(open_file, version.path))
        if not images_among([entry]):
            return True
        pages = list(pages_of([entry]))
        rows = [self._station.measure(page, Context(id=self._id(version, page.index))) for page in pages]
        is_early = time.monotonic() - self._first_seen[version] < PATIENCE_SECONDS
        if _has_changed(version) or (is_early and any("error" in row for row in rows)):
            return False
        for page, row in reversed(list(zip(pages, rows, strict=True))):
            self._station.record(row, entry)
            self._write(self._result_path(version, page.index), row)
        return True

    def _id(self, version: Version, page: int) -> uuid.UUID:
        identity = (os.fsencode(version.path), version.size, version.modified_ns, page)
        return uuid.uuid5(self._station.identity, repr(identity))

    def _result_path(self, version: Version, page: int) -> Path:
        path = self.results / version.path.relative_to(self._folder)
        return path.with_name(f"{path.name}.page{page + 1}.json" if page else f"{path.name}.json")

    def _has_result(self, version: Version) -> bool:
        with suppress(OSError, msgspec.DecodeError):
            row = msgspec.json.decode(self._result_path(version, 0).read_bytes(), type=dict)
            return row.get("id") == str(self._id(version, 0))
        return False

    def _write(self, path: Path, row: Row) -> None:
        with whole_file(path) as file:
            file.write(json.dumps(row).encode() + b"\n")


def _has_changed(version: Version) -> bool:
    status = version.path.stat()
    return (status.st_size, status.st_mtime_ns) != (version.size, version.modified_ns)
