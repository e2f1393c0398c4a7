"""Fetching things for a user. Views get project data through these, so fetching is authorising."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotation.models import Job, Membership, Project, Role, Sample, Seat, User
from annotation.prepared import Row, prepared

ROLE_FOR_TASK: dict[str, Role] = {
    Seat.Task.LABEL: Role.ANNOTATOR,
    Seat.Task.VOTE: Role.REVIEWER,
    Seat.Task.ADJUDICATE: Role.ADMIN,
}


def role_in(user: User, project: Project) -> Role | None:
    if user.is_site_admin:
        return Role.ADMIN
    return next(map(Role, _roles(user.pk, project.pk)), None)


def require_role(user: User, project: Project, needed: Role) -> None:
    """To outsiders, a project and all that is in it do not exist."""
    role = role_in(user, project)
    if role is None:
        raise Http404
    if not role.includes(needed):
        raise PermissionDenied(f"This needs the {needed} role in {project.name}.")


def require_site_admin(user: User) -> None:
    if not user.is_site_admin:
        raise PermissionDenied("Only a site admin can do this.")


def visible_projects(user: User) -> QuerySet[Project]:
    return Project.objects.all() if user.is_site_admin else Project.objects.filter(memberships__user=user)


def access_project(user: User, slug: str, role: Role = Role.ANNOTATOR) -> Project:
    project = _found(_projects(slug))
    require_role(user, project, role)
    return project


def access_sample(user: User, sample_id: int, role: Role = Role.ANNOTATOR) -> Sample:
    """Any member may see an image. Its labels, answers and history are for admins."""
    sample = get_object_or_404(Sample.objects.select_related("project"), pk=sample_id)
    require_role(user, sample.project, role)
    return sample


def access_seat(user: User, seat_id: int) -> Seat:
    """Only its holder sees a seat: not even an admin can read or write another's."""
    seat = _found(_own_seats(user.pk, seat_id))
    seat.user = user
    require_role(user, seat.project, ROLE_FOR_TASK[seat.task])
    return seat


def access_job(user: User, job_id: int) -> Job:
    job = get_object_or_404(Job.objects.select_related("project"), pk=job_id)
    require_role(user, job.project, Role.ANNOTATOR if job.user_id == user.pk else Role.ADMIN)
    return job


def _found(rows: list[Row]) -> Row:
    if not rows:
        raise Http404
    return rows[0]


@prepared
def _roles(user_id: int, project_id: int) -> QuerySet[Membership, str]:
    return Membership.objects.filter(user=user_id, project=project_id).values_list("role", flat=True)


@prepared
def _projects(slug: str) -> QuerySet[Project]:
    return Project.objects.filter(slug=slug)


@prepared
def _own_seats(user_id: int, seat_id: int) -> QuerySet[Seat]:
    return Seat.objects.filter(pk=seat_id, user=user_id).select_related("project", "round__sample")
