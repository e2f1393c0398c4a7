"""Uploaded files, on their way from the web process to a worker.

One request's files travel as one stored bundle: a zip of numbered members, whose names are in the job.
"""

from collections.abc import Sequence
from functools import partial
from typing import IO, Any
from uuid import uuid4
from zipfile import ZipFile

from django.core.files.storage import default_storage
from django.db import transaction

from annotation.bulk import in_turns
from annotation.files import storage
from annotation.intake.services import batches
from annotation.intake.services.ingest import note_other_files, take_in
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.models import Batch, BatchFile, Job, Project, Sample, User
from labeling.imaging.archives import open_member
from labeling.imaging.names import clean_name, is_archive
from labeling.imaging.sources import Entry, images_among, unpack
from labeling.messages import Message
from labeling.quality.tags import parse_new

MAX_LISTED_ERRORS = 1000
CUT_SHORT = Message(
    "upload_stopped", "The upload was cancelled or failed before this file was taken in whole."
)


def queue_upload(
    project: Project,
    bundle: IO[bytes],
    names: Sequence[str],
    user: User,
    batch: Batch | None = None,
    tags: str = "",
) -> Job:
    """The files join `batch`, or a new one with these tags."""
    names = [clean_name(name) for name in names]
    if batch:
        batches.check_not_undone(batch)
    parse_new(tags)
    stored = storage.put(f"uploads/{uuid4().hex}.zip", bundle)
    with transaction.atomic():
        batch = batch or batches.open_batch(project, Batch.Source.UPLOAD, names, user, tags)
        return enqueue("ingest", project, {"bundle": stored, "names": names, "batch": batch.pk}, user=user)


def ingest_upload(run: Run) -> None:
    # An upload that version 0.1.0 queued has no batch.
    batch = run.project.batches.filter(pk=run.params.get("batch", 0)).first() or batches.open_batch(
        run.project, Batch.Source.UPLOAD, run.params["names"], run.job.user
    )
    with default_storage.open(run.params["bundle"]) as file, ZipFile(file) as bundle:
        uploaded = [
            Entry(name, partial(open_member, bundle, member, is_archive(name)))
            for name, member in zip(run.params["names"], bundle.infolist(), strict=True)
        ]
        with unpack(*uploaded) as entries:
            # A file chosen by itself was meant as an image; one in a folder may be anything.
            images = images_among(entries, named={entry.name for entry in uploaded if "/" not in entry.name})
            result: dict[str, Any] = {"added": 0, "known": 0, "ignored": len(entries) - len(images)}
            errors = []
            note_other_files(batch, entries, images)
            for receipt in take_in(run.project, images, batch, run.progress):
                result["added" if receipt.is_new else "known"] += len(receipt.samples)
                if receipt.error:
                    errors.append({"file": receipt.name, "reason": receipt.error})
    run.finish(result | {"refused": len(errors), "errors": errors[:MAX_LISTED_ERRORS]})
    _remove_bundle(run.job)


def remove_finished_uploads() -> None:
    """Those of jobs that failed or were cancelled."""
    for job in Job.objects.filter(kind="ingest", params__has_key="bundle").exclude(status__in=Job.ACTIVE):
        if job.status != Job.Status.DONE:
            _note_lost_files(job)
        _remove_bundle(job)


def _note_lost_files(job: Job) -> None:
    if not (batch := Batch.objects.filter(pk=job.params.get("batch", 0)).first()):
        return
    for names in in_turns(job.params["names"]):
        taken_in = Sample.with_trashed.filter(batch=batch, name__in=names).values_list("name", flat=True)
        noted = batch.files.filter(name__in=names).values_list("name", flat=True)
        lost = sorted({*names} - {*taken_in, *noted})
        batches.save_notes(batches.note(batch, BatchFile.Outcome.REFUSED, name, CUT_SHORT) for name in lost)


def _remove_bundle(job: Job) -> None:
    default_storage.delete(job.params["bundle"])
    Job.objects.filter(pk=job.pk).update(params={})
