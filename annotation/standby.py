"""A function kept ready in a child process, for calls that are heavy to import but must answer at once."""

import multiprocessing
import os
import pkgutil
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any


class Standby:
    """The child starts on the first call, serves one call at a time, and leaves when idle or orphaned."""

    def __init__(self, function: str, idle_seconds: float) -> None:
        self._function, self._idle_seconds = function, idle_seconds
        self._lock = threading.Lock()
        self._pool: ProcessPoolExecutor | None = None
        self._timer: threading.Timer | None = None

    def call(self, *arguments: Any) -> Any:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            try:
                return self._submit(arguments)
            except BrokenProcessPool:
                return self._submit(arguments)  # it may have been killed while it waited
            finally:
                self._timer = threading.Timer(self._idle_seconds, self.stop)
                self._timer.daemon = True
                self._timer.start()

    def stop(self) -> None:
        with self._lock:
            if self._pool:
                self._pool.shutdown()
            self._pool = None

    def _submit(self, arguments: tuple[Any, ...]) -> Any:
        self._pool = self._pool or ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), _follow_parent
        )
        try:
            return self._pool.submit(_call, self._function, *arguments).result()
        except BrokenProcessPool:
            self._pool = None
            raise


def _follow_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _call(function: str, *arguments: Any) -> Any:
    return pkgutil.resolve_name(function)(*arguments)
