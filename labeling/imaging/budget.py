"""A limit on the pixels that the threads of one process work on at once."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from labeling.imaging.limits import MAX_PIXELS


class PixelBudget:
    """First come, first served, so that a stream of small images cannot starve a large one."""

    def __init__(self, pixels: int) -> None:
        self.total = self._free = pixels
        self._changed = threading.Condition()
        self._queue: deque[int] = deque()
        self._holders: set[int] = set()

    @contextmanager
    def room_for(self, pixels: int, timeout: float | None = None) -> Iterator[None]:
        """Wait for room, or raise TimeoutError. A thread that has room already never waits again."""
        thread, pixels = threading.get_ident(), min(pixels, self.total)
        if thread in self._holders:
            yield
            return
        with self._changed:
            self._queue.append(thread)
            try:
                if not self._changed.wait_for(
                    lambda: self._queue[0] == thread and self._free >= pixels, timeout
                ):
                    raise TimeoutError
            finally:
                self._queue.remove(thread)
                self._changed.notify_all()
            self._free -= pixels
            self._holders.add(thread)
        try:
            yield
        finally:
            with self._changed:
                self._free += pixels
                self._holders.remove(thread)
                self._changed.notify_all()


# The largest image leaves room for a few ordinary frames beside it, and for no second one of its size.
room_for = PixelBudget(MAX_PIXELS + 30_000_000).room_for
