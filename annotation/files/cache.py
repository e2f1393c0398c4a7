"""This machine's cache. Any of its files may be deleted at any time.

thumbnails/AB/HASH/KEY  small renditions, by the hash of their original
recent/HASH-KEY         large renditions
images/, models/        copies from S3, under their stored names
"""

import os
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from django.conf import settings

from labeling.disk import PARTIAL

DAY = 24 * 3600
# Longer than a training run, which holds the paths of its images from its start.
KEPT_SECONDS = 14 * DAY
# Large renditions are wanted while an image's round is open, so only the latest are kept.
RECENT_BYTES = 2**30
RECENT_FILES = 500


def folder() -> Path:
    return settings.HOME / "cache"


def rendition_path(sha256: str, key: str, is_small: bool) -> Path:
    return _thumbnails_of(sha256) / key if is_small else folder() / "recent" / f"{sha256}-{key}"


def forget(names: Collection[str]) -> None:
    """Remove all that was made from these stored files."""
    if not names:
        return
    hashes = {PurePosixPath(name).stem for name in names}
    for name in names:
        (folder() / name).unlink(missing_ok=True)
    for sha256 in hashes:
        shutil.rmtree(_thumbnails_of(sha256), ignore_errors=True)
    for path, _ in files_under(folder() / "recent"):
        if path.name.partition("-")[0] in hashes:
            path.unlink(missing_ok=True)
    # Version 0.1 kept renditions here, under names that do not tell their original.
    shutil.rmtree(folder() / "renditions", ignore_errors=True)


def trim_recent() -> None:
    files, total = sorted(files_under(folder() / "recent"), key=lambda file: -file[1].st_mtime), 0
    for number, (path, status) in enumerate(files):
        total += status.st_size
        if total > RECENT_BYTES or number >= RECENT_FILES:
            path.unlink(missing_ok=True)


def prune_daily() -> None:
    """Remove what is old, and what killed processes left on this machine. Nearly every call does nothing.

    Whatever adds to the cache calls this, because timed chores run on only one of the machines.
    """
    stamp, now = folder() / "pruned", time.time()
    if stamp.exists() and now - stamp.stat().st_mtime < DAY:
        return
    folder().mkdir(exist_ok=True)
    stamp.touch()
    for path, status in files_under(folder()):
        if now - status.st_mtime > (DAY if path.name.startswith(PARTIAL) else KEPT_SECONDS):
            path.unlink(missing_ok=True)
    for empty in folder().glob("thumbnails/*/*"):
        with suppress(OSError):
            empty.rmdir()
    # Django receives uploads into files that lie directly in the scratch folder.
    for path in settings.SCRATCH.iterdir():
        with suppress(FileNotFoundError):
            if path.is_file() and now - path.stat().st_mtime > DAY:
                path.unlink()


def files_under(root: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Without those that vanish meanwhile."""
    for parent, _, names in os.walk(root):
        for name in names:
            path = Path(parent, name)
            with suppress(FileNotFoundError):
                yield path, path.stat()


def _thumbnails_of(sha256: str) -> Path:
    return folder() / "thumbnails" / sha256[:2] / sha256
