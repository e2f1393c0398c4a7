"""The bell: telling people of what needs them."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotation.models import Notice, Project, Role, User

KEPT_FOR = timedelta(days=30)


@transaction.atomic
def notify(
    project: Project, text: str, *, link: str = "", to: Iterable[User] | None = None, key: str = ""
) -> None:
    """Tell these people, or else the project's admins. `link` is a page under /p/SLUG.

    A notice replaces the earlier one with the same `key`, and is not repeated if it says the same.
    """
    readers = {user.pk for user in to} if to is not None else _admins(project)
    if key:
        earlier = project.notices.filter(key=key, user__in=readers)
        readers -= {notice.user_id for notice in earlier if (notice.text, notice.link) == (text, link)}
        earlier.filter(user__in=readers).delete()
    project.notices.filter(user__in=readers, created_at__lt=timezone.now() - KEPT_FOR).delete()
    Notice.objects.bulk_create(
        Notice(project=project, user_id=reader, text=text, link=link, key=key) for reader in readers
    )


def withdraw(project: Project, key: str) -> None:
    """What was said under this key no longer needs anyone."""
    project.notices.filter(key=key).delete()


def mark_read(user: User, up_to: int) -> None:
    user.notices.filter(pk__lte=up_to, is_read=False).update(is_read=True)


def _admins(project: Project) -> set[int]:
    """The site's admins stand in where a project has none of its own, as when a command made it."""
    active = User.objects.filter(is_active=True).values_list("pk", flat=True)
    own = active.filter(memberships__project=project, memberships__role=Role.ADMIN)
    return set(own or active.filter(is_site_admin=True))
