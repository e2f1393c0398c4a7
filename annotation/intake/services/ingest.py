"""The one way that files become samples. Doing it again, or after an interruption, makes no doubles."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import F

from annotation.bulk import batched, in_turns
from annotation.files import large_images, sharing, storage
from annotation.intake.services import batches, names
from annotation.jobs.table import enqueue
from annotation.models import Batch, BatchFile, Event, Job, Project, Sample
from annotation.projects.services import projects
from annotation.quality.services import tags
from labeling.errors import InputError
from labeling.imaging.decoding import SUFFIXES, check_pages, image_format, page_sizes
from labeling.imaging.sources import Entry
from labeling.messages import Message
from labeling.quality.tags import parse_new

FILES_PER_TRANSACTION = 50

Outcome = BatchFile.Outcome


@dataclass(frozen=True)
class StoredImage:
    """One page of a file that is in storage."""

    name: str
    file: str
    sha256: str
    page: int
    width: int
    height: int
    # It keeps a purge from removing the file before the image is registered.
    claim: int

    @property
    def content(self) -> tuple[str, int]:
        return self.sha256, self.page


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
    batch: Batch | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Receipt]:
    """Store and register files, and queue their screening. Without `batch`, they make a new one."""
    batch = batch or batches.open_batch(project, Batch.Source.UPLOAD, [entry.name for entry in entries])
    done = 0
    for part in batched(entries, FILES_PER_TRANSACTION):
        receipts = [Receipt(entry.name) for entry in part]
        pages: list[tuple[Receipt, StoredImage]] = []
        for entry, receipt in zip(part, receipts, strict=True):
            progress(done, len(entries))
            done += 1
            try:
                pages += [(receipt, image) for image in store(entry)]
            except InputError as error:
                receipt.error = str(error)
        with transaction.atomic():
            registered = _register(project, [image for _, image in pages], batch)
            for (receipt, _), (sample, is_new) in zip(pages, registered, strict=True):
                receipt.samples.append(sample)
                receipt.is_new |= is_new
            batches.save_notes(note for receipt in receipts if (note := _note_on(receipt, batch)))
            request_screening(project)
        yield from receipts


def note_other_files(batch: Batch, entries: Sequence[Entry], images: Sequence[Entry]) -> None:
    """Put those of `entries` that are not among `images` in the batch's report."""
    for part in in_turns(sorted({entry.name for entry in entries} - {entry.name for entry in images})):
        batches.save_notes(batches.note(batch, Outcome.SKIPPED, name, batches.NOT_AN_IMAGE) for name in part)


def store(entry: Entry) -> list[StoredImage]:
    """Check that every page decodes, and keep the bytes. Slow, so call it outside a transaction."""
    with entry.open() as file:
        sizes = page_sizes(file)
        digest = storage.sha256_of(file)
        stored = f"images/{digest[:2]}/{digest}{SUFFIXES[str(image_format(file))][0]}"
        claim = sharing.claim(stored, file, check=lambda: large_images.on_file(check_pages, file))
    return [StoredImage(entry.name, stored, digest, page, *size, claim) for page, size in enumerate(sizes)]


@transaction.atomic
def register(project: Project, images: Sequence[StoredImage], batch: Batch | None = None) -> list[Sample]:
    """A sample for each image, in order: the one that has its bytes already, or a new one in screening.

    The caller then moves the new ones on, or calls `request_screening`, in the same transaction.
    """
    return [sample for sample, _ in _register(project, images, batch)]


def register_hidden(project: Project, images: Sequence[StoredImage], batch: Batch) -> list[Sample]:
    """Samples that nothing shows until an import publishes them. The caller holds a transaction."""
    return _create(project, images, batch, Sample.State.TRASHED)


def request_screening(project: Project) -> Job | None:
    waiting = project.samples.filter(state=Sample.State.SCREENING).exists()
    return enqueue("screen", project, coalesce=True) if waiting else None


def _register(
    project: Project, images: Sequence[StoredImage], batch: Batch | None
) -> list[tuple[Sample, bool]]:
    # Two uploads of one file would both find it missing.
    projects.lock(project)
    if batch:
        batches.check_not_undone(batch)
    contents = {image.content for image in images}
    known = {
        (sample.sha256, sample.page): sample
        for digests in batched(list({image.sha256 for image in images}))
        for sample in project.samples.filter(sha256__in=digests)
        if (sample.sha256, sample.page) in contents
    }
    new: dict[tuple[str, int], StoredImage] = {}
    for image in images:
        if image.content not in known:
            new.setdefault(image.content, image)
    created = _create(project, list(new.values()), batch, Sample.State.SCREENING)
    sharing.release({image.claim for image in images if new.get(image.content) is not image})
    if batch:
        Batch.objects.filter(pk=batch.pk).update(added=F("added") + len(created))
        tags.give(project, {sample.pk: parse_new(batch.tags) for sample in known.values()}, batch)
    known |= zip(new, created, strict=True)
    return [(known[image.content], new.get(image.content) is image) for image in images]


def _create(
    project: Project, images: Sequence[StoredImage], batch: Batch | None, state: Sample.State
) -> list[Sample]:
    patterns, created = names.patterns_of(project), []
    for image in images:
        columns = {name: value for name, value in vars(image).items() if name != "claim"}
        created.append(sample := Sample(project=project, batch=batch, state=state, **columns))
        # A slow pattern is no reason to lose the image.
        with suppress(InputError):
            sample.serial = names.serial_in(image.name, patterns.expression)
    Sample.objects.bulk_create(created)
    sharing.release({image.claim for image in images})
    arrival = {"state": Sample.State.SCREENING, "user_id": batch.user_id if batch else None}
    Event.objects.bulk_create(Event(sample=sample, **arrival) for sample in created)

    # What someone gave to the batch comes before what a name says.
    if batch:
        tags.give(project, {sample.pk: parse_new(batch.tags) for sample in created}, batch)
    with suppress(InputError):
        tags.give(
            project, {sample.pk: names.metadata_in(sample.name, patterns.metadata) for sample in created}
        )
    return created


def _note_on(receipt: Receipt, batch: Batch) -> BatchFile | None:
    if receipt.error:
        return batches.note(batch, Outcome.REFUSED, receipt.name, receipt.error)
    first = receipt.samples[0]
    if receipt.is_new or (first.batch_id, first.name) == (batch.pk, receipt.name):
        return None
    reason = Message("known", "The project has the same file already, as {name}.", name=first.name)
    return batches.note(batch, Outcome.KNOWN, receipt.name, reason, first.pk)
