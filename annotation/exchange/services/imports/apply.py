"""Carrying out an import: its rows are staged in short transactions, and then all appear in one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.db import transaction

from annotation.audit import services as audit
from annotation.bulk import batched, in_turns
from annotation.errors import Conflict
from annotation.exchange.services import splits
from annotation.exchange.services.imports import classes
from annotation.exchange.services.imports.plan import Match, Plan, Progress
from annotation.exchange.services.imports.report import Options, Report
from annotation.exchange.services.imports.staging import Stage
from annotation.intake.services import batches, ingest
from annotation.jobs.table import enqueue
from annotation.learning.services import predictions
from annotation.models import Action, Batch, BatchFile, Job, Project, Sample, User
from annotation.projects.services import projects
from annotation.workflow.services import samples
from labeling.evaluation.splits import TRAIN
from labeling.imaging.sources import Entry, walk
from labeling.messages import phrase

IMAGES_PER_TRANSACTION = 50

State = Sample.State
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
        _stage(plan.matches, stage, stored, atomic, progress)
        for notes in in_turns(_take_notes(plan, batch)):
            batches.save_notes(notes)
        _follow_twins(plan, stage, atomic)
        progress(report.images, report.images, phrase("Saving"))
        with atomic():
            with transaction.atomic():
                _publish(plan, stage)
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


def _stage(
    matches: Sequence[Match],
    stage: Stage,
    stored: Mapping[str, ingest.StoredImage],
    atomic: Atomic,
    progress: Progress = lambda done, total, message: None,
) -> None:
    """New images get their ids here. Making the drafts takes long enough to leave others their turn."""
    ordered = sorted(matches, key=lambda match: match.image.id or 0)
    for number, part in enumerate(batched(ordered, IMAGES_PER_TRANSACTION)):
        progress(number * IMAGES_PER_TRANSACTION, len(ordered), phrase("Saving"))
        drafts, new = stage.drafts(part), [match for match in part if not match.image.id]
        with atomic():
            if images := [stored[match.image.sha256] for match in new]:
                hidden = ingest.register_hidden(stage.batch.project, images, stage.batch)
                for match, sample in zip(new, hidden, strict=True):
                    match.image = match.image._replace(id=sample.pk, state=sample.state)
            stage.save(dict(zip(_ids_of(part), drafts, strict=True)))


def _follow_twins(plan: Plan, stage: Stage, atomic: Atomic) -> None:
    """If someone has added one of the new images meanwhile, its labels go to theirs."""
    if not (twins := stage.twins()):
        return
    overtaken = [match for match in plan.matches if match.image.content in twins]
    for part in in_turns(_ids_of(overtaken), IMAGES_PER_TRANSACTION):
        with atomic():
            stage.withdraw(part)
    for match in overtaken:
        match.image = twins[match.image.content]
    plan.check_states()
    _stage([match for match in plan.matches if match.image.content in twins], stage, {}, atomic)


def _follow_changes(plan: Plan, stage: Stage) -> None:
    """Lock the samples, and leave out any that can no longer take their labels."""
    rows = samples.lock(stage.samples.values_list("id", "state", "label"))
    standing, has_changed = {id: (state, label) for id, state, label in rows}, False
    for id, match in zip(_ids_of(plan.matches), plan.matches, strict=True):
        state, label = standing.get(id, (State.TRASHED, None))
        if (state, label) != (match.image.state, match.image.label):
            state = State.SET_ASIDE if state == State.TRASHED else state
            match.image, has_changed = match.image._replace(state=state, label=label), True
    if has_changed:
        plan.check_states()
    if not plan.report.obstacles:
        stage.withdraw(standing.keys() - _ids_of(plan.matches))


def _publish(plan: Plan, stage: Stage) -> None:
    """Takes the locks, checks that what was planned still holds, and makes the staged rows count."""
    project, batch, report = plan.project, stage.batch, plan.report
    projects.lock(project)
    if plan.options.target == "prelabel":
        predictions.lock_learning(project)
    _follow_twins(plan, stage, nullcontext)
    _follow_changes(plan, stage)
    if report.obstacles:
        return

    project.refresh_from_db(fields=["classes"])
    classes_before = project.classes
    if plan.matches and classes.adopt(plan, batch.user) != stage.class_keys:
        raise Conflict("classes_changed", "The project's classes were changed meanwhile. Import again.")
    stage.publish()
    if TRAIN in plan.splits - plan.fixed_splits:
        training = set(_ids_of(match for match in plan.matches if match.record.split == TRAIN))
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
    Batch.objects.filter(pk=batch.pk).update(
        is_pending=False, added=report.new_images, labeled=report.images, details=details
    )
    counts = {"target": plan.options.target, "images": report.images, "replaced": report.replaced}
    audit.record(Action.LABELS_IMPORTED, batch.user, project, batch.name, after=counts)


def _ids_of(matches: Iterable[Match]) -> list[int]:
    return [match.image.id for match in matches if match.image.id]


def _take_notes(plan: Plan, batch: Batch) -> list[BatchFile]:
    notes, plan.notes = plan.notes, []
    return [batches.note(batch, *note) for note in notes]
