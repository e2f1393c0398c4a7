"""The classes that an import adds to a project."""

from unicodedata import normalize

from django.db import transaction

from annotation.exchange.services.imports.plan import Plan
from annotation.learning.queries.learning import current_classes
from annotation.models import Label, Project, User
from annotation.projects.services import projects
from labeling.formats.mapping import class_for


def adopt(plan: Plan, user: User | None = None) -> dict[str, str]:
    """Add the plan's classes that are new or retired, and give each of its targets' key."""
    project = plan.project
    targets = list(dict.fromkeys(use.target for use in plan.report.labels if use.target))
    offered = current_classes(project)
    if any(target not in offered for target in targets):
        if _is_untouched(project):
            _set_classes(project, targets, _spelled_as_in_files(plan), user)
        else:
            _set_classes(project, [*offered, *targets], project.class_names, user)
    names = project.class_names
    return {target: target if target in names else str(class_for(target, names)) for target in targets}


def foreseen_keys(plan: Plan) -> dict[str, str]:
    """What `adopt` will give. Staged shapes need the keys before the classes may appear."""
    if not any(use.is_new for use in plan.report.labels):
        return {use.target: use.target for use in plan.report.labels if use.target}
    with transaction.atomic():
        keys = adopt(plan)
        transaction.set_rollback(True)
    plan.project.refresh_from_db(fields=["classes"])
    return keys


def _is_untouched(project: Project) -> bool:
    """A project that nobody has worked in takes the files' classes in place of the suggested ones."""
    has_work = project.rounds.exists() or Label.objects.filter(sample__project=project).exists()
    return current_classes(project) == project.kind.default_classes and not has_work


def _spelled_as_in_files(plan: Plan) -> dict[str, str]:
    names = plan.project.class_names
    for use in plan.report.labels:
        if key := class_for(use.name, names):
            names[key] = normalize("NFKC", use.name)
    return names


def _set_classes(project: Project, targets: list[str], names: dict[str, str], user: User | None) -> None:
    """Each target is the key of a class, or the name of a new one."""
    wanted = dict.fromkeys(class_for(target, names) or target for target in targets)
    entries = [{"key": one, "name": names[one]} if one in names else {"name": one} for one in wanted]
    projects.set_classes(project, entries, by=user)
