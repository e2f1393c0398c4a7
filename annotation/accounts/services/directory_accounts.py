"""Accounts that a company directory vouches for: making them, and keeping them in step with it."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotation.accounts.directories import ldap_directory, oidc
from annotation.accounts.directories.identity import DirectoryUnavailable, Identity
from annotation.accounts.services import people
from annotation.errors import Conflict, Forbidden
from annotation.models import DirectoryLink, Project, Role, User
from annotation.projects.services import projects
from annotation.runtime.sign_on_settings import EVERY_PROJECT, SITE_ADMIN

# Access lasts this long after the directory last vouched, so that a shift outlasts an outage.
TRUSTED_FOR = timedelta(hours=12)
CHECK_EVERY = timedelta(minutes=4)


@transaction.atomic
def admit(sign_on: User.SignOn, identity: Identity) -> User:
    """The account of someone who has just signed in. It is found by the directory's id, never by name."""
    link = _locked_link(user__sign_on=sign_on, subject=identity.subject) or _new_account(sign_on, identity)
    if link.was_removed:
        people.set_fields(link.user, None, is_active=True)
    if not link.user.is_active:
        raise Forbidden("deactivated", "This account has been deactivated. Ask a site admin.")
    _confirm(link, identity)
    return link.user


def check_all() -> None:
    """Ask each directory about its people again. One that cannot be reached changes nothing."""
    if settings.LDAP:
        with suppress(DirectoryUnavailable):
            _check_ldap()
    if settings.OIDC:
        with suppress(DirectoryUnavailable):
            _check_oidc()


def _check_ldap() -> None:
    links = list(DirectoryLink.objects.filter(user__sign_on=User.SignOn.LDAP, user__is_active=True))
    for subject, identity in ldap_directory().look_up([link.subject for link in links]):
        with transaction.atomic():
            link = _locked_link(user__sign_on=User.SignOn.LDAP, subject=subject)
            if link and identity:
                _confirm(link, identity)
            elif link and link.user.is_active:
                people.set_fields(link.user, None, is_active=False)
                link.was_removed = True
                link.save()


def _check_oidc() -> None:
    due = DirectoryLink.objects.filter(user__is_active=True, checked_at__lt=timezone.now() - CHECK_EVERY)
    # Someone whose check raises an error goes to the back, and so cannot hold up the others for good.
    for asked in due.exclude(refresh_token="").order_by("checked_at"):
        # A refresh token may be good for one use, so two workers must not both try it.
        if not due.filter(pk=asked.pk).update(checked_at=timezone.now()):
            continue
        try:
            identity = oidc.refresh(asked.subject, asked.refresh_token)
        except oidc.UnreadableToken:
            continue
        except oidc.UnexplainedRefusal:
            # Access stops at once, but nothing is revoked: it returns if a later check succeeds.
            User.objects.filter(pk=asked.user_id).update(confirmed_until=timezone.now())
            continue
        with transaction.atomic():
            # With another token, its owner has signed in again meanwhile.
            link = _locked_link(pk=asked.pk, refresh_token=asked.refresh_token)
            if link and identity:
                _confirm(link, identity)
            elif link:
                # The person may be gone, or only their sign-in, so the account stays.
                people.end_access(link.user)
                link.refresh_token = ""
                link.save()


def _locked_link(**filters: object) -> DirectoryLink | None:
    locking = DirectoryLink.objects.select_related("user").select_for_update(no_key=True)
    return locking.filter(**filters).first()


def _new_account(sign_on: User.SignOn, identity: Identity) -> DirectoryLink:
    if User.objects.named(identity.username).exists():
        raise Conflict(
            "name_taken",
            "Another account is named {name} already. Ask a site admin to rename it.",
            name=identity.username,
        )
    user = User(username=identity.username, sign_on=sign_on)
    user.set_unusable_password()
    return DirectoryLink(user=people.add_user(user), subject=identity.subject)


def _confirm(link: DirectoryLink, identity: Identity) -> None:
    link.user.confirmed_until = timezone.now() + TRUSTED_FOR
    link.user.save(update_fields=["confirmed_until"])
    if identity.groups is not None:
        _follow_groups(link, identity.groups)
    link.refresh_token, link.checked_at, link.was_removed = identity.refresh_token, timezone.now(), False
    link.save()


def _follow_groups(link: DirectoryLink, groups: frozenset[str]) -> None:
    """Groups take back only what they gave, and never lower a role that an admin gave."""
    names, user = {group.casefold() for group in groups}, link.user
    rules = [rule for rule in settings.GROUP_ROLES if rule.group.casefold() in names]

    makes_site_admin = any(rule.role == SITE_ADMIN for rule in rules)
    if makes_site_admin != user.is_site_admin and (makes_site_admin or link.gave_site_admin):
        people.set_fields(user, None, is_site_admin=makes_site_admin)
        link.gave_site_admin = makes_site_admin

    held = dict(user.memberships.values_list("project", "role"))
    for project in Project.objects.defer("guidelines", "classes").order_by("id"):
        offered = [Role(rule.role) for rule in rules if rule.project in (project.slug, EVERY_PROJECT)]
        current = held.get(project.pk)
        given, displaced = link.given_roles.pop(str(project.pk), (None, None))
        from_an_admin = displaced if current == given else current
        roles = [*offered, Role(from_an_admin)] if from_an_admin else offered
        wanted = max(roles, key=Role.values.index, default=None)
        if wanted != current:
            projects.set_role(project, user, wanted)
        if wanted != from_an_admin:
            link.given_roles[str(project.pk)] = wanted, from_an_admin
