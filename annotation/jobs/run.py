"""What a handler is given."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotation.jobs import table
from annotation.models import Job

PROGRESS_EVERY_SECONDS = 0.5


class Stopped(Exception):
    """The job was cancelled, or given to another worker. Handlers let this pass."""


class Run:
    """One attempt at a job. A crash may start the handler again, so it must be safe to repeat."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.project = job.project
        self.params: dict[str, Any] = job.params
        self._reported_at = 0.0
        self._finished = False

    def progress(self, done: int, total: int, message: str = "") -> None:
        """Cheap enough to call for every item. Raises `Stopped` when the work should end."""
        if done >= total or time.monotonic() - self._reported_at >= PROGRESS_EVERY_SECONDS:
            self._update(done=done, total=total, message=message)
            self._reported_at = time.monotonic()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commits only while this attempt is the current one. Keep image work outside."""
        with transaction.atomic():
            self._update()
            yield
            if not self._finished:
                self._update()

    def finish(self, result: dict[str, Any] | None) -> None:
        """Mark the job done. Inside `transaction`, this makes its last writes happen exactly once."""
        if not self._finished:
            if not table.end(self.job, Job.Status.DONE, result=result, done=F("total"), message=""):
                raise Stopped
            self._finished = True

    def _update(self, **fields: Any) -> None:
        if not table.current(self.job).update(seen_at=timezone.now(), **fields):
            raise Stopped
