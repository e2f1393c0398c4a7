"""Projects, their classes and their members."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from annotation.access import ROLE_FOR_TASK
from annotation.audit import services as audit
from annotation.jobs.table import enqueue
from annotation.models import Action, Project, Role, User
from annotation.projects.services.starter_guidelines import STARTER_GUIDELINES
from annotation.workflow.services import leases
from labeling.errors import InputError
from labeling.kinds import kind_named
from labeling.workflow.policy import PRESETS, Policy

MAX_CLASSES = 200


@transaction.atomic
def create_project(
    slug: str,
    kind: str = "endpoints",
    name: str = "",
    policy: Policy = PRESETS["paper"],
    owner: User | None = None,
    with_guidelines: bool = False,
) -> Project:
    classes = [
        {"key": key, "name": name, "retired": False} for key, name in kind_named(kind).default_classes.items()
    ]
    project = Project(
        slug=slug, name=name or slug, kind_name=kind, classes=classes, policy_values=asdict(policy)
    )
    project.clean_fields()
    if with_guidelines and kind in STARTER_GUIDELINES:
        project.guidelines, project.guidelines_version = STARTER_GUIDELINES[kind], 1
    # Names that differ only in case are taken for each other, by people and by file systems.
    if taken := Project.with_trashed.filter(slug__iexact=slug).first():
        if taken.deleted_at:
            raise InputError(
                "slug_in_trash",
                "A project called {slug} is in the trash. Restore it, or purge it first.",
                slug=taken.slug,
            )
        raise _taken(taken.slug)
    try:
        project.save()
    except IntegrityError:
        raise _taken(slug) from None
    if project.guidelines:
        project.guidelines_versions.create(number=1, text=project.guidelines)
    audit.record(Action.PROJECT_CREATED, owner, project, after={"name": project.name, "kind": kind})
    if owner:
        project.memberships.create(user=owner, role=Role.ADMIN)
    return project


def lock(project: Project) -> None:
    """Guards the project's classes, splits and set of images. It also brings `project` up to date."""
    project.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))


@transaction.atomic
def rename(project: Project, name: str, by: User | None = None) -> None:
    audit.record(Action.PROJECT_CHANGED, by, project, before={"name": project.name}, after={"name": name})
    project.name = name
    project.save(update_fields=["name"])


@transaction.atomic
def set_policy(project: Project, policy: Policy, by: User | None = None) -> None:
    """Open rounds follow the new policy too."""
    audit.record(Action.POLICY_CHANGED, by, project, before=asdict(project.policy), after=asdict(policy))
    project.policy_values = asdict(policy)
    project.save(update_fields=["policy_values"])
    enqueue("review_rounds", project, coalesce=True)


@transaction.atomic
def set_classes(project: Project, wanted: Sequence[Mapping[str, Any]], by: User | None = None) -> None:
    """Entries with a key are kept or renamed, those without are new, and classes left out are retired."""
    if not project.kind.classes_editable:
        raise InputError("classes_fixed", "The classes of this kind of project are fixed.")
    lock(project)
    known = project.class_names
    key_by_name = {name.casefold(): key for key, name in known.items()}
    kept = {entry["key"] for entry in wanted if entry.get("key")}
    classes: dict[str, str] = {}
    for entry in wanted:
        name, key = entry["name"].strip(), entry.get("key")
        if key and key not in known:
            raise InputError("unknown_class", "There is no class with the key {key!r}.", key=key)
        if not key:
            # A retired class that is added again comes back with its shapes.
            earlier = key_by_name.get(name.casefold())
            key = earlier if earlier and earlier not in kept else _unused_key(name, {*known, *classes})
        if key in classes or name.casefold() in map(str.casefold, classes.values()):
            raise InputError("class_twice", "The class {name!r} is listed twice.", name=name)
        classes[key] = name
    every = classes | {key: name for key, name in known.items() if key not in classes}
    if not classes or len(every) > MAX_CLASSES:
        raise InputError("class_count", "A project has from 1 to {most} classes.", most=MAX_CLASSES)
    offered = {entry["key"]: entry["name"] for entry in project.classes if not entry["retired"]}
    audit.record(Action.CLASSES_CHANGED, by, project, before=offered, after=classes)
    project.classes = [
        {"key": key, "name": name, "retired": key not in classes} for key, name in every.items()
    ]
    project.save(update_fields=["classes"])


@transaction.atomic
def set_role(project: Project, user: User, role: Role | None, by: User | None = None) -> None:
    """Add a member, change their role or, with no role, remove them. Their answers stay."""
    was = project.memberships.filter(user=user).values_list("role", flat=True).first()
    audit.record(Action.ROLE_CHANGED, by, project, user.username, before={"role": was}, after={"role": role})
    if was == Role.ADMIN and role != Role.ADMIN:
        # They tell of things that only admins may see.
        project.notices.filter(user=user).delete()
    if role is None:
        project.memberships.filter(user=user).delete()
    else:
        project.memberships.update_or_create(user=user, defaults={"role": role})
    barred = [task for task, needed in ROLE_FOR_TASK.items() if role is None or not role.includes(needed)]
    leases.revoke(project.seats.filter(user=user, task__in=barred))
    if project.rounds.exists():
        enqueue("review_rounds", project, coalesce=True)


def _taken(slug: str) -> InputError:
    return InputError("slug_taken", "There is already a project called {slug}.", slug=slug)


def _unused_key(name: str, taken: Iterable[str]) -> str:
    stem = slugify(name, allow_unicode=True).replace("-", "_") or "class"
    keys = (stem if number == 1 else f"{stem}_{number}" for number in range(1, 2 * MAX_CLASSES + 2))
    return next(key for key in keys if key not in taken)
