"""Freezing the gold set."""

import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

import orjson
from django.db import IntegrityError
from django.utils import timezone

from annotation.bulk import batched
from annotation.errors import Conflict
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.models import Job, Label, Project, Release, ReleaseItem, Sample, Seat, User
from annotation.queries.releases import PAGE, Pick, exported_classes, items_of
from annotation.services.splits import assign_splits
from labeling.consensus import compare
from labeling.errors import InputError
from labeling.formats.card import card
from labeling.formats.dataset import GRADES
from labeling.shapes import from_json
from labeling.splits import SPLITS, TEST
from labeling.workflow import Route, Source

NAME = re.compile(r"\w[\w.-]{0,63}")
FACTS_VERSION = 1
# Deviation takes a matching for each image, so it is measured on an even sample of this many.
MEASURED_IMAGES = 500


def start_release(project: Project, name: str, note: str = "", user: User | None = None) -> Job:
    if not NAME.fullmatch(name):
        raise InputError("A release's name is up to 64 letters, digits, dots and dashes, such as v1.0.")
    if project.releases.filter(name=name).exists():
        raise _taken(name)
    gold = project.samples.filter(state=Sample.State.GOLD)
    if not gold.exists():
        raise InputError("There is no gold to release yet.")
    is_screening = project.jobs.filter(kind="screen", status__in=Job.ACTIVE).exists()
    if is_screening and gold.filter(fingerprint=None).exists():
        raise Conflict(
            "screening", "Imported gold is still being searched for copies, which must share a split."
        )
    return enqueue("release", project, {"name": name, "note": note}, user=user)


def release_named(project: Project, name: str) -> Release:
    if release := project.releases.filter(name=name).first():
        return release
    known = ", ".join(project.releases.order_by("id").values_list("name", flat=True)) or "none yet"
    raise InputError(f"There is no release {name}. This project has: {known}.")


def freeze(run: Run) -> None:
    project, name, note = run.project, run.params["name"], run.params["note"]
    assign_splits(project)
    # One query, so one moment's gold. Gold newer than the splits waits for the next release.
    gold = project.samples.filter(state=Sample.State.GOLD).exclude(split="").order_by("id")
    rows = list(gold.values_list("id", "label", "region", "split"))
    if not rows:
        raise InputError("There is no gold to release yet.")
    picks = [Pick(*row[1:]) for row in rows]
    grades, classes, counts = _count(project, picks, run.progress)
    run.progress(len(picks), len(picks), "Measuring agreement")
    now = timezone.now()
    facts = counts | _provenance(project, [pick.label_id for pick in picks])
    facts |= {"version": FACTS_VERSION, "date": now.date().isoformat(), "policy": asdict(project.policy)}
    with run.transaction():
        try:
            release = project.releases.create(
                name=name,
                note=note,
                author=run.job.user,
                created_at=now,
                classes=list(classes.items()),
                facts=facts,
                card=card(f"{project.name} {name}", note, facts),
            )
        except IntegrityError:
            raise _taken(name) from None
        for batch in batched(list(zip(rows, grades, strict=True))):
            ReleaseItem.objects.bulk_create(
                ReleaseItem(
                    release_id=release.pk,
                    sample_id=sample,
                    label_id=label,
                    region=region,
                    split=split,
                    grade=grade,
                )
                for (sample, label, region, split), grade in batch
            )
        run.finish({"release": release.pk, "name": name, "images": len(rows)})


def _taken(name: str) -> InputError:
    return InputError(f"There is already a release called {name}, and a release never changes.")


def _count(
    project: Project, picks: Sequence[Pick], progress: Callable[[int, int, str], None]
) -> tuple[list[str], dict[str, str], dict[str, Any]]:
    """Each image's grade, the classes to export, and the counts."""
    kind, grades, fingerprint = project.kind, [], hashlib.sha256()
    shapes: dict[str, Counter[str]] = defaultdict(Counter)
    attributes: dict[str, Counter[str]] = defaultdict(Counter)
    for done, item in enumerate(items_of(picks, with_images=False)):
        progress(done, len(picks), "Counting")
        grades.append(kind.difficulty(item.shapes, item.attributes) if item.split == TEST else "")
        for key, rows in item.shapes.items():
            shapes[key][item.split] += len(rows)
        for key in item.attributes:
            attributes[key][item.split] += 1
        content = [item.sha256, item.page, item.split, item.attributes, item.shapes]
        fingerprint.update(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_SORT_KEYS))

    def by_split(counts: Counter[str]) -> list[int]:
        return [counts[split] for split in SPLITS]

    # A class may have been added while this ran.
    project.refresh_from_db(fields=["classes"])
    classes = exported_classes(project, used=shapes)
    counts = {
        "images": len(picks),
        "fingerprint": fingerprint.hexdigest(),
        "splits": by_split(Counter(pick.split for pick in picks)),
        "grades": [{"name": grade, "count": grades.count(grade)} for grade in GRADES],
        "classes": [{"name": label, "counts": by_split(shapes[key])} for key, label in classes.items()],
        "attributes": [
            {"name": one.name, "counts": by_split(attributes[one.key])} for one in kind.attributes
        ],
    }
    return grades, classes, counts


def _provenance(project: Project, label_ids: Sequence[int]) -> dict[str, Any]:
    sources: Counter[str] = Counter()
    compared: list[int] = []
    from_prelabel = unanimous = 0
    for batch in batched(label_ids):
        labels = Label.objects.filter(pk__in=batch).order_by("id")
        rows = list(labels.values_list("source", "round", "round__route", "round__attempt"))
        answers = Counter(round_id for round_id, _ in _answers([row[1] for row in rows if row[1]], "id"))
        for source, round_id, route, attempt in rows:
            sources[source] += 1
            from_prelabel += route not in (None, Route.BLIND)
            if answers[round_id] > 1:
                compared.append(round_id)
                unanimous += source == Source.AGREEMENT and attempt == 1
    deviations = _deviations(project, compared[:: math.ceil(len(compared) / MEASURED_IMAGES) or 1])
    return {
        "sources": [{"name": source.value, "count": sources[source]} for source in Source if sources[source]],
        "from_prelabel": from_prelabel,
        "agreement": {
            "compared": len(compared),
            "unanimous": unanimous,
            "measured": len(deviations),
            "deviation_px": fmean(deviations) if deviations else None,
        },
    }


def _deviations(project: Project, round_ids: Sequence[int]) -> list[float]:
    deviations = []
    for batch in batched(round_ids, PAGE):
        answers = defaultdict(list)
        for round_id, shapes in _answers(batch, "shapes"):
            answers[round_id].append(from_json(shapes))
        deviations += [compare(project.kind, project.policy, own).deviation for own in answers.values()]
    return [deviation for deviation in deviations if deviation is not None]


def _answers(round_ids: Sequence[int], column: str) -> list[tuple[int, Any]]:
    # Filtered here and not by the database, whose planner would walk the index of all answered seats.
    seats = Seat.objects.filter(round__in=round_ids, stage=0).values_list("round", column, "status")
    return [(round_id, value) for round_id, value, status in seats if status == Seat.Status.ANSWERED]
