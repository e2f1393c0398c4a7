"""Watched folders and S3 prefixes, which feed a project as the line produces frames."""

from contextlib import suppress
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from annotation.bulk import batched, in_turns, update_rows
from annotation.intake.services.ingest import FILES_PER_TRANSACTION, take_in
from annotation.intake.services.locations import Unreachable, location_at
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.models import Job, Project, Watch, WatchedFile
from annotation.projects.services import projects
from labeling.errors import InputError
from labeling.imaging.names import is_archive
from labeling.imaging.sources import Entry, images_among, unpack

# A file is taken once it has been seen unchanged for this long. The writer's clock plays no part.
SETTLE = timedelta(seconds=5)
UNFINISHED = (".part", ".partial", ".tmp", ".crdownload", ".filepart", "~")


@transaction.atomic
def add_watch(project: Project, location: str) -> Watch:
    address = location_at(location).address
    projects.lock(project)
    same = (watch for watch in project.watches.all() if _address_of(watch) == address)
    watch = next(same, None) or project.watches.create(location=location)
    enqueue("watch", project, coalesce=True)
    return watch


def _address_of(watch: Watch) -> str | None:
    with suppress(InputError):
        return location_at(watch.location).address
    return None


def remove_watch(watch: Watch) -> None:
    """The images that it brought stay."""
    watch.delete()


def queue_scans() -> None:
    scans = Job.objects.filter(kind="watch")
    # One every few seconds would bury the jobs that people look for.
    scans.exclude(status__in=Job.ACTIVE).filter(
        finished_at__lt=timezone.now() - timedelta(seconds=5)
    ).delete()
    busy = scans.filter(status__in=Job.ACTIVE).values("project")
    for project in Project.objects.filter(watches__isnull=False).exclude(pk__in=busy).distinct():
        enqueue("watch", project, coalesce=True)


def scan_watches(run: Run) -> None:
    for watch in run.project.watches.all():
        error = ""
        try:
            # The watch may be removed while it is scanned.
            with suppress(IntegrityError):
                _scan(run, watch)
        except (Unreachable, InputError, OSError) as failure:
            error = str(failure)
        Watch.objects.filter(pk=watch.pk).update(checked_at=timezone.now(), error=error)


def _scan(run: Run, watch: Watch) -> None:
    ready = _settled_files(watch)
    done = 0
    for batch in batched(ready, FILES_PER_TRANSACTION):
        run.progress(done, len(ready), watch.location)
        files = {entry.name: file for entry, file in batch}
        archives = [entry for entry, _ in batch if is_archive(entry.name)]
        plain = images_among([entry for entry, _ in batch if not is_archive(entry.name)])
        for receipt in take_in(run.project, plain):
            files[receipt.name].error = receipt.error
        for archive in archives:
            with unpack(archive) as members:
                receipts = take_in(run.project, images_among(members))
                errors = [f"{receipt.name}: {receipt.error}" for receipt in receipts if receipt.error]
            files[archive.name].error = " ".join(errors[:5]).removeprefix(f"{archive.name}: ")
        for file in files.values():
            file.is_taken = True
        with run.transaction():
            update_rows(list(files.values()), ["is_taken", "error"])
        done += len(batch)


def _settled_files(watch: Watch) -> list[tuple[Entry, WatchedFile]]:
    """Bring the record of the location up to date, and give the files that have held still."""
    # Not as model instances: this runs every few seconds, over all that a line has ever produced.
    rows = watch.files.values_list("name", "stamp", "id", "is_taken", "stamped_at", named=True)
    known = {(row.name, row.stamp): row for row in rows}
    settled_by = timezone.now() - SETTLE
    ready, new = [], []
    for entry, stamp in location_at(watch.location).listing():
        if entry.name.lower().endswith(UNFINISHED):
            continue
        file = known.pop((entry.name, stamp), None)
        if file is None:
            new.append(WatchedFile(watch=watch, name=entry.name, stamp=stamp))
        elif not file.is_taken and file.stamped_at <= settled_by:
            ready.append((entry, WatchedFile(pk=file.id)))
    # What is left has gone or changed.
    for outdated in in_turns([file.id for file in known.values()]):
        watch.files.filter(pk__in=outdated).delete()
    for batch in in_turns(new):
        WatchedFile.objects.bulk_create(batch)
    return ready
