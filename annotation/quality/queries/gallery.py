"""Finding a project's images."""

from collections.abc import Mapping
from datetime import datetime, time
from typing import Any, Literal, TypedDict

from django.db.models import F, Q, QuerySet, Subquery
from django.utils import timezone

from annotation.intake.queries.batches import from_source, in_batch
from annotation.models import Project, Sample, ScoredAnswer, User
from annotation.quality.queries import suspects
from annotation.quality.queries.blindness import images_in_hand, shows_predictions
from annotation.quality.queries.tags import having
from annotation.workflow.queries import answers
from labeling.shapes import ShapesJson

PAGE_SIZE = 48
RANGES = ("count", "overhang", "uncertainty")
# A leading minus reverses an order. Images without the value come last either way.
ORDERS: dict[str, F | Subquery] = {
    "added": F("id"),
    "model_uncertainty": suspects.MODEL_UNCERTAINTY,
    **{name: F(name) for name in ("name", *RANGES)},
}


class Image(answers.Image):
    state: str
    # What screening found, or `manual`, and the same in words.
    verdict: str
    reason: str
    priority: int
    count: int | None
    overhang: float | None
    uncertainty: float | None
    attributes: list[str]
    shapes: ShapesJson | None
    shapes_from: Literal["label", "prediction"] | None
    suspicion: suspects.Suspicion | None


class Gallery(TypedDict):
    total: int
    page: int
    pages: int
    images: list[Image]


def matching(project: Project, wanted: Mapping[str, Any]) -> QuerySet[Sample]:
    """`wanted` is as the API's filter describes it."""
    found = project.samples.all()
    if states := wanted.get("state"):
        found = found.filter(state__in=states)
    if name := wanted.get("name"):
        found = found.filter(name__icontains=name)
    if keys := wanted.get("attribute"):
        bits = project.kind.attribute_bits(project.kind.validate_attributes(keys))
        found = found.alias(held=F("attribute_bits").bitand(bits)).filter(held=bits)
    if tags := wanted.get("tag"):
        found = found.filter(having(project, tags))
    if batch := wanted.get("batch"):
        found = found.filter(in_batch(batch))
    if source := wanted.get("source"):
        found = found.filter(from_source(source))
    if first := wanted.get("added_from"):
        found = found.filter(created_at__gte=timezone.make_aware(datetime.combine(first, time.min)))
    if last := wanted.get("added_until"):
        found = found.filter(created_at__lte=timezone.make_aware(datetime.combine(last, time.max)))
    for field in RANGES:
        for end, lookup in (("min", "gte"), ("max", "lte")):
            if (limit := wanted.get(f"{end}_{field}")) is not None:
                found = found.filter(**{f"{field}__{lookup}": limit})
    if annotator := wanted.get("annotator"):
        answers = ScoredAnswer.objects.filter(Q(is_mistake=True) if wanted.get("mistakes") else Q())
        found = found.filter(pk__in=answers.filter(user=annotator).values("sample"))
    if doubt := wanted.get("suspect"):
        found = found.filter(suspects.suspect_gold(project, doubt))
    return found


def gallery(project: Project, viewer: User, found: QuerySet[Sample], order: str, page: int) -> Gallery:
    """A page past the end gives the last one, as happens after an action empties it."""
    total = found.count()
    pages = max(-(-total // PAGE_SIZE), 1)
    page = min(page, pages)
    ids = _page_of_ids(found, order, (page - 1) * PAGE_SIZE, min(page * PAGE_SIZE, total), total)
    samples, in_hand = with_marks().in_bulk(ids), images_in_hand(viewer)
    images = [image(project, samples[pk], in_hand) for pk in ids]
    return {"total": total, "page": page, "pages": pages, "images": images}


def with_marks() -> QuerySet[Sample]:
    """Samples with all that `image` reads."""
    samples = Sample.objects.annotate(is_flagged=suspects.IS_FLAGGED)
    return samples.select_related("prediction", *suspects.RELATED).defer(
        "prediction__features", "prediction__scores", "prediction__signals"
    )


def image(project: Project, sample: Sample, in_hand: set[int]) -> Image:
    label = None if sample.pk in in_hand else sample.label
    prediction = sample.prediction if shows_predictions(sample, in_hand) else None
    return {
        **answers.image_of(sample),
        "state": sample.state,
        "verdict": sample.verdict,
        "reason": sample.reason,
        "priority": sample.priority,
        "count": sample.count if label else None,
        "overhang": sample.overhang if label else None,
        "uncertainty": sample.uncertainty if prediction else None,
        "attributes": label.attributes if label else [],
        "shapes": label.shapes if label else prediction.shapes if prediction else None,
        "shapes_from": "label" if label else "prediction" if prediction else None,
        "suspicion": suspects.suspicion(project, sample) if label else None,
    }


def ids_in_order(found: QuerySet[Sample], order: str = "added") -> QuerySet[Sample, int]:
    field = ORDERS[order.removeprefix("-")]
    keys = (field.desc(nulls_last=True), "-id") if order[0] == "-" else (field.asc(nulls_last=True), "id")
    return found.order_by(*keys).values_list("id", flat=True)


def _page_of_ids(found: QuerySet[Sample], order: str, start: int, stop: int, total: int) -> list[int]:
    """Only ids are sorted, and from the nearer end: both make a deep page far cheaper."""
    ids = ids_in_order(found, order)
    if start <= total - stop:
        return list(ids[start:stop])
    return list(ids.reverse()[total - stop : total - start])[::-1]
