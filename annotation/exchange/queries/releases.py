"""How two releases differ."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef

from annotation.models import Release, Sample

EXAMPLES = 50


@dataclass(frozen=True)
class Change:
    count: int
    # The first few images, as {"id", "name"}.
    examples: list[dict[str, Any]]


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
        Sample.with_trashed.filter(pk__in=[id for ids in shown.values() for id in ids]).values_list(
            "id", "name"
        )
    )
    return {
        name: Change(len(ids), [{"id": id, "name": names[id]} for id in shown[name]])
        for name, ids in changes.items()
    } | {"unchanged": Change(after.facts["images"] - len(new), [])}


def _differing(release: Release, other: Release) -> dict[int, tuple[int, str]]:
    same = other.items.filter(sample=OuterRef("sample"), label=OuterRef("label"), split=OuterRef("split"))
    rows = release.items.exclude(Exists(same)).values_list("sample", "label", "split")
    return {sample: (label, split) for sample, label, split in rows}
