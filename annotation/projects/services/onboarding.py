"""What each person has chosen, and has been shown."""

from django.db import transaction

from annotation.models import Onboarding, Preferences, Project, User


def choose_language(user: User, language: str) -> None:
    Preferences.objects.update_or_create(user=user, defaults={"language": language})


@transaction.atomic
def see_guidelines(project: Project, user: User, version: int) -> None:
    """A tab that still shows an older version does not undo having seen a newer one."""
    Onboarding.objects.get_or_create(project=project, user=user)
    version = min(version, project.guidelines_version)
    user.onboardings.filter(project=project, guidelines_seen__lt=version).update(guidelines_seen=version)


def finish_practice(project: Project, user: User) -> None:
    Onboarding.objects.update_or_create(project=project, user=user, defaults={"practice_done": True})


def hide_first_steps(project: Project, user: User) -> None:
    Onboarding.objects.update_or_create(project=project, user=user, defaults={"first_steps_hidden": True})
