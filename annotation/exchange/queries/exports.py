"""What goes into an export."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from annotation.bulk import batched
from annotation.files.storage import open_stored
from annotation.models import Label, Project, Release, Sample
from labeling.evaluation.splits import SPLITS
from labeling.formats.dataset import Item
from labeling.quality.tags import Tag
from labeling.shapes import Region, from_json

# Labels in memory at once.
PAGE = 250


class Pick(NamedTuple):
    """A label to export. Labels never change, so a list of these stays true however long the export takes."""

    label_id: int
    region: Region | None
    split: str = ""
    grade: str = ""
    tags: Sequence[str] = ()


def gold_picks(project: Project) -> list[Pick]:
    gold = project.samples.filter(state=Sample.State.GOLD).order_by("id")
    tags = tag_texts(project)
    return [
        Pick(label, region, tags=tags[id]) for id, label, region in gold.values_list("id", "label", "region")
    ]


def tag_texts(project: Project) -> dict[int, list[str]]:
    """By sample id. One without tags gives an empty list."""
    texts = defaultdict(list)
    rows = project.tags.filter(sample__state=Sample.State.GOLD).values_list("sample", "key", "value")
    for sample, key, value in sorted(rows):
        texts[sample].append(str(Tag(key, value)))
    return texts


def release_picks(release: Release) -> list[Pick]:
    rows = release.items.order_by("sample_id").values_list("label", "region", "split", "grade", "tags")
    return sorted(
        (Pick(*row[:-1], tags=row[-1] or ()) for row in rows), key=lambda pick: SPLITS.index(pick.split)
    )


def items_of(picks: Sequence[Pick], with_images: bool) -> Iterator[Item]:
    columns = [f"sample__{name}" for name in ("name", "width", "height", "file", "sha256", "page")]
    for batch in batched(picks, PAGE):
        labels = Label.objects.filter(pk__in=[pick.label_id for pick in batch])
        rows = {id: row for id, *row in labels.values_list("id", "shapes", "attributes", *columns)}
        for label_id, region, split, grade, tags in batch:
            shapes, attributes, name, width, height, file, sha256, page = rows[label_id]
            opener = partial(open_stored, file) if with_images else None
            yield Item(
                name,
                width,
                height,
                from_json(shapes),
                attributes,
                split,
                grade,
                region,
                opener,
                sha256,
                page,
                tags,
            )


def exported_classes(project: Project, used: Collection[str] | None = None) -> dict[str, str]:
    """Key -> label, for the classes in use and the retired ones that gold still holds (or that are `used`).

    A class goes by its name, except that the kind's own go by their plainer keys until they are renamed.
    """
    gold = project.samples.filter(state=Sample.State.GOLD)
    labels: dict[str, str] = {}
    for entry in project.classes:
        key, name = entry["key"], entry["name"]
        if entry["retired"] and not (
            gold.filter(label__shapes__has_key=key).exists() if used is None else key in used
        ):
            continue
        label = key if project.kind.default_classes.get(key) == name else name
        labels[key] = f"{label} ({key})" if label in labels.values() else label
    return labels
