"""Removing for good. It goes in short transactions, and can be interrupted and started again at any point."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress

from django.db import models, transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.audit import services as audit
from annotation.bulk import in_turns
from annotation.errors import Conflict
from annotation.files import references, sharing
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.models import Action, Deletion, Job, Project, ReleaseItem, Sample, TrainedModel, User
from annotation.quality.services import statistics
from annotation.trash.queries import images_of, releases_holding, unreleased
from annotation.trash.services import entries, working_files
from annotation.trash.services.models import delete_old_rejected
from annotation.workflow.services import samples

# Each image takes its rounds, seats, labels and events with it.
IMAGES_AT_ONCE = 25
# A line leaves millions of rows.
IDS_AT_ONCE = 100_000

Progress = Callable[[int, int], None]


@transaction.atomic
def begin_purge(deletion: Deletion, user: User | None, withdraw_releases: Collection[str] = ()) -> None:
    """The point of no return. `withdraw_releases` must name every release that holds any of it."""
    entries.lock_restorable(deletion)
    releases = list(releases_holding(deletion))
    if {release.name for release in releases} - set(withdraw_releases):
        raise Conflict(
            "in_releases",
            "Purging this would withdraw these releases: {releases}. Confirm that first.",
            releases=[release.name for release in releases],
        )
    for release in releases:
        release.withdrawn_at = timezone.now()
        release.save(update_fields=["withdrawn_at"])
        audit.record(Action.RELEASE_WITHDRAWN, user, deletion.project, release.name)
    _mark_purging(deletion, user)


def request_purge(project: Project) -> Job:
    return enqueue("purge", project, coalesce=True)


def purge_job(run: Run) -> None:
    """A purged project takes this job's own row with it."""
    for deletion in list(run.project.deletions.filter(is_purging=True).order_by("id")):
        purge(deletion, run.progress)


def purge_expired() -> None:
    """The timed chore. Images in a release wait for an admin, however old they are."""
    delete_old_rejected()
    for deletion in Deletion.objects.filter(is_purging=False, at__lt=timezone.now() - Deletion.KEPT_FOR):
        if not deletion.images.exists() or unreleased(images_of(deletion)).exists():
            with suppress(Conflict), transaction.atomic():
                entries.lock_restorable(deletion)
                _mark_purging(deletion, None)
    busy = Job.objects.filter(kind="purge", status__in=Job.ACTIVE).values("project")
    for project in Project.with_trashed.filter(deletions__is_purging=True).exclude(pk__in=busy).distinct():
        request_purge(project)


def purge(deletion: Deletion, progress: Progress = lambda done, total: None) -> None:
    """Call `begin_purge` first."""
    match deletion.kind:
        case Deletion.Kind.IMAGES:
            _purge_images(deletion, progress)
        case Deletion.Kind.MODEL:
            _purge_model(deletion)
        case Deletion.Kind.PROJECT:
            _purge_project(deletion.project, progress)
    sharing.remove_discarded()


def _mark_purging(deletion: Deletion, user: User | None) -> None:
    Deletion.objects.filter(pk=deletion.pk).update(is_purging=True)
    if deletion.kind == Deletion.Kind.IMAGES:
        going = unreleased(images_of(deletion))
        subject = entries.first_names(list(going.values_list("name", flat=True)[: entries.SHOWN_NAMES + 1]))
        entries.record(Action.PURGED, deletion, user, subject, images=going.count())
    else:
        entries.record(Action.PURGED, deletion, user)


def _purge_images(deletion: Deletion, progress: Progress) -> None:
    project, going = deletion.project, unreleased(images_of(deletion))
    working_files.remove_exports(project)
    working_files.remove_idle_uploads(project)
    _delete_in_turns(
        ReleaseItem.objects.filter(release__project=project, release__withdrawn_at__isnull=False)
    )
    for batch in _turns(going, progress):
        unrecorded = statistics.unrecorded_tallies(project, batch)
        with transaction.atomic():
            statistics.lock_tallies(project)
            _keep_copies_together(batch)
            locked = samples.lock(unreleased(Sample.with_trashed.filter(pk__in=batch)).only("file"))
            statistics.forget_images(project, locked, unrecorded)
            _delete_images(locked)
        sharing.remove_discarded()
    # Images that a release still holds stay in the trash.
    if deletion.images.exists():
        Deletion.objects.filter(pk=deletion.pk).update(is_purging=False)
    else:
        deletion.delete()


def _keep_copies_together(purged: Sequence[int]) -> None:
    """Copies share a split through their tie to an original. One of them takes its place."""
    copies = Sample.with_trashed.filter(duplicate_of__in=purged).exclude(pk__in=purged)
    # With the purged images, so that all the locks are taken in one order.
    both = Sample.with_trashed.filter(pk__in=[*purged, *copies.values_list("id", flat=True)])
    locked = samples.lock(both.only("duplicate_of"))
    heirs: dict[int | None, int] = {}
    for copy in locked:
        if copy.pk not in purged and (heir := heirs.setdefault(copy.duplicate_of_id, copy.pk)) != copy.pk:
            Sample.with_trashed.filter(pk=copy.pk).update(duplicate_of=heir)


@transaction.atomic
def _purge_model(deletion: Deletion) -> None:
    model = TrainedModel.objects.filter(pk=deletion.model_id or 0)
    sharing.discard(model.select_for_update().values_list("file", "station_file").get())
    model.update(file="", station_file="")
    deletion.delete()


def _purge_project(project: Project, progress: Progress) -> None:
    working_files.remove_all(project)
    _delete_in_turns(ReleaseItem.objects.filter(release__project=project))
    for batch in _turns(Sample.with_trashed.filter(project=project).order_by("id"), progress):
        with transaction.atomic():
            _delete_images(samples.lock(Sample.with_trashed.filter(pk__in=batch).only("file")))
        sharing.remove_discarded()
    # Before their stations, or each station would have all of them changed in one transaction.
    _delete_in_turns(project.inspections.all())
    # The entry in the trash and this job go last, so that an interrupted purge is found again.
    for rows in _dependants(Project.with_trashed.filter(pk=project.pk)):
        if rows.model not in (Deletion, Job, *(model for model, _ in references.FILE_COLUMNS)):
            _delete_in_turns(rows)
    _delete_in_turns(project.jobs.exclude(kind="purge"))
    with transaction.atomic():
        sharing.discard(references.stored_files(project=project))
        Project.with_trashed.filter(pk=project.pk).delete()


def _turns(images: QuerySet[Sample], progress: Progress) -> Iterator[Sequence[int]]:
    ids = list(images.values_list("id", flat=True))
    for number, batch in enumerate(in_turns(ids, IMAGES_AT_ONCE)):
        progress(number * IMAGES_AT_ONCE, len(ids))
        yield batch


def _delete_images(locked: Sequence[Sample]) -> None:
    sharing.discard(sample.file for sample in locked)
    Sample.with_trashed.filter(pk__in=[sample.pk for sample in locked]).only("id").delete()


def _delete_in_turns(rows: QuerySet) -> None:
    """What depends on them first, since one row may have any number of dependants."""
    if rows.exists():
        for dependants in _dependants(rows):
            if dependants.model is not rows.model:
                _delete_in_turns(dependants)
        while ids := list(rows.values_list("pk", flat=True)[:IDS_AT_ONCE]):
            for batch in in_turns(ids):
                rows.model._base_manager.filter(pk__in=batch).delete()


def _dependants(rows: QuerySet) -> Iterator[QuerySet]:
    """The rows that deleting these would delete, table by table."""
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete is models.CASCADE:
            yield relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": rows})
