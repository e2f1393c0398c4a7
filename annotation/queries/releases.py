"""What goes into an export, and how two releases differ."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO, NamedTuple, cast

from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef

from annotation.bulk import batched
from annotation.models import Label, Project, Release, Sample
from labeling.errors import InputError
from labeling.formats.dataset import Item
from labeling.shapes import Region, from_json
from labeling.splits import SPLITS

# Labels in memory at once.
PAGE = 250
EXAMPLES = 50


class Pick(NamedTuple):
    """A label to export. Labels never change, so a list of these stays true however long the export takes."""

    label_id: int
    region: Region | None
    split: str = ""
    grade: str = ""


@dataclass(frozen=True)
class Change:
    count: int
    # The first few images, as {"id", "name"}.
    examples: list[dict[str, Any]]


def gold_picks(project: Project) -> list[Pick]:
    gold = project.samples.filter(state=Sample.State.GOLD).order_by("id")
    return [Pick(*row) for row in gold.values_list("label", "region")]


def release_picks(release: Release) -> list[Pick]:
    rows = release.items.order_by("sample_id").values_list("label", "region", "split", "grade")
    return sorted((Pick(*row) for row in rows), key=lambda pick: SPLITS.index(pick.split))


def items_of(picks: Sequence[Pick], with_images: bool) -> Iterator[Item]:
    columns = [f"sample__{name}" for name in ("name", "width", "height", "file", "sha256", "page")]
    for batch in batched(picks, PAGE):
        labels = Label.objects.filter(pk__in=[pick.label_id for pick in batch])
        rows = {id: row for id, *row in labels.values_list("id", "shapes", "attributes", *columns)}
        for label_id, region, split, grade in batch:
            shapes, attributes, name, width, height, file, sha256, page = rows[label_id]
            opener = partial(open_stored, file) if with_images else None
            yield Item(
                name, width, height, from_json(shapes), attributes, split, grade, region, opener, sha256, page
            )


def open_stored(name: str) -> BinaryIO:
    try:
        return cast(BinaryIO, default_storage.open(name))
    except FileNotFoundError:
        raise InputError(f"The file {name} is missing from storage.") from None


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


def compare(before: Release, after: Release) -> dict[str, Change]:
    old, new = _differing(before, after), _differing(after, before)
    both = old.keys() & new.keys()
    changes = {
        "added": new.keys() - both,
        "removed": old.keys() - both,
        "relabeled": {id for id in both if old[id][0] != new[id][0]},
        "moved": {id for id in both if old[id][1] != new[id][1]},
    }
    shown = {name: sorted(ids)[:EXAMPLES] for name, ids in changes.items()}
    names = dict(
        Sample.objects.filter(pk__in=[id for ids in shown.values() for id in ids]).values_list("id", "name")
    )
    return {
        name: Change(len(ids), [{"id": id, "name": names[id]} for id in shown[name]])
        for name, ids in changes.items()
    } | {"unchanged": Change(after.facts["images"] - len(new), [])}


def _differing(release: Release, other: Release) -> dict[int, tuple[int, str]]:
    same = other.items.filter(sample=OuterRef("sample"), label=OuterRef("label"), split=OuterRef("split"))
    rows = release.items.exclude(Exists(same)).values_list("sample", "label", "split")
    return {sample: (label, split) for sample, label, split in rows}
