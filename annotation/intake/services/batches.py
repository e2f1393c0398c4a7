"""Opening batches and writing their reports. `annotation.exchange.services.undo` takes one back."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.utils import timezone

from annotation.errors import Conflict
from annotation.models import Batch, BatchFile, Project, User, Watch
from labeling.imaging.limits import MAX_NAME_LENGTH
from labeling.messages import Message
from labeling.quality.tags import parse_new

NOT_AN_IMAGE = Message("not_an_image", "It is not an image.")


def open_batch(
    project: Project,
    source: Batch.Source,
    names: Sequence[str],
    user: User | None = None,
    tags: str | Iterable[str] = (),
    **fields: Any,
) -> Batch:
    """It is named after the folder that holds all its files, or else after the first of them."""
    folders = {name.partition("/")[0] for name in names}
    name = min(folders) if len(folders) == 1 else f"{min(names, default='')} …"
    own_tags = list(map(str, parse_new(tags)))
    return project.batches.create(
        source=source, name=name[:MAX_NAME_LENGTH], user=user, tags=own_tags, **fields
    )


def todays_batch(watch: Watch) -> Batch:
    """Only one scan of a project runs at a time, so two cannot both create it."""
    same = {"source": Batch.Source.WATCH, "name": watch.location, "tags": watch.tags}
    batches = watch.project.batches.filter(**same, created_at__date=timezone.localdate(), undone_at=None)
    return batches.last() or watch.project.batches.create(**same)


def check_not_undone(batch: Batch) -> None:
    """To be sure that it stays so, the caller holds the project's lock."""
    if Batch.objects.filter(pk=batch.pk, undone_at__isnull=False).exists():
        raise Conflict("batch_undone", "This batch has been undone, so nothing more is added to it.")


def note(
    batch: Batch, outcome: BatchFile.Outcome, name: str, reason: str, sample_id: int | None = None
) -> BatchFile:
    return BatchFile(
        batch=batch, outcome=outcome, name=name[-MAX_NAME_LENGTH:], reason=reason, sample_id=sample_id
    )


def save_notes(notes: Iterable[BatchFile]) -> None:
    """A job that starts again, or a request that is sent again, adds no second line."""
    BatchFile.objects.bulk_create(notes, ignore_conflicts=True)
