"""Running one job: the same under Celery, the embedded runner and a waiting command."""

import errno
import logging
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, close_old_connections, connection
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.errors import Conflict, Unavailable
from annotation.jobs import table
from annotation.jobs.handlers import HANDLERS, LARGE
from annotation.jobs.run import Run, Stopped
from annotation.models import Job
from annotation.runtime.processes import child_process
from labeling.errors import InputError
from labeling.messages import Message

logger = logging.getLogger(__name__)

# The parent sends the heartbeats, so only a lack of progress shows that a child hangs.
STALLED_SECONDS = 3600


def run_job(job_id: int) -> bool:
    """Run the job if it can be claimed, and say whether it was. A second delivery finds nothing to do."""
    job = table.claim(job_id)
    if job is None:
        return False
    logger.info("Job %s (%s) of %s started", job.pk, job.kind, job.project.slug)
    try:
        with _heartbeat(job):
            if HANDLERS[job.kind].isolated or job.params.get(LARGE):
                _run_isolated(job)
            else:
                call_handler(job)
    except (KeyboardInterrupt, SystemExit):
        table.retry(job, Message("worker_stopped", "its worker was stopped."))
        raise
    logger.info("Job %s (%s) of %s ended", job.pk, job.kind, job.project.slug)
    waiting = job.project.jobs.filter(kind=job.kind, status=Job.Status.QUEUED)
    if job.is_exclusive and (twin := waiting.first()):
        table.send(twin)
    return True


def call_handler(job: Job) -> None:
    run = Run(job)
    try:
        run.finish(import_string(HANDLERS[job.kind].path)(run))
    except Stopped:
        pass
    except (InputError, Conflict) as error:
        table.fail(job, str(error))
    except Unavailable as error:
        table.retry(job, error.message)
    except (OperationalError, InterfaceError) as error:
        close_old_connections()
        table.retry(job, Message("database_failed", "the database failed ({cause}).", cause=error))
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            cause = Message("disk_full", "The disk is full.")
        table.fail(job, cause)


def _run_isolated(job: Job) -> None:
    reported, deadline = None, time.monotonic() + STALLED_SECONDS
    with child_process("annotation.jobs.isolated", str(job.pk), str(job.attempt)) as child:
        # A child that has ended its job is left to send the jobs that follow from it.
        wanted = Job.objects.filter(
            pk=job.pk, attempt=job.attempt, status__in=(Job.Status.RUNNING, Job.Status.DONE)
        )
        while child.poll() is None and (progress := wanted.values_list("done", "total", "message").first()):
            if progress != reported:
                reported, deadline = progress, time.monotonic() + STALLED_SECONDS
            elif time.monotonic() > deadline:
                child.kill()
                table.retry(job, Message("stalled", "it made no progress for an hour."))
            with suppress(subprocess.TimeoutExpired):
                child.wait(timeout=1)
    # Does nothing if the child ended the job itself.
    table.retry(
        job,
        Message(
            "process_ended",
            "its process ended with status {status}; it may have run out of memory.",
            status=child.returncode,
        ),
    )


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(settings.JOB_STALE_SECONDS / 6):
            try:
                table.current(job).update(seen_at=timezone.now())
            except (DatabaseError, InterfaceError):
                logger.warning("Job %s missed a heartbeat", job.pk, exc_info=True)
            finally:
                connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
