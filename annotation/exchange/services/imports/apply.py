"""Carrying out an import, in one transaction."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
from django.db import transaction

from annotation.bulk import batched
from annotation.exchange.services import splits
from annotation.exchange.services.imports.images import Content
from annotation.exchange.services.imports.plan import Match, Plan, Progress
from annotation.exchange.services.imports.report import Options, Report
from annotation.intake.services import ingest
from annotation.jobs.table import enqueue
from annotation.learning.queries.learning import current_classes
from annotation.learning.services import predictions
from annotation.models import Job, Label, Prediction, Project, Sample, User
from annotation.projects.services import projects
from annotation.workflow.services import samples
from labeling.evaluation.splits import TRAIN, VALIDATION
from labeling.formats.mapping import class_for
from labeling.imaging.sources import Entry, walk
from labeling.kinds.base import Summary
from labeling.shapes import DECIMALS, Shapes
from labeling.workflow.decision import Source


def import_paths(project: Project, paths: Sequence[Path], options: Options, **more: Any) -> Report:
    """`import_labels` for files, folders and zips on this machine."""
    with walk(paths) as entries:
        return import_labels(project, entries, options, **more)


def import_labels(
    project: Project,
    entries: Sequence[Entry],
    options: Options,
    user: User | None = None,
    progress: Progress = lambda done, total, message: None,
    atomic: Callable[[], AbstractContextManager[Any]] = transaction.atomic,
    on_applied: Callable[[Report], None] = lambda report: None,
) -> Report:
    """Import all that the report counts, or nothing if it has obstacles.

    `on_applied` runs inside the transaction.
    """
    plan = Plan(project, entries, options, progress)
    report = plan.report
    if report.obstacles or options.dry_run:
        return report
    stored = _store_images(plan, progress)
    if report.obstacles:
        return report
    progress(report.images, report.images, "Saving")
    summaries = {}
    if options.target == "gold":
        summaries = {
            match.image.content: project.kind.summary(match.shapes, project.ignored_rules)
            for match in plan.matches
        }
    with atomic():
        with transaction.atomic():
            _save(plan, stored, summaries, user)
            transaction.set_rollback(bool(report.obstacles))
        if not report.obstacles:
            report.is_applied = True
            on_applied(report)
    return report


def screen_new_images(project: Project, report: Report) -> Job | None:
    """Screening never sets gold aside, but it ties copies together so that they share a split."""
    return enqueue("screen", project, coalesce=True) if report.is_applied and report.new_images else None


def _store_images(plan: Plan, progress: Progress) -> dict[str, ingest.StoredImage]:
    """Only now are the new images decoded, so a damaged one may still turn up."""
    stored: dict[str, ingest.StoredImage] = {}

    def store(match: Match) -> None:
        if match.image.entry:
            progress(len(stored), plan.report.new_images, "Storing images")
            [stored[match.image.sha256]] = ingest.store(match.image.entry)

    plan.keep(store)
    return stored


def _save(
    plan: Plan, stored: dict[str, ingest.StoredImage], summaries: dict[Content, Summary], user: User | None
) -> None:
    project = plan.project
    # This takes the project's lock.
    ids = {sample.sha256: sample.pk for sample in ingest.register(project, list(stored.values()), user)}

    def id_of(match: Match) -> int:
        return match.image.id or ids[match.image.sha256]

    if plan.options.target == "prelabel":
        predictions.lock_learning(project)
    lean = Sample.objects.only("state", "label", "prediction", "split")
    locked = {
        sample.pk: sample
        for batch in batched(sorted(map(id_of, plan.matches)))
        for sample in samples.lock(lean.filter(pk__in=batch))
    }
    plan.check_states(lambda match: (locked[id_of(match)].state, locked[id_of(match)].label_id))
    if plan.report.obstacles or not plan.matches:
        return

    keys = _class_keys(plan)
    for batch in batched(plan.matches):
        own = [locked[id_of(match)] for match in batch]
        shapes = [{keys[name]: rows for name, rows in match.shapes.items()} for match in batch]
        if plan.options.target == "gold":
            golds = [
                samples.NewGold(sample, marks, attributes, summary=summaries[match.image.content])
                for sample, marks, attributes, match in zip(
                    own, shapes, _attributes(own, batch), batch, strict=True
                )
            ]
            samples.make_gold(project, golds, Source.IMPORT, user)
        else:
            _add_prelabels(own, shapes)
    unsplit = [match for match in plan.matches if not locked[id_of(match)].split]
    _keep_splits(plan, {id_of(match): match.record.split for match in unsplit})
    ingest.request_screening(project)


def _attributes(own: Sequence[Sample], matches: Sequence[Match]) -> list[Sequence[str]]:
    """Where the files say nothing about attributes, those of the replaced gold carry over."""
    labels = Label.objects.filter(pk__in=[sample.label_id for sample in own if sample.label_id])
    earlier = dict(labels.values_list("sample", "attributes"))
    return [
        earlier.get(sample.pk, ()) if match.record.attributes is None else match.record.attributes
        for sample, match in zip(own, matches, strict=True)
    ]


def _class_keys(plan: Plan) -> dict[str, str]:
    """The key for each of the plan's classes, once those that are new or retired have been added."""
    project = plan.project
    known, active = project.class_names, current_classes(project)
    used = list(dict.fromkeys(use.target for use in plan.report.labels if use.target))
    if any(target not in active for target in used):
        # A project that nobody has worked in takes the files' classes, as they spell them, for its own.
        is_untouched = active == project.kind.default_classes and not (
            project.rounds.exists() or Label.objects.filter(sample__project=project).exists()
        )
        if is_untouched:
            known |= {
                key: normalize("NFKC", use.name)
                for use in plan.report.labels
                if (key := class_for(use.name, known))
            }
        wanted = dict.fromkeys(
            class_for(target, known) or target for target in [*([] if is_untouched else active), *used]
        )
        projects.set_classes(
            project, [{"key": key, "name": known[key]} if key in known else {"name": key} for key in wanted]
        )
    names = project.class_names
    return {target: str(class_for(target, names)) for target in used} | {key: key for key in known}


def _add_prelabels(own: Sequence[Sample], shapes: Sequence[Shapes]) -> None:
    # The field writes arrays as they are, far faster than lists of a million points.
    rounded = (
        {key: np.ascontiguousarray(rows.round(DECIMALS)) for key, rows in marks.items()} for marks in shapes
    )
    rows = [
        Prediction(sample_id=sample.pk, source="import", shapes=marks)
        for sample, marks in zip(own, rounded, strict=True)
    ]
    predictions.attach(own, rows)


def _keep_splits(plan: Plan, named: dict[int, str]) -> None:
    # Rounds need validation images. If the files name none, they must come out of the training set.
    fixed = plan.splits if VALIDATION in plan.splits else plan.splits - {TRAIN}
    splits.store_splits({id: split for id, split in named.items() if split in fixed})
    if TRAIN in plan.splits - fixed:
        splits.assign_splits(plan.project, only={id for id, split in named.items() if split == TRAIN}, test=0)
