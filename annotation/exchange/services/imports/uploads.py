"""Imports through the API. Files wait in storage, since the worker may be on another machine."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from typing import IO, Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annotation.errors import Conflict
from annotation.exchange.services.exports import KEPT_FOR
from annotation.exchange.services.imports.apply import import_labels, screen_new_images
from annotation.exchange.services.imports.report import Options, Report
from annotation.exchange.services.imports.staging import remove_abandoned_stages
from annotation.files import storage
from annotation.jobs.execution import run_job
from annotation.jobs.handlers import LARGE
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.models import Job, LabelUpload, User
from labeling.errors import InputError
from labeling.imaging import limits
from labeling.imaging.names import clean_name, is_archive, is_junk
from labeling.imaging.sources import Entry, unpack
from labeling.quality.tags import parse_new

# Up to this much is imported during the request, without waiting for a worker.
AT_ONCE_BYTES = 2**20
LARGE_BYTES = 2**24


def add_files(upload: LabelUpload, files: Sequence[tuple[str, IO[bytes]]]) -> None:
    added = []
    for name, file in files:
        if not is_junk(name := clean_name(name)):
            size = file.seek(0, 2)
            if not is_archive(name):
                limits.check_file_size(size)
            stored = storage.put(f"imports/{upload.pk}-{secrets.token_hex(8)}", file)
            added.append({"name": name, "file": stored, "bytes": size})
    with transaction.atomic():
        upload.refresh_from_db(from_queryset=LabelUpload.objects.select_for_update())
        upload.files += added
        upload.save(update_fields=["files"])


def start_import(upload: LabelUpload, options: Options, user: User) -> Job:
    if not upload.files:
        raise InputError("no_files", "Add the label files first.")
    if len(upload.files) > limits.MAX_ARCHIVE_FILES:
        raise InputError(
            "too_many_files", "An import holds at most {most:,} files.", most=limits.MAX_ARCHIVE_FILES
        )
    parse_new(options.tags)
    size = sum(file["bytes"] for file in upload.files)
    params = {"upload": upload.pk, "options": asdict(options), LARGE: size > LARGE_BYTES}
    job = enqueue("import", upload.project, params, user=user)
    if size <= AT_ONCE_BYTES:
        run_job(job.pk)
        job.refresh_from_db()
    return job


def run_import(run: Run) -> dict[str, Any]:
    upload = run.project.label_uploads.filter(pk=run.params["upload"]).first()
    if upload is None:
        raise Conflict("expired", "Uploads are kept for a day. Add the files again.")

    def finish(report: Report) -> None:
        screen_new_images(run.project, report)
        run.finish(asdict(report))

    # A file that was sent twice, as after a dropped connection, counts once.
    files = {file["name"]: file["file"] for file in upload.files}
    with ExitStack() as stack:
        entries = []
        for name, stored in sorted(files.items()):
            # Among several archives, each one's name tells its files from the others'.
            shown = f"files/{name}" if is_archive(name) and sum(map(is_archive, files)) > 1 else name
            entries += stack.enter_context(unpack(Entry(shown, partial(storage.open_stored, stored))))
        report = import_labels(
            run.project,
            entries,
            Options(**run.params["options"]),
            run.job.user,
            run.progress,
            run.transaction,
            finish,
            names=list(files),
        )
    return asdict(report)


def remove_old_uploads() -> None:
    remove_abandoned_stages()
    for upload in LabelUpload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR):
        for file in upload.files:
            default_storage.delete(file["file"])
        upload.delete()
