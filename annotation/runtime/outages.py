"""What a web process remembers of a service that has just kept silent.

If every request waited out the time limit, those in the queue behind them would wait many times as long. Jobs
and commands have nobody behind them, so they remember nothing and keep trying.
"""

import time

REMEMBERED_SECONDS = 2


class Outage:
    is_web_process = False

    def __init__(self) -> None:
        self._until = 0.0

    def note(self) -> None:
        if self.is_web_process:
            self._until = time.monotonic() + REMEMBERED_SECONDS

    @property
    def is_recent(self) -> bool:
        return time.monotonic() < self._until


POSTGRES, S3, REDIS = Outage(), Outage(), Outage()
