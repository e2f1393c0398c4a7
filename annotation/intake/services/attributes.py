"""The attributes that a project adds to those of its kind."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils.text import slugify

from annotation.audit import services as audit
from annotation.errors import Conflict
from annotation.models import Action, Project, User
from annotation.projects.services import projects
from labeling.errors import InputError
from labeling.kinds import kind_named
from labeling.kinds.base import MAX_OWN_ATTRIBUTES

Entry = Mapping[str, Any]


def offered(project: Project) -> list[Entry]:
    return [entry for entry in project.own_attributes if not entry["retired"]]


@transaction.atomic
def set_own_attributes(
    project: Project, wanted: Sequence[Entry], was: Sequence[Entry] | None = None, user: User | None = None
) -> None:
    """Entries with a key are kept or renamed, those without are new, and the rest are retired.

    Labels hold the key and filters hold the place in the list, so an entry is never deleted or moved. Its
    group is fixed too: labels that were valid must stay so.
    """
    projects.lock(project)
    project.refresh_from_db(fields=["own_attributes"])
    before = offered(project)
    if was is not None and _names_by_key(was) != _names_by_key(before):
        raise Conflict(
            "stale", "Someone else has changed the attributes meanwhile.", current={"attributes": before}
        )

    built_in = kind_named(project.kind_name).attributes
    names = [name.casefold() for name in (*(one.name for one in built_in), *(one["name"] for one in wanted))]
    entries = {entry["key"]: entry | {"retired": True} for entry in project.own_attributes}
    for one in wanted:
        name, group = one["name"], one.get("group", "")
        if names.count(name.casefold()) > 1:
            raise InputError("repeated_attribute", "There is already an attribute called {name}.", name=name)
        # A retired attribute that is added again comes back with its labels.
        same = (key for key, entry in entries.items() if (entry["name"], entry["group"]) == (name, group))
        key = one.get("key") or next(same, None)
        if key is None:
            key = _unused_key(name, {*entries, *(attribute.key for attribute in built_in)})
            entries[key] = {"key": key, "group": group}
        elif key not in entries:
            raise InputError("unknown_attribute", "Unknown attribute {key!r}.", key=key)
        entries[key] |= {"name": name, "retired": False}
    if len(entries) > MAX_OWN_ATTRIBUTES:
        raise InputError(
            "too_many_attributes",
            "A project can add {most} attributes, removed ones included. Tags have no such limit.",
            most=MAX_OWN_ATTRIBUTES,
        )
    project.own_attributes = list(entries.values())
    project.save(update_fields=["own_attributes"])
    old, new = ({"attributes": [one["name"] for one in side]} for side in (before, offered(project)))
    audit.record(Action.CLASSES_CHANGED, user, project, before=old, after=new)


def _names_by_key(entries: Sequence[Entry]) -> dict[str | None, str]:
    return {entry.get("key"): entry["name"] for entry in entries}


def _unused_key(name: str, taken: set[str]) -> str:
    key = slugify(name, allow_unicode=True).replace("-", "_")[:30] or "attribute"
    while key in taken:
        key += "_"
    return key
