"""Celery carries job ids to workers and keeps the clock. The job table does the rest."""

import logging
import os

from celery import Celery
from django.conf import settings
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError

from annotation.jobs.handlers import CHORES
from annotation.runtime import outages

logger = logging.getLogger(__name__)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.settings")

# A request waits for this, so it gives up quickly.
SENDING = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 2}

# Served by the process that keeps the clock, so that no chore waits behind long jobs.
CHORE_QUEUE, CHORE_THREADS = "chores", 4

app = Celery("platemark", broker=settings.REDIS_URL)
app.conf.update(
    # Acknowledged on receipt: Redis would hand a long task to a second worker. The sweep recovers losses.
    task_acks_late=False,
    task_ignore_result=True,
    task_default_queue="cpu",
    task_publish_retry=False,
    # Forked children can use neither CUDA nor loader processes, so heavy jobs start their own process.
    worker_pool="threads",
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 5, "socket_timeout": 30, "socket_keepalive": True},
    beat_schedule_filename=str(settings.HOME / "beat-schedule"),
    # Saved at every tick, so that its age shows whether the clock is running.
    beat_sync_every=1,
    beat_schedule={
        chore.path: {
            "task": "chore",
            "args": [chore.path],
            "schedule": chore.every_seconds,
            "options": {"queue": CHORE_QUEUE, "expires": chore.every_seconds * 4},
        }
        for chore in CHORES
    },
)


@app.task(name="job")
def job_task(job_id: int) -> None:
    import_string("annotation.jobs.runner.run_sent")(job_id)


@app.task(name="chore")
def chore_task(path: str) -> None:
    # During an upgrade, a message may name a chore that this version does not have.
    if any(chore.path == path for chore in CHORES):
        import_string(path)()


def send_job(job_id: int, queue: str) -> None:
    if outages.REDIS.is_recent:
        return
    try:
        with app.connection_for_write(transport_options=SENDING) as broker:
            job_task.apply_async([job_id], queue=queue, connection=broker)
    except OperationalError as error:
        outages.REDIS.note()
        logger.warning("Job %s waits for Redis to come back: %s", job_id, error)
