"""Guidelines as they are shown."""

from typing import Any

from django.db.models import QuerySet

from annotation.models import Project, Sample
from annotation.projects.queries.markdown import named_in, to_html
from labeling.shapes import to_json
from labeling.simulation import examples

MAX_ILLUSTRATIONS = 100


def gold_named_in(project: Project, text: str) -> QuerySet[Sample]:
    """An image that has been reopened is left out, or its next annotators would see the old answer."""
    ids = sorted(map(int, named_in(text, "gold")))[:MAX_ILLUSTRATIONS]
    return project.samples.filter(pk__in=ids, state=Sample.State.GOLD)


def rendered(project: Project, text: str) -> dict[str, Any]:
    """Its HTML, and the illustrations that can be shown, by their address in the text."""
    base = f"/api/projects/{project.slug}/guidelines"
    illustrations: dict[str, dict[str, Any]] = {}
    picture_ids = sorted(map(int, named_in(text, "picture")))[:MAX_ILLUSTRATIONS]
    for picture in project.guidelines_pictures.filter(pk__in=picture_ids):
        illustrations[f"picture:{picture.pk}"] = {"href": f"{base}/pictures/{picture.pk}/", "marks": None}
    for name in named_in(text, "example") & set(examples.NAMES):
        marks = {"view": [0, 0, *examples.SIZE], "shapes": to_json(examples.example(name).shapes)}
        illustrations[f"example:{name}"] = {"href": f"{base}/examples/{name}/", "marks": marks}
    for sample in gold_named_in(project, text).select_related("label"):
        assert sample.label
        marks = {"view": view_of(sample), "shapes": sample.label.shapes}
        illustrations[f"gold:{sample.pk}"] = {"href": f"{base}/gold/{sample.pk}/", "marks": marks}
    return {"html": to_html(text), "illustrations": illustrations}


def view_of(sample: Sample) -> list[float]:
    return list(sample.region or (0, 0, sample.width, sample.height))
