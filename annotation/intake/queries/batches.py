"""Batches, and what became of their files."""

from django.db.models import Q

from annotation.models import Batch, ImportItem


def in_batch(batch_id: int) -> Q:
    """A filter for the samples that a batch added or gave labels to."""
    return Q(batch=batch_id) | Q(pk__in=ImportItem.objects.filter(batch=batch_id).values("sample"))


def from_source(source: Batch.Source) -> Q:
    """A filter for the samples that came by upload, from a watched folder, or with imported labels."""
    return Q(batch__source=source)
