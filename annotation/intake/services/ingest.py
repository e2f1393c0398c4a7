"""The one way that files become samples. Doing it again, or after an interruption, makes no doubles."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from django.db import transaction

from annotation.bulk import batched
from annotation.files import storage
from annotation.intake.services import serials
from annotation.jobs.table import enqueue
from annotation.models import Event, Job, Project, Sample, User
from annotation.projects.services import projects
from labeling.errors import InputError
from labeling.imaging.decoding import SUFFIXES, image_format, page_sizes, read_pages
from labeling.imaging.sources import Entry

FILES_PER_TRANSACTION = 50


@dataclass(frozen=True)
class StoredImage:
    """One page of a file that is in storage."""

    name: str
    file: str
    sha256: str
    page: int
    width: int
    height: int


@dataclass
class Receipt:
    """What became of one file: a sample for each page, or an error."""

    name: str
    samples: list[Sample] = field(default_factory=list)
    is_new: bool = False
    error: str = ""


def take_in(
    project: Project,
    entries: Sequence[Entry],
    user: User | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Receipt]:
    """Store and register files, a batch at a time, and queue their screening."""
    done = 0
    for batch in batched(entries, FILES_PER_TRANSACTION):
        receipts = [Receipt(entry.name) for entry in batch]
        pages: list[tuple[Receipt, StoredImage]] = []
        for entry, receipt in zip(batch, receipts, strict=True):
            progress(done, len(entries))
            done += 1
            try:
                pages += [(receipt, image) for image in store(entry)]
            except InputError as error:
                receipt.error = str(error)
        with transaction.atomic():
            registered = _register(project, [image for _, image in pages], user)
            request_screening(project)
        for (receipt, _), (sample, is_new) in zip(pages, registered, strict=True):
            receipt.samples.append(sample)
            receipt.is_new |= is_new
        yield from receipts


def store(entry: Entry) -> list[StoredImage]:
    """Check that every page decodes, and keep the bytes. Slow, so call it outside a transaction."""
    with entry.open() as file:
        sizes = page_sizes(file)
        digest = storage.sha256_of(file)
        stored = f"images/{digest[:2]}/{digest}{SUFFIXES[str(image_format(file))][0]}"
        # Taking an original in again mends a stored copy that was lost or damaged.
        if storage.damage_to(stored):
            for _ in read_pages(file):
                pass
            storage.put(stored, file)
    return [StoredImage(entry.name, stored, digest, page, *size) for page, size in enumerate(sizes)]


@transaction.atomic
def register(project: Project, images: Sequence[StoredImage], user: User | None = None) -> list[Sample]:
    """A sample for each image, in order: the one that has its bytes already, or a new one in screening.

    The caller then moves the new ones on, or calls `request_screening`, in the same transaction.
    """
    return [sample for sample, _ in _register(project, images, user)]


def request_screening(project: Project) -> Job | None:
    waiting = project.samples.filter(state=Sample.State.SCREENING).exists()
    return enqueue("screen", project, coalesce=True) if waiting else None


def _register(
    project: Project, images: Sequence[StoredImage], user: User | None
) -> list[tuple[Sample, bool]]:
    # Two uploads of one file would both find it missing.
    projects.lock(project)
    known = {
        (sample.sha256, sample.page): sample
        for digests in batched(list({image.sha256 for image in images}))
        for sample in project.samples.filter(sha256__in=digests)
    }
    pattern = serials.pattern_of(project)
    registered = []
    for image in images:
        key = (image.sha256, image.page)
        if is_new := key not in known:
            known[key] = Sample(project=project, **vars(image))
            # A slow pattern is no reason to lose the image.
            with suppress(InputError):
                known[key].serial = serials.serial_in(image.name, pattern)
        registered.append((known[key], is_new))
    created = Sample.objects.bulk_create(sample for sample, is_new in registered if is_new)
    Event.objects.bulk_create(Event(sample=sample, state=sample.state, user=user) for sample in created)
    return registered
