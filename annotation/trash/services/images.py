"""Moving images to the trash and back. In the trash, an image keeps its labels and its history."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.bulk import in_turns
from annotation.jobs.execution import run_job
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.learning.services.predictions import request_predictions
from annotation.models import Action, Deletion, Job, Project, Round, Sample, Seat, TrashedImage, User
from annotation.projects.services import projects
from annotation.trash.queries import images_of
from annotation.trash.services import entries
from annotation.workflow.services import samples
from labeling.messages import Message

IMAGES_AT_ONCE = 300
RESTORED = Message("undeleted", "Restored from the trash")


@dataclass
class Restored:
    restored: int = 0
    # These stay in the trash, because the same images have been added to the project again.
    added_again: int = 0


def start_deleting(project: Project, ids: Sequence[int], note: str, user: User) -> Job:
    job = enqueue("delete_images", project, {"ids": sorted(set(ids)), "note": note}, user=user)
    if len(ids) <= IMAGES_AT_ONCE:
        run_job(job.pk)
        job.refresh_from_db()
    return job


def delete_job(run: Run) -> dict[str, int]:
    ids, note = run.params["ids"], run.params["note"]
    deletion = delete_images(run.project, ids, run.job.user, note, run.progress, run.transaction)
    return {"deleted": deletion.images.count() if deletion else 0}


def start_restoring(deletion: Deletion, user: User, only: Sequence[int] | None) -> Restored | Job:
    if (deletion.images.count() if only is None else len(only)) <= IMAGES_AT_ONCE:
        return restore_images(deletion, user, only)
    return enqueue("restore_images", deletion.project, {"deletion": deletion.pk, "only": only}, user=user)


def restore_job(run: Run) -> dict[str, int]:
    deletion = run.project.deletions.filter(pk=run.params["deletion"]).first()
    restored = deletion and restore_images(deletion, run.job.user, run.params["only"], run.progress)
    return asdict(restored or Restored())


def delete_images(
    project: Project,
    ids: Sequence[int],
    user: User | None,
    note: str = "",
    progress: Callable[[int, int], None] = lambda done, total: None,
    atomic: Callable[[], AbstractContextManager[object]] = transaction.atomic,
    only: QuerySet[Sample] | None = None,
) -> Deletion | None:
    """Their open rounds are cancelled. None if the project has none of these images.

    `only` is asked again under each image's lock, and spares an image that has left it.
    """
    deletion, names = None, list[str]()
    try:
        for batch in in_turns(sorted(ids), IMAGES_AT_ONCE):
            progress(len(names), len(ids))
            with atomic():
                if deletion:
                    entries.lock_restorable(deletion)
                locked = samples.lock(project.samples.filter(pk__in=batch).only("state", "name"))
                if only is not None:
                    locked = list(only.filter(pk__in=batch).only("state", "name").order_by("id"))
                if locked:
                    entry = deletion or project.deletions.create(
                        kind=Deletion.Kind.IMAGES, user=user, note=note
                    )
                    _trash(entry, locked)
            if locked:
                deletion = entry
                names += [sample.name for sample in locked]
    finally:
        # Also for those that went before an interruption.
        if deletion:
            entries.record(Action.DELETED, deletion, user, entries.first_names(names), images=len(names))
            # Screening brings back any copy that was set aside for one of them.
            enqueue("screen", project, coalesce=True)
    return deletion


def restore_images(
    deletion: Deletion,
    user: User | None,
    only: Collection[int] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Restored:
    """Each returns to its state, except that an image whose round was cancelled returns to the pool."""
    project, outcome, names = deletion.project, Restored(), list[str]()
    held = set(deletion.images.values_list("sample", flat=True))
    ids = sorted(held if only is None else held.intersection(only))
    try:
        for batch in in_turns(ids, IMAGES_AT_ONCE):
            progress(len(names), len(ids))
            with transaction.atomic():
                # Against an upload of the same image at this moment.
                projects.lock(project)
                entries.lock_restorable(deletion)
                locked = samples.lock(images_of(deletion).filter(pk__in=batch).select_related("trashed"))
                back = _untrash(project, locked, user)
                if not deletion.images.exists():
                    Deletion.objects.filter(pk=deletion.pk).delete()
            names += [sample.name for sample in back]
            outcome.added_again += len(locked) - len(back)
    finally:
        if names:
            entries.record(Action.UNDELETED, deletion, user, entries.first_names(names), images=len(names))
            enqueue("screen", project, coalesce=True)
            request_predictions(project)
    outcome.restored = len(names)
    return outcome


def _trash(deletion: Deletion, locked: Sequence[Sample]) -> None:
    TrashedImage.objects.bulk_create(
        TrashedImage(sample=sample, deletion=deletion, state_before=sample.state) for sample in locked
    )
    # Hidden checks on gold too, which `cancel_rounds` would leave.
    rounds = Round.objects.filter(sample__in=locked, closed_at=None)
    samples.close_seats(Seat.objects.filter(round__in=rounds))
    rounds.update(outcome=Round.Outcome.CANCELLED, closed_at=timezone.now())
    samples.move(locked, Sample.State.TRASHED, deletion.note, deletion.user)


def _untrash(project: Project, locked: Sequence[Sample], user: User | None) -> list[Sample]:
    twins = project.samples.filter(sha256__in={sample.sha256 for sample in locked})
    present = set(twins.values_list("sha256", "page"))
    back = [sample for sample in locked if (sample.sha256, sample.page) not in present]
    by_state = defaultdict(list)
    for sample in back:
        before = Sample.State(sample.trashed.state_before)
        by_state[Sample.State.POOL if before in Sample.IN_ROUND else before].append(sample)
    for state, own in by_state.items():
        samples.move(own, state, RESTORED, user)
    TrashedImage.objects.filter(sample__in=back).delete()
    return back
