"""A function kept ready in a child process, for calls that are heavy to import but must answer at once."""

import os
import pkgutil
import sys
import threading
import traceback
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from annotation.runtime.processes import NICENESS, child_process, die_with_parent
from labeling.errors import InputError


class WarmProcess:
    """The child starts on the first call, serves one call at a time, and leaves when idle or orphaned."""

    def __init__(self, function: str, idle_seconds: float, call_seconds: float) -> None:
        self._function, self._idle_seconds, self._call_seconds = function, idle_seconds, call_seconds
        self._lock = threading.Lock()
        self._child = ExitStack()
        self._pipe: Connection | None = None

    def call(self, *arguments: Any, function: str | None = None) -> Any:
        """Raises `TimeoutError`, and ends the child, if it takes too long. Other functions can share it."""
        arguments = (function or self._function, *arguments)
        with self._lock:
            try:
                result = self._exchange(arguments)
            except (EOFError, ConnectionError):
                result = self._exchange(arguments)  # it had left, or was killed
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        self._child.close()
        self._pipe = None

    def _exchange(self, arguments: tuple[Any, ...]) -> Any:
        try:
            self._pipe = self._pipe or self._start()
            self._pipe.send(arguments)
            if not self._pipe.poll(self._call_seconds):
                raise TimeoutError
            return self._pipe.recv()
        except BaseException:
            self.stop()  # or the next caller could read this one's answer
            raise

    def _start(self) -> Connection:
        ours, theirs = Pipe()
        self._child.enter_context(ours)
        with theirs:
            arguments = map(str, (theirs.fileno(), self._idle_seconds))
            self._child.enter_context(child_process(__name__, *arguments, sharing=[theirs.fileno()]))
        return ours


def _serve(descriptor: str, idle_seconds: str) -> None:
    die_with_parent()
    os.nice(NICENESS)
    with Connection(int(descriptor)) as pipe, suppress(EOFError, ConnectionError):
        while pipe.poll(float(idle_seconds)):
            pipe.send(_outcome(*pipe.recv()))


def _outcome(function: str, *arguments: Any) -> Any:
    try:
        return pkgutil.resolve_name(function)(*arguments)
    except InputError as error:
        return error
    except Exception:
        # As text: unpickling the exception itself would import its library into the parent.
        return RuntimeError(traceback.format_exc())


if __name__ == "__main__":
    _serve(*sys.argv[1:])
