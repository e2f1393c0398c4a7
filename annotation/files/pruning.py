"""Removing what nothing needs any more. It runs as a timed chore."""

from datetime import timedelta
from pathlib import PurePosixPath

from django.core.files.storage import default_storage
from django.utils import timezone

from annotation.files import cache, references, sharing, storage
from labeling.disk import PARTIAL

# Their files are stored a moment before a row names them, so a kill in between leaves some behind.
WAITING_ROOMS = ("uploads/", "imports/", "checkpoints/")
ABANDONED_AFTER = timedelta(days=1)


def prune() -> None:
    sharing.discard_abandoned()
    sharing.remove_discarded()
    cache.prune_daily()
    storage.remove_abandoned_scratch()


def remove_leftovers() -> None:
    """Partial files, and uploads that no job knows of. This reads the list of all stored files."""
    before = timezone.now() - ABANDONED_AFTER
    old = {
        file.name for file in storage.stored_files() if file.modified_at < before and _is_passing(file.name)
    }
    for name in old - {*references.awaited_files(), *references.checkpoint_files()}:
        default_storage.delete(name)


def _is_passing(name: str) -> bool:
    return name.startswith(WAITING_ROOMS) or PurePosixPath(name).name.startswith(PARTIAL)
