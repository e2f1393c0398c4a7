"""What can still be taken back of a batch: everything that no later work rests on."""

from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.models import Batch, BatchFile, ImportItem, Job, Label, ReleaseItem, Sample, Seat

State = Sample.State
# An image in one of these has no round that could have started from its pre-label.
OUTSIDE_ROUNDS = (State.SCREENING, State.POOL, State.SET_ASIDE)


@dataclass(frozen=True)
class UndoPlan:
    # Images that go to the trash, and those that stay: for work on them, or for another batch.
    images: int
    images_with_work: int
    images_in_other_batches: int
    # Images outside the batch that were set aside as copies of those that go.
    displaced: int
    # Gold and pre-labels that are taken away; of those, how many give way to what they replaced.
    labels: int
    labels_restored: int
    # Those that were changed, released or worked from since.
    labels_kept: int
    tags: int


def plan_undo(batch: Batch) -> UndoPlan:
    leaving = images_to_remove(batch)
    images, unworked = leaving.count(), _without_work(batch).count()
    items = gold_to_take(batch) | prelabels_to_take(batch)
    labels = items.count()
    return UndoPlan(
        images=images,
        images_with_work=batch.samples.count() - unworked,
        images_in_other_batches=unworked - images,
        displaced=copies_of(leaving).exclude(batch=batch).values("duplicate_of").distinct().count(),
        labels=labels,
        labels_restored=items.exclude(replaced_label=None, replaced_prelabel=None).count(),
        labels_kept=_live_items(batch).count() - labels,
        tags=batch.given_tags.filter(
            ~Q(sample__batch=batch) | Q(sample__in=images_to_hand_over(batch))
        ).count(),
    )


def running_undo(batch: Batch) -> Job | None:
    return batch.project.jobs.filter(kind="undo_batch", params__batch=batch.pk, status__in=Job.ACTIVE).first()


def gold_to_take(batch: Batch) -> QuerySet[ImportItem]:
    is_released = Exists(ReleaseItem.objects.filter(label=OuterRef("label")))
    return _live_items(batch).filter(~is_released, sample__label=F("label"))


def prelabels_to_take(batch: Batch) -> QuerySet[ImportItem]:
    return _live_items(batch).filter(
        sample__prediction=F("prelabel"), sample__label=None, sample__state__in=OUTSIDE_ROUNDS
    )


def images_to_remove(batch: Batch) -> QuerySet[Sample]:
    return _without_work(batch).filter(~Exists(other_deliveries(batch)))


def other_deliveries(batch: Batch) -> QuerySet[BatchFile]:
    """For a subquery on samples: the same file in batches that still stand."""
    files = BatchFile.objects.filter(sample=OuterRef("pk"), batch__undone_at=None).exclude(batch=batch)
    return files.order_by("batch")


def images_to_hand_over(batch: Batch) -> QuerySet[Sample]:
    return batch.samples.filter(Exists(other_deliveries(batch)))


def copies_of(kept: QuerySet[Sample]) -> QuerySet[Sample]:
    return Sample.objects.filter(
        state=State.SET_ASIDE, verdict="duplicate", duplicate_of__in=kept.values("id")
    )


def _live_items(batch: Batch) -> QuerySet[ImportItem]:
    return batch.items.filter(is_undone=False).exclude(sample__state=State.TRASHED)


def _without_work(batch: Batch) -> QuerySet[Sample]:
    own = {"sample": OuterRef("pk")}
    is_begun = Q(status__in=(Seat.Status.HELD, Seat.Status.ANSWERED)) | Q(draft_version__gt=0)
    is_imported = Exists(ImportItem.objects.filter(label=OuterRef("pk")))
    return batch.samples.exclude(
        Exists(Seat.objects.filter(is_begun, round__sample=OuterRef("pk")))
        | Exists(Label.objects.filter(~is_imported, **own))
        | Exists(ImportItem.objects.filter(**own, is_undone=False).exclude(batch=batch))
        | Exists(ReleaseItem.objects.filter(**own))
    )


def with_imported_prelabel(samples: QuerySet[Sample]) -> QuerySet[Sample]:
    return samples.filter(prediction__source="import", label=None, state__in=OUTSIDE_ROUNDS)
