"""What a release says about itself: counts, grades, provenance and agreement."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import orjson

from annotation.bulk import batched
from annotation.exchange.queries.exports import PAGE, Pick, exported_classes, items_of
from annotation.models import Label, Project, Seat
from labeling.evaluation.splits import SPLITS, TEST
from labeling.formats.dataset import GRADES
from labeling.messages import phrase
from labeling.shapes import from_json
from labeling.workflow.consensus import compare
from labeling.workflow.decision import Route, Source

# Deviation takes a matching for each image, so it is measured on an even sample of this many.
MEASURED_IMAGES = 500


def contents(
    project: Project, picks: Sequence[Pick], progress: Callable[[int, int, str], None]
) -> tuple[list[str], dict[str, str], dict[str, Any]]:
    """Each image's grade, the classes to export, and the counts."""
    kind, grades, fingerprint = project.kind, [], hashlib.sha256()
    shapes: dict[str, Counter[str]] = defaultdict(Counter)
    attributes: dict[str, Counter[str]] = defaultdict(Counter)
    for done, item in enumerate(items_of(picks, with_images=False)):
        progress(done, len(picks), phrase("Counting"))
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


def provenance(project: Project, label_ids: Sequence[int]) -> dict[str, Any]:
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
