"""The embedded worker: polls the job table where there is no Redis."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from django.db import close_old_connections, connection
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.module_loading import import_string

from annotation.jobs.execution import run_job
from annotation.jobs.handlers import CHORES, HANDLERS, Queue
from annotation.learning.queries.learning import MODEL_JOBS
from annotation.models import Job

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1
# Several lanes, so that a short job need not wait for a long one.
LANES: dict[Queue, int] = {"cpu": 3, "gpu": 3}
# Training and judging can take hours, so they always leave a lane for screening and pre-labels.
_model_lanes = threading.Semaphore(LANES["gpu"] - 1)


def run_if_room(job_id: int, kind: str) -> bool:
    """A job that finds no room stays queued, and is offered again."""
    if kind not in MODEL_JOBS:
        return run_job(job_id)
    if not _model_lanes.acquire(blocking=False):
        return False
    try:
        return run_job(job_id)
    finally:
        _model_lanes.release()


def run_sent(job_id: int) -> None:
    """What a Celery worker does with a message."""
    if kind := Job.objects.filter(pk=job_id).values_list("kind", flat=True).first():
        run_if_room(job_id, kind)


def run_next(jobs: QuerySet[Job]) -> bool:
    """Run the oldest of these that can start, and say whether there was one."""
    twins = Job.objects.filter(
        project=OuterRef("project"), kind=OuterRef("kind"), status=Job.Status.RUNNING, is_exclusive=True
    )
    ready = jobs.filter(~Exists(twins), status=Job.Status.QUEUED).order_by("id").values_list("id", "kind")
    # Enough to look past every project whose training waits for room.
    return any(run_if_room(job_id, kind) for job_id, kind in list(ready[:1000]))


def run_forever() -> None:
    free_lanes = {queue: threading.Semaphore(lanes) for queue, lanes in LANES.items()}
    for chore in CHORES:
        action = import_string(chore.path)
        threading.Thread(target=_repeat, args=(action, chore.every_seconds), daemon=True).start()
    _repeat(partial(_start_jobs, free_lanes), POLL_SECONDS)


def _start_jobs(free_lanes: dict[Queue, threading.Semaphore]) -> None:
    kinds = set(Job.objects.filter(status=Job.Status.QUEUED).values_list("kind", flat=True))
    for queue in {HANDLERS[kind].queue for kind in kinds}:
        if free_lanes[queue].acquire(blocking=False):
            threading.Thread(target=_drain, args=(queue, free_lanes[queue]), daemon=True).start()


def _drain(queue: Queue, lane: threading.Semaphore) -> None:
    kinds = [kind for kind, handler in HANDLERS.items() if handler.queue == queue]
    try:
        while run_next(Job.objects.filter(kind__in=kinds)):
            pass
    finally:
        lane.release()
        connection.close()


def _repeat(action: Callable[[], object], every_seconds: float) -> None:
    while True:
        try:
            action()
        except Exception:
            logger.exception("%s failed", action)
            close_old_connections()
            time.sleep(1)
        time.sleep(every_seconds)
