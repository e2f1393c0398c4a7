"""Operations on the job table. Each is one conditional update, so any number of workers may race."""

import logging
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.bulk import in_turns
from annotation.errors import Busy
from annotation.jobs.handlers import HANDLERS
from annotation.models import Job, Project, TrainedModel, User
from labeling.messages import Message

logger = logging.getLogger(__name__)

KEPT_FOR = timedelta(days=7)
# Of one kind, in one project. The jobs that the system starts by itself coalesce, and so are few.
MOST_WAITING = 1000


@transaction.atomic
def enqueue(
    kind: str,
    project: Project,
    params: Mapping[str, Any] | None = None,
    *,
    user: User | None = None,
    coalesce: bool = False,
) -> Job:
    """Queue a job; it is sent once the caller's transaction commits.

    With `coalesce`, an equal job that has not started serves instead. Its row stays locked, so it cannot
    start before the caller's writes are there to be seen.
    """
    params = dict(params or {})
    if coalesce:
        for waiting in project.jobs.select_for_update().filter(kind=kind, status=Job.Status.QUEUED):
            if waiting.params == params:
                return waiting
    if user and project.jobs.filter(kind=kind, status=Job.Status.QUEUED).count() >= MOST_WAITING:
        raise Busy(
            "queue_full", "Too much of this work is waiting already. Try again when some has been done."
        )
    job = project.jobs.create(kind=kind, params=params, user=user, is_exclusive=HANDLERS[kind].exclusive)
    transaction.on_commit(partial(send, job), robust=True)
    return job


def send(job: Job) -> None:
    """Tell the Celery workers, if there are any. A lost message is sent again by the sweep."""
    if settings.REDIS_URL:
        from annotation.celery import send_job  # Celery is slow to import, and one machine does without

        send_job(job.pk, HANDLERS[job.kind].queue)


def claim(job_id: int) -> Job | None:
    """Start an attempt, unless the job is taken, over, or waiting for an exclusive twin."""
    now = timezone.now()
    try:
        with transaction.atomic():
            claimed = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED).update(
                status=Job.Status.RUNNING, attempt=F("attempt") + 1, started_at=now, seen_at=now
            )
            return Job.objects.select_related("project", "user").get(pk=job_id) if claimed else None
    except IntegrityError:
        return None


def current(job: Job) -> QuerySet[Job]:
    """The job's row, as long as this attempt is the running one."""
    return Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING, attempt=job.attempt)


def end(job: Job, status: Job.Status, **fields: Any) -> bool:
    return bool(current(job).update(status=status, finished_at=timezone.now(), **fields))


def fail(job: Job, error: str, attempt: QuerySet[Job] | None = None) -> None:
    attempt = current(job) if attempt is None else attempt
    has_failed = attempt.update(status=Job.Status.FAILED, finished_at=timezone.now(), error=error)
    if has_failed and (handler := HANDLERS.get(job.kind)) and handler.on_failure:
        import_string(handler.on_failure)(job, error)


def retry(job: Job, cause: str, attempt: QuerySet[Job] | None = None) -> None:
    """Give up an attempt that broke through no fault of the job's input."""
    attempt = current(job) if attempt is None else attempt
    if job.attempt >= HANDLERS[job.kind].attempts:
        error = Message(
            "gave_up", "Gave up after {attempts} attempts: {cause}", attempts=job.attempt, cause=cause
        )
        fail(job, error, attempt)
    elif attempt.update(status=Job.Status.QUEUED, seen_at=timezone.now()):
        logger.warning("Job %s (%s) will run again: %s", job.pk, job.kind, cause)
        send(job)


def cancel(job: Job) -> None:
    Job.objects.filter(pk=job.pk, status__in=Job.ACTIVE).update(
        status=Job.Status.CANCELLED, finished_at=timezone.now()
    )


def sweep() -> None:
    """Recover jobs whose worker died, and send again those whose message may be lost."""
    stale = {"seen_at__lt": timezone.now() - timedelta(seconds=settings.JOB_STALE_SECONDS)}
    for job in Job.objects.filter(status__in=Job.ACTIVE, **stale):
        if job.status == Job.Status.RUNNING:
            retry(job, Message("worker_stopped", "its worker stopped."), current(job).filter(**stale))
        elif settings.REDIS_URL:
            Job.objects.filter(pk=job.pk).update(seen_at=timezone.now())
            send(job)


def remove_old_jobs() -> None:
    """A watched line adds thousands a day. One that made a model stays, as part of that model's record."""
    old = Job.objects.filter(finished_at__lt=timezone.now() - KEPT_FOR)
    ids = old.exclude(pk__in=TrainedModel.objects.exclude(job=None).values("job")).values_list(
        "id", flat=True
    )
    for batch in in_turns(list(ids)):
        Job.objects.filter(pk__in=batch).only("id").delete()
