"""Writing a file so that a crash or a full disk never leaves half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import IO

# How the name of unfinished work begins. Only a killed process leaves one behind.
PARTIAL = ".partial-"


@contextmanager
def whole_file(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """What is written replaces `path` once it is all on disk. The umask narrows `mode`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(PARTIAL + token_hex(8))
    try:
        partial.touch(mode)
        with partial.open("wb") as file:
            yield file
        # Opened again, because whoever wrote it may have closed it.
        _sync(partial, os.O_RDWR)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    # Windows cannot open a folder.
    if os.name == "posix":
        _sync(path.parent, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
