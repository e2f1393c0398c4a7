"""Carrying out an import: its rows are staged in short transactions, and then all appear in one."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.db import transaction

from annotation.audit import services as audit
from annotation.bulk import in_turns
from annotation.errors import Conflict
from annotation.exchange.services import splits
from annotation.exchange.services.imports import classes
from annotation.exchange.services.imports.plan import Match, Plan, Progress
from annotation.exchange.services.imports.report import Options, Report
from annotation.exchange.services.imports.staging import Draft, Stage
from annotation.intake.services import batches, ingest
from annotation.jobs.table import enqueue
from annotation.learning.services import predictions
from annotation.models import Action, Batch, BatchFile, Job, Project, Sample, User
from annotation.projects.services import projects
from annotation.workflow.services import samples
from labeling.evaluation.splits import TRAIN
from labeling.imaging.sources import Entry, walk
from labeling.messages import phrase

IMAGES_PER_TRANSACTION = 250

Atomic = Callable[[], AbstractContextManager[Any]]


def import_paths(project: Project, paths: Sequence[Path], options: Options, **more: Any) -> Report:
    """`import_labels` for files, folders and zips on this machine."""
    with walk(paths) as entries:
        return import_labels(project, entries, options, names=[paths[0].absolute().name], **more)


def import_labels(
    project: Project,
    entries: Sequence[Entry],
    options: Options,
    user: User | None = None,
    progress: Progress = lambda done, total, message: None,
    atomic: Atomic = transaction.atomic,
    on_applied: Callable[[Report], None] = lambda report: None,
    names: Sequence[str] = (),
) -> Report:
    """Import all that the report counts, or nothing if it has obstacles.

    `on_applied` runs inside the last transaction. The batch is named after `names`, or else the entries.
    """
    plan = Plan(project, entries, options, progress)
    report = plan.report
    if report.obstacles or options.dry_run:
        return report
    stored = _store_images(plan, progress)
    if report.obstacles:
        return report

    names = names or [entry.name for entry in entries]
    batch = batches.open_batch(project, Batch.Source.IMPORT, names, user, options.tags, is_pending=True)
    stage = Stage(batch, options.target, classes.foreseen_keys(plan), plan.fixed_splits)
    try:
        _stage_known_images(plan, stage, progress, atomic)
        new = [match for match in plan.matches if not match.image.id]
        new_images = dict(zip((stored[match.image.sha256] for match in new), stage.drafts(new), strict=True))
        progress(report.images, report.images, phrase("Saving"))
        with atomic():
            with transaction.atomic():
                _publish(plan, stage, new_images)
                transaction.set_rollback(bool(report.obstacles))
            if not report.obstacles:
                on_applied(report)
    finally:
        Stage.discard_if_pending(batch)
    if report.is_applied and options.target == "prelabel":
        stage.remove_replaced_predictions()
    return report


def screen_new_images(project: Project, report: Report) -> Job | None:
    """Screening never sets gold aside, but it ties copies together so that they share a split."""
    return enqueue("screen", project, coalesce=True) if report.is_applied and report.new_images else None


def _store_images(plan: Plan, progress: Progress) -> dict[str, ingest.StoredImage]:
    """Only now are the new images decoded, so a damaged one may still turn up."""
    stored: dict[str, ingest.StoredImage] = {}

    def store(match: Match) -> None:
        if match.image.entry:
            progress(len(stored), plan.report.new_images, phrase("Storing images"))
            [stored[match.image.sha256]] = ingest.store(match.image.entry)

    plan.keep(store)
    return stored


def _stage_known_images(plan: Plan, stage: Stage, progress: Progress, atomic: Atomic) -> None:
    known = sorted(
        ((match.image.id, match) for match in plan.matches if match.image.id), key=lambda pair: pair[0]
    )
    done = 0
    for part in in_turns(known, IMAGES_PER_TRANSACTION):
        progress(done, len(known), phrase("Saving"))
        ids, matches = zip(*part, strict=True)
        drafts = dict(zip(ids, stage.drafts(matches), strict=True))
        with atomic():
            stage.save(drafts)
        done += len(part)
    for notes in in_turns(_take_notes(plan, stage.batch)):
        batches.save_notes(notes)


def _publish(plan: Plan, stage: Stage, new_images: dict[ingest.StoredImage, Draft]) -> None:
    """Takes the locks, checks that what was planned still holds, and makes the staged rows count."""
    project, batch, report = plan.project, stage.batch, plan.report
    projects.lock(project)
    if plan.options.target == "prelabel":
        predictions.lock_learning(project)
    new_ids = {sample.sha256: sample.pk for sample in ingest.register(project, list(new_images), batch)}
    stage.save({new_ids[image.sha256]: draft for image, draft in new_images.items()})

    def id_of(match: Match) -> int:
        return match.image.id or new_ids[match.image.sha256]

    rows = samples.lock(stage.samples.values_list("id", "state", "label"))
    standing = {id: (state, label) for id, state, label in rows}
    planned = {id_of(match) for match in plan.matches}
    plan.recheck(lambda match: standing.get(id_of(match), (Sample.State.SET_ASIDE, None)))
    if report.obstacles:
        return
    stage.withdraw(planned - {id_of(match) for match in plan.matches})

    project.refresh_from_db(fields=["classes"])
    classes_before = project.classes
    if plan.matches and classes.adopt(plan, batch.user) != stage.class_keys:
        raise Conflict("classes_changed", "The project's classes were changed meanwhile. Import again.")
    stage.publish()
    if TRAIN in plan.splits - plan.fixed_splits:
        training = {id_of(match) for match in plan.matches if match.record.split == TRAIN}
        splits.assign_splits(project, only=training, test=0)
    ingest.request_screening(project)

    report.is_applied, report.batch = True, batch.pk
    batches.save_notes(_take_notes(plan, batch))
    details = {
        "target": plan.options.target,
        "format": report.format,
        "labels": [asdict(use) for use in report.labels],
        "shapes": report.shapes,
        "replaced": report.replaced,
        "cancelled": report.cancelled,
        "classes": {"before": classes_before, "after": project.classes},
    }
    Batch.objects.filter(pk=batch.pk).update(is_pending=False, labeled=report.images, details=details)
    counts = {"target": plan.options.target, "images": report.images, "replaced": report.replaced}
    audit.record(Action.LABELS_IMPORTED, batch.user, project, batch.name, after=counts)


def _take_notes(plan: Plan, batch: Batch) -> list[BatchFile]:
    notes, plan.notes = plan.notes, []
    return [batches.note(batch, *note) for note in notes]
