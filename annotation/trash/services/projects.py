"""Archiving projects, and moving them to the trash and back."""

from django.db import transaction
from django.utils import timezone

from annotation.audit import services as audit
from annotation.jobs import table
from annotation.learning.services.predictions import request_predictions
from annotation.models import Action, Deletion, Job, Project, User
from annotation.projects.services import projects
from annotation.trash.services import entries
from annotation.workflow.services import leases


def set_archived(project: Project, is_archived: bool, user: User | None) -> None:
    """An archived project can be read, exported and used for inspection, but nothing in it changes."""
    with transaction.atomic():
        projects.lock(project)
        before = {"is_archived": bool(project.archived_at)}
        audit.record(Action.PROJECT_CHANGED, user, project, before=before, after={"is_archived": is_archived})
        project.archived_at = (project.archived_at or timezone.now()) if is_archived else None
        project.save(update_fields=["archived_at"])
        if is_archived:
            leases.revoke(project.seats.all())


def delete_project(project: Project, user: User | None) -> Deletion:
    with transaction.atomic():
        projects.lock(project)
        project.deleted_at = timezone.now()
        project.save(update_fields=["deleted_at"])
        deletion = project.deletions.create(kind=Deletion.Kind.PROJECT, user=user)
        entries.record(Action.DELETED, deletion, user)
    # Afterwards, since a job's row is locked before its project's.
    for job in project.jobs.filter(status__in=Job.ACTIVE).exclude(kind="purge"):
        table.cancel(job)
    return deletion


@transaction.atomic
def restore_project(deletion: Deletion, user: User | None) -> None:
    project = deletion.project
    Project.with_trashed.filter(pk=project.pk).update(deleted_at=None)
    entries.lock_restorable(deletion)
    entries.record(Action.UNDELETED, deletion, user)
    deletion.delete()
    # The other work that its cancelled jobs left is found by timed chores.
    request_predictions(project)
    table.enqueue("review_rounds", project, coalesce=True)
