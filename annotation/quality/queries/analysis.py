"""What the gold set is made of."""

from collections import Counter
from typing import TypedDict

from django.db import connection
from django.db.models import Aggregate, Count, Expression, F, Func, IntegerField, QuerySet, Sum, Value
from django.db.models.functions import Floor, Greatest

from annotation.models import Project, Sample
from labeling.quality.composition import Composition, bin_width, composition


class Histogram(TypedDict):
    """Bin n runs from start + n × width, up to but without the next."""

    start: float
    width: float
    images: list[int]


class ClassCount(TypedDict):
    key: str
    shapes: int
    # Those that have at least one.
    images: int


class Analysis(TypedDict):
    gold: int
    attributes: Composition
    # Where the project chooses its classes. A retired one is listed while gold holds it.
    classes: list[ClassCount] | None
    # The longer side, in pixels.
    resolution: Histogram | None
    # The kind's own: each image's shortest overhang in pixels, and its number of anodes or boxes.
    overhang: Histogram | None
    count: Histogram | None


def analysis(project: Project) -> Analysis:
    gold = project.samples.filter(state=Sample.State.GOLD)
    images_by_bits = dict(gold.values_list("attribute_bits").annotate(images=Count("*")))
    return {
        "gold": sum(images_by_bits.values()),
        "attributes": composition(project.kind, images_by_bits),
        "classes": _classes(project, gold) if project.kind.classes_editable else None,
        "resolution": _histogram(gold, Greatest("width", "height")),
        "overhang": _histogram(gold, Floor("overhang")),
        "count": _histogram(gold, F("count")),
    }


def _classes(project: Project, gold: QuerySet[Sample]) -> list[ClassCount]:
    """Counted by the database, which is several times faster than reading every label."""
    sums: dict[str, Aggregate] = {}
    for number, entry in enumerate(project.classes):
        shapes = _shapes_of_class(entry["key"])
        sums |= {f"shapes_{number}": Sum(shapes, default=0), f"images_{number}": Count(shapes)}
    found = gold.aggregate(**sums)
    return [
        {"key": entry["key"], "shapes": found[f"shapes_{number}"], "images": found[f"images_{number}"]}
        for number, entry in enumerate(project.classes)
        if found[f"images_{number}"] or not entry["retired"]
    ]


def _shapes_of_class(key: str) -> Func:
    """Their number in an image's label, or NULL. Django's lookups would take the key "1" for an index."""
    shapes, number = F("label__shapes"), IntegerField()
    if connection.vendor == "postgresql":
        rows = Func(shapes, Value(key), function="JSONB_EXTRACT_PATH")
        return Func(rows, function="JSONB_ARRAY_LENGTH", output_field=number)
    return Func(shapes, Value(f'$."{key}"'), function="JSON_ARRAY_LENGTH", output_field=number)


def _histogram(samples: QuerySet[Sample], whole_number: Expression | F) -> Histogram | None:
    groups = samples.annotate(value=whole_number).values_list("value").annotate(images=Count("*"))
    images = {int(value): number for value, number in groups if value is not None}
    if not images:
        return None
    width = bin_width(max(images) - min(images))
    bins: Counter[int] = Counter()
    for value, number in images.items():
        bins[value // width] += number
    return {
        "start": min(bins) * width,
        "width": width,
        "images": [bins[index] for index in range(min(bins), max(bins) + 1)],
    }
