"""Adding and removing files that are named by their content, and so are shared between projects.

An upload could find its file stored already, and a purge remove it before the upload writes its row. To rule
this out without file work inside a transaction, each side first commits what it means to do, and then looks
for the other: an upload claims the file, and a purge marks it. At least one sees the other, and yields.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import IO

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.bulk import batched
from annotation.files import cache, references, storage
from annotation.models import DiscardedFile, FileClaim

# Longer than the largest import takes to store its images.
CLAIMED_FOR = timedelta(days=1)
MARKED_FOR = timedelta(seconds=60)
FILES_AT_ONCE = 200
POLL_SECONDS = 0.05


def claim(name: str, file: IO[bytes], check: Callable[[], object] = lambda: None) -> int:
    """Make sure that the file is stored whole, and stays. Call it outside a transaction.

    `check` runs only before it is written. `release` the claim when writing the row that names the file.
    """
    held = FileClaim.objects.create(name=name, expires_at=timezone.now() + CLAIMED_FOR)
    while DiscardedFile.objects.filter(name=name, removing_until__gt=timezone.now()).exists():
        time.sleep(POLL_SECONDS)
    # Adding an original again also mends a stored copy that was lost or damaged.
    if storage.damage_to(name):
        check()
        storage.put(name, file)
    return held.pk


def release(claims: Collection[int]) -> None:
    for batch in batched(list(claims)):
        FileClaim.objects.filter(pk__in=batch).delete()


@contextmanager
def claimed(name: str, file: IO[bytes]) -> Iterator[str]:
    """For one file, whose row is written inside the block. If none is, the file is removed later."""
    held = claim(name, file)
    try:
        yield name
    finally:
        with transaction.atomic():
            discard([name])
            release([held])


def discard(names: Iterable[str]) -> None:
    """Call it in the transaction that deletes the rows, and `remove_discarded` after that."""
    DiscardedFile.objects.bulk_create(DiscardedFile(name=name) for name in set(names) if name)


def remove_discarded() -> None:
    """Remove each discarded file that nothing uses, with its copies on this machine."""
    while marked := _mark(deadline := timezone.now() + MARKED_FOR):
        # Claims first: one that is released after this look has a row by the next.
        names = set(marked.values())
        names -= set(FileClaim.objects.filter(name__in=names).values_list("name", flat=True))
        names -= references.in_use(names)
        cache.forget(names)
        # Well within the mark's time, since uploads stop waiting when it runs out.
        while names and timezone.now() < deadline - MARKED_FOR / 2:
            default_storage.delete(names.pop())
        own = DiscardedFile.objects.filter(pk__in=marked)
        own.exclude(name__in=names).delete()
        if names:
            own.update(removing_until=None)


def discard_abandoned() -> None:
    """The files of uploads and imports that failed before they wrote their rows."""
    expired = FileClaim.objects.filter(expires_at__lt=timezone.now())
    while abandoned := dict(expired.values_list("id", "name")[:FILES_AT_ONCE]):
        with transaction.atomic():
            discard(abandoned.values())
            release(abandoned)


def _mark(deadline: datetime) -> dict[int, str]:
    free = DiscardedFile.objects.filter(Q(removing_until=None) | Q(removing_until__lt=timezone.now()))
    if not free.exists():
        return {}
    with transaction.atomic():
        marked = dict(free.select_for_update(skip_locked=True).values_list("id", "name")[:FILES_AT_ONCE])
        DiscardedFile.objects.filter(pk__in=marked).update(removing_until=deadline)
    return marked
