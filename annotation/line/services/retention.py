"""Removing inspections that are older than their line keeps them."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from annotation.bulk import in_turns
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.line.queries.setups import line_of
from annotation.models import DriftAlert, Inspection, Line, Project

IDS_AT_ONCE = 50_000


def oldest_kept(line: Line) -> datetime:
    return timezone.now() - timedelta(days=line.retention_days)


def queue_removals() -> None:
    for line in Line.objects.filter(project__in=Project.objects.all()).select_related("project"):
        if line.project.inspections.filter(time__lt=oldest_kept(line)).exists():
            enqueue("remove_old_inspections", line.project, coalesce=True)


def remove_old_inspections(run: Run) -> None:
    project, cutoff = run.project, oldest_kept(line_of(run.project))
    while ids := list(project.inspections.filter(time__lt=cutoff).values_list("id", flat=True)[:IDS_AT_ONCE]):
        for batch in in_turns(ids):
            with run.transaction():
                Inspection.objects.filter(pk__in=batch).only("id").delete()
    with transaction.atomic():
        project.line_hours.filter(start__lt=cutoff - timedelta(hours=1)).delete()
        DriftAlert.objects.filter(station__project=project, ended_at__lt=cutoff).delete()
