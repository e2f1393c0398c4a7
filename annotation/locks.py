import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def file_lock(path: Path) -> Iterator[None]:
    """One thread of one process at a time. The kernel frees it when its holder is killed."""
    with path.open("ab", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            # Closing is not enough if the process has forked meanwhile.
            fcntl.flock(file, fcntl.LOCK_UN)
