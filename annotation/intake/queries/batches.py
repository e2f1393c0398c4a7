"""Batches, and what became of their files."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, F, Q, QuerySet

from annotation.models import Batch, BatchFile, ImportItem, Project, Sample

SET_ASIDE = Sample.State.SET_ASIDE.value
OUTCOMES = (*BatchFile.Outcome.values, SET_ASIDE)


def batches_of(project: Project) -> QuerySet[Batch]:
    return project.batches.filter(is_pending=False).select_related("user", "undone_by")


def in_batch(batch_id: int) -> Q:
    """A filter for the samples that a batch added or gave labels to."""
    return Q(batch=batch_id) | Q(pk__in=ImportItem.objects.filter(batch=batch_id).values("sample"))


def from_source(source: Batch.Source) -> Q:
    """A filter for the samples that came by upload, from a watched folder, or with imported labels."""
    return Q(batch__source=source)


def with_counts(batches: Sequence[Batch]) -> list[dict[str, Any]]:
    """Each batch's fields, with the number of its files of each outcome as `left_out`."""
    counts = {batch.pk: dict.fromkeys(OUTCOMES, 0) for batch in batches}
    files = BatchFile.objects.filter(batch__in=counts).values_list("batch", "outcome")
    images = Sample.objects.filter(batch__in=counts, state=SET_ASIDE).values_list("batch", "state")
    for batch, outcome, count in (*files.annotate(Count("id")), *images.annotate(Count("id"))):
        counts[batch][outcome] = count
    return [
        vars(batch) | {"user": batch.user, "undone_by": batch.undone_by, "left_out": counts[batch.pk]}
        for batch in batches
    ]


def left_out(batch: Batch, outcome: str) -> QuerySet[Any, Any]:
    if outcome == SET_ASIDE:
        return batch.samples.filter(state=SET_ASIDE).order_by("id").values("name", "reason", image=F("id"))
    return batch.files.filter(outcome=outcome).order_by("name").values("name", "reason", image=F("sample"))
