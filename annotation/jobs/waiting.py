"""Seeing jobs through from a command, whether or not a server is running."""

import threading
from collections.abc import Callable

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet

from annotation.jobs import table
from annotation.jobs.runner import run_next
from annotation.models import Job

POLL_SECONDS = 0.2


def wait_for(jobs: QuerySet[Job], watch: Callable[[Job], None] | None = None) -> None:
    """Return when none of these jobs is active. Without Celery workers, run any that nobody has taken."""
    active = jobs.filter(status__in=Job.ACTIVE)
    over = threading.Event()
    if watch:
        threading.Thread(target=_report, args=(active, watch, over), daemon=True).start()
    try:
        while active.exists():
            if settings.REDIS_URL or not run_next(active):
                table.sweep()
                over.wait(POLL_SECONDS)
    finally:
        over.set()


def _report(active: QuerySet[Job], watch: Callable[[Job], None], over: threading.Event) -> None:
    while not over.wait(POLL_SECONDS):
        if (job := active.order_by("-status", "id").first()) and not over.is_set():
            watch(job)
    connection.close()
