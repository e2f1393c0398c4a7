"""Child processes that never outlive their parent."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

STDERR = 2
RESTART_SECONDS = 1


@contextmanager
def child_process(module: str, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    """Run a module that calls `die_with_parent`. It prints to standard error, clear of `--json` rows."""
    command = [sys.executable, "-P", "-m", module, *arguments]
    # In its own session, Ctrl-C reaches only the parent, which then decides what becomes of the work.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=STDERR, start_new_session=True) as child:
        try:
            yield child
        finally:
            child.kill()


def die_with_parent() -> None:
    """The parent holds the other end of standard input, and even SIGKILL closes that."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Supervisor:
    """Keeps a child process running for as long as this one lives."""

    def __init__(self, module: str) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._keep_alive, args=(module,), daemon=True).start()

    def disown(self) -> None:
        """Call in a fork, whose copy of the pipe would otherwise keep the child alive."""
        if self._child and self._child.stdin:
            self._child.stdin.close()

    def _keep_alive(self, module: str) -> None:
        while True:
            with child_process(module) as self._child:
                self._child.wait()
            time.sleep(RESTART_SECONDS)
