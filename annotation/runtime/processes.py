"""Child processes that never outlive their parent."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

STDERR = 2
RESTART_SECONDS = 1
NICENESS = 5


@contextmanager
def child_process(
    module: str, *arguments: str, sharing: Collection[int] = ()
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a module that calls `die_with_parent`. It prints to standard error, clear of `--json` rows.

    `sharing` are descriptors that it inherits.
    """
    command = [sys.executable, "-P", "-m", module, *arguments]
    # With the child in its own group, Ctrl-C reaches only the parent, which decides what becomes of the work.
    # Not its own session: Linux shares the CPU equally between sessions, however nice their processes are.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=STDERR, pass_fds=sharing, process_group=0
    ) as child:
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


def lower_priority() -> None:
    """Let the parent have the CPU first: requests come before jobs, and jobs before training."""
    os.nice(NICENESS)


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
