"""Watched folders and S3 prefixes, which feed a project as the line produces frames."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from annotation.audit import services as audit
from annotation.bulk import batched, in_turns
from annotation.errors import Conflict
from annotation.intake.services import batches
from annotation.intake.services.ingest import FILES_PER_TRANSACTION, note_other_files, take_in
from annotation.intake.services.locations import Unreachable, location_at
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.models import Action, Batch, Job, Project, User, Watch, WatchedFile
from annotation.projects.services import notices, projects
from labeling.errors import InputError
from labeling.imaging.names import is_archive
from labeling.imaging.sources import Entry, images_among, unpack
from labeling.messages import phrase
from labeling.quality.tags import parse_new

# A file is taken once it has been seen unchanged for this long. The writer's clock plays no part.
SETTLE = timedelta(seconds=5)
UNFINISHED = (".part", ".partial", ".tmp", ".crdownload", ".filepart", "~")
# Every scan looks at new files and at the latest so many. Older ones are looked at only this often.
RECENT_FILES = 2000
FULL_SCAN_SECONDS = 300


@transaction.atomic
def add_watch(project: Project, location: str, tags: Iterable[str] = (), user: User | None = None) -> Watch:
    """Adding a place that is watched already sets its tags."""
    address = location_at(location).address
    projects.lock(project)
    same = (watch for watch in project.watches.all() if _address_of(watch) == address)
    watch = next(same, None) or Watch(project=project, location=location)
    watch.tags = list(map(str, parse_new(tags)))
    watch.save()
    audit.record(Action.WATCH_ADDED, user, project, location, after={"tags": watch.tags})
    enqueue("watch", project, coalesce=True)
    return watch


@transaction.atomic
def remove_watch(watch: Watch, user: User | None = None) -> None:
    """The images that it brought stay."""
    audit.record(Action.WATCH_REMOVED, user, watch.project, watch.location)
    _tell_admins(watch, "")
    watch.delete()


def queue_scans() -> None:
    scans = Job.objects.filter(kind="watch")
    # One every few seconds would bury the jobs that people look for.
    scans.exclude(status__in=Job.ACTIVE).filter(
        finished_at__lt=timezone.now() - timedelta(seconds=5)
    ).delete()
    busy = scans.filter(status__in=Job.ACTIVE).values("project")
    for project in Project.objects.unarchived().filter(watches__isnull=False).exclude(pk__in=busy).distinct():
        enqueue("watch", project, coalesce=True)


def scan_watches(run: Run) -> None:
    for watch in run.project.watches.all():
        error, began = "", timezone.now()
        try:
            # The watch may be removed, or today's batch undone, while it is scanned.
            with suppress(IntegrityError, Conflict):
                _scan(run, watch)
        except (Unreachable, InputError, OSError) as failure:
            error = str(failure)
        Watch.objects.filter(pk=watch.pk).update(checked_at=began, error=error)
        if error != watch.error:
            _tell_admins(watch, error)


def _tell_admins(watch: Watch, error: str) -> None:
    if error:
        text = phrase("No images are coming from {location}. {cause}", location=watch.location, cause=error)
        notices.notify(watch.project, text, link="/upload", key=f"watch {watch.pk}")
    else:
        notices.withdraw(watch.project, f"watch {watch.pk}")


def _address_of(watch: Watch) -> str | None:
    with suppress(InputError):
        return location_at(watch.location).address
    return None


def _scan(run: Run, watch: Watch) -> None:
    ready = _settled_files(watch)
    done = 0
    for part in batched(list(ready), FILES_PER_TRANSACTION):
        run.progress(done, len(ready), watch.location)
        errors = _take(batches.todays_batch(watch), part)
        with run.transaction():
            watch.files.filter(pk__in=[ready[entry] for entry in part]).update(is_taken=True)
            for entry in part:
                if errors.get(entry.name):
                    watch.files.filter(pk=ready[entry]).update(error=errors[entry.name])
        done += len(part)


def _take(batch: Batch, entries: Sequence[Entry]) -> dict[str, str]:
    """Why each file was refused, by name."""
    plain = [entry for entry in entries if not is_archive(entry.name)]
    images = images_among(plain)
    note_other_files(batch, plain, images)
    errors = {receipt.name: receipt.error for receipt in take_in(batch.project, images, batch)}
    for archive in (entry for entry in entries if is_archive(entry.name)):
        with unpack(archive) as members:
            receipts = take_in(batch.project, images_among(members), batch)
            refused = [receipt for receipt in receipts if receipt.error]
        causes = [
            one.error
            if one.name == archive.name
            else phrase("{file}: {cause}", file=one.name, cause=one.error)
            for one in refused[:5]
        ]
        errors[archive.name] = phrase("{causes: }", causes=causes) if causes else ""
    return errors


def _settled_files(watch: Watch) -> dict[Entry, int]:
    """Bring the record up to date, and give the files that have held still, and their ids."""
    # Not as model instances: this runs every few seconds, over all that a line has ever produced.
    files, old_names = watch.files.all(), set()
    if not _is_full_scan_due(watch):
        newest_old = files.order_by("-id").values_list("id", flat=True)[RECENT_FILES : RECENT_FILES + 1]
        is_old = {"pk__lte": next(iter(newest_old), 0), "is_taken": True, "error": ""}
        old_names = set(files.filter(**is_old).values_list("name", flat=True))
        files = files.exclude(**is_old)
    rows = files.values_list("name", "stamp", "id", "is_taken", "error", "stamped_at", named=True)
    known = {(row.name, row.stamp): row for row in rows}

    # Frames are mostly named by their time. If they are not, the first of the recent names is early too.
    since = min((name for name, _ in known), default="") if old_names else ""
    settled_by = timezone.now() - SETTLE
    ready, new, listed = {}, [], set()
    for entry, stamp in location_at(watch.location).listing(old_names, since):
        listed.add(entry.name)
        if entry.name.lower().endswith(UNFINISHED) or entry.name in old_names:
            continue
        file = known.pop((entry.name, stamp), None)
        if file is None:
            new.append(WatchedFile(watch=watch, name=entry.name, stamp=stamp))
        elif not file.is_taken and file.stamped_at <= settled_by:
            ready[entry] = file.id
    # What is left has gone or changed. But a share that is not mounted looks empty, and will come back.
    is_whole = listed and not old_names
    outdated = [
        file.id
        for file in known.values()
        if is_whole or file.name in listed or file.error or not file.is_taken
    ]
    for ids in in_turns(outdated):
        watch.files.filter(pk__in=ids).delete()
    for part in in_turns(new):
        WatchedFile.objects.bulk_create(part)
    return ready


def _is_full_scan_due(watch: Watch) -> bool:
    if watch.checked_at is None or watch.error:
        return True
    return (
        timezone.now().timestamp() // FULL_SCAN_SECONDS != watch.checked_at.timestamp() // FULL_SCAN_SECONDS
    )
