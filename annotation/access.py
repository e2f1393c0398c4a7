"""Fetching things for a user. Views get project data through these, so fetching is authorising."""

from collections.abc import Collection
from typing import TypeVar, cast

from django.db.models import F, Model, QuerySet, Value
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotation.errors import Conflict, Forbidden
from annotation.models import Deletion, Job, Membership, Project, Role, Sample, Seat, User
from labeling.messages import Message, phrase

Row = TypeVar("Row", bound=Model)

ROLE_FOR_TASK: dict[str, Role] = {
    Seat.Task.LABEL: Role.ANNOTATOR,
    Seat.Task.VOTE: Role.REVIEWER,
    Seat.Task.ADJUDICATE: Role.ADMIN,
}
ROLE_NAMES = {
    Role.ANNOTATOR: phrase("annotator"),
    Role.REVIEWER: phrase("reviewer"),
    Role.ADMIN: phrase("admin"),
}
SEAT_ACCESS_FIELDS = (
    "task",
    "status",
    "user",
    "project__archived_at",
    "project__deleted_at",
    "round__sample__state",
)
ARCHIVED = Message("archived", "This project is archived, so nothing in it can be changed.")


def role_in(user: User, project: Project) -> Role | None:
    if user.is_site_admin:
        return Role.ADMIN
    role = Membership.objects.filter(user=user, project=project).values_list("role", flat=True).first()
    return Role(role) if role else None


def require_role(user: User, project: Project, needed: Role) -> None:
    _check_role(user, project, role_in(user, project), needed)


def require_site_admin(user: User) -> None:
    if not user.is_site_admin:
        raise Forbidden("needs_site_admin", "Only a site admin can do this.")


def visible_projects(user: User) -> QuerySet[Project]:
    return Project.objects.all() if user.is_site_admin else Project.objects.filter(memberships__user=user)


def access_project(user: User, slug: str, role: Role = Role.ANNOTATOR) -> Project:
    project = get_object_or_404(_with_role(Project.objects.all(), user, "memberships"), slug=slug)
    _check_role(user, project, project.role, role)  # type: ignore[attr-defined]
    return project


def access_sample(user: User, sample_id: int, role: Role = Role.ANNOTATOR) -> Sample:
    """Any member may see an image. Its labels, answers and history are for admins."""
    samples = _with_role(Sample.objects.select_related("project"), user, "project__memberships")
    sample = get_object_or_404(samples, pk=sample_id)
    _check_role(user, sample.project, sample.role, role)  # type: ignore[attr-defined]
    return sample


def access_seat(user: User, seat_id: int, only: Collection[str] | None = None) -> Seat:
    """Only its holder sees a seat: not even an admin can read or write another's.

    A frequent caller names the fields that it needs, since each column costs Django time.
    """
    seats = _with_role(Seat.objects.select_related("project", "round__sample"), user, "project__memberships")
    if only is not None:
        seats = seats.only(*SEAT_ACCESS_FIELDS, *only)
    seat = get_object_or_404(seats, pk=seat_id, user=user)
    seat.user = user
    _check_role(user, seat.project, seat.role, ROLE_FOR_TASK[seat.task])  # type: ignore[attr-defined]
    # One that was still held answers for itself, so that the editor can say what became of its marks.
    if seat.round.sample.state == Sample.State.TRASHED and seat.status == Seat.Status.ANSWERED:
        raise Http404
    if seat.project.archived_at:
        raise Conflict(ARCHIVED)
    return seat


def access_job(user: User, job_id: int) -> Job:
    job = get_object_or_404(Job.objects.select_related("project"), pk=job_id)
    require_role(user, job.project, Role.ANNOTATOR if job.user_id == user.pk else Role.ADMIN)
    return job


def access_deletion(user: User, deletion_id: int) -> Deletion:
    """The one way to a deleted project. What is in its own trash waits until it is restored."""
    deletion = get_object_or_404(Deletion.objects.select_related("project", "model"), pk=deletion_id)
    if deletion.kind != Deletion.Kind.PROJECT:
        require_role(user, deletion.project, Role.ADMIN)
        if deletion.project.archived_at:
            raise Conflict(ARCHIVED)
    elif role_in(user, deletion.project) != Role.ADMIN:
        raise Http404
    return deletion


def _check_role(user: User, project: Project, held: str | None, needed: Role) -> None:
    """To outsiders, a project and all that is in it do not exist."""
    role = Role.ADMIN if user.is_site_admin else Role(held) if held else None
    if role is None or project.deleted_at:
        raise Http404
    if not role.includes(needed):
        raise Forbidden(
            "needs_role",
            "This needs the {role} role in {project}.",
            role=ROLE_NAMES[needed],
            project=project.name,
        )


def _with_role(rows: QuerySet[Row], user: User, memberships: str) -> QuerySet[Row]:
    """Those in the person's projects, each with their role there, which saves every request a query."""
    if user.is_site_admin:
        return cast(QuerySet[Row], rows.annotate(role=Value(Role.ADMIN)))
    own = rows.filter(**{f"{memberships}__user": user})
    return cast(QuerySet[Row], own.annotate(role=F(f"{memberships}__role")))
