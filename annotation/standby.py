"""A function kept ready in a child process, for calls that are heavy to import but must answer at once."""

import multiprocessing
import pkgutil
import signal
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from labeling.errors import InputError


class Standby:
    """The child starts on the first call, serves one call at a time, and leaves when idle or orphaned."""

    def __init__(self, function: str, idle_seconds: float) -> None:
        self._function, self._idle_seconds = function, idle_seconds
        self._lock = threading.Lock()
        self._pipe: Connection | None = None

    def call(self, *arguments: Any) -> Any:
        with self._lock:
            try:
                result = self._exchange(arguments)
            except (EOFError, ConnectionError):
                result = self._exchange(arguments)  # it had left, or was killed
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        if self._pipe:
            self._pipe.close()
        self._pipe = None

    def _exchange(self, arguments: tuple[Any, ...]) -> Any:
        try:
            self._pipe = self._pipe or self._start()
            self._pipe.send(arguments)
            return self._pipe.recv()
        except BaseException:
            self.stop()  # or the next caller could read this one's answer
            raise

    def _start(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with theirs:
            context.Process(
                target=_serve, args=(theirs, self._function, self._idle_seconds), daemon=True
            ).start()
        return ours


def _serve(pipe: Connection, function: str, idle_seconds: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, ConnectionError):
        while pipe.poll(idle_seconds):
            pipe.send(_outcome(function, pipe.recv()))


def _outcome(function: str, arguments: tuple[Any, ...]) -> Any:
    try:
        return pkgutil.resolve_name(function)(*arguments)
    except InputError as error:
        return error
    except Exception:
        # As text: unpickling the exception itself would import its library into the parent.
        return RuntimeError(traceback.format_exc())
