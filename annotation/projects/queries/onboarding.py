"""Where a person, and a new project, have got to."""

from typing import Literal, TypedDict

from django.conf import settings

from annotation.models import Onboarding, Preferences, Project, Sample, User


class FirstStep(TypedDict):
    key: Literal["images", "guidelines", "team", "gold", "train", "release"]
    is_done: bool


def chosen_language(user: User) -> str:
    """Blank if there is none, or if its catalogue has since been removed."""
    language = Preferences.objects.filter(user=user).values_list("language", flat=True).first() or ""
    return language if language in dict(settings.LANGUAGES) else ""


def onboarding_of(project: Project, user: User) -> Onboarding:
    return user.onboardings.filter(project=project).first() or Onboarding()


def first_steps(project: Project, admin: User) -> list[FirstStep]:
    """In order. There are none once all are done, or the admin has hidden them."""
    onboarding = onboarding_of(project, admin)
    if onboarding.first_steps_hidden:
        return []
    members = project.memberships.filter(user__is_active=True)
    steps: list[FirstStep] = [
        {"key": "images", "is_done": project.samples.exists()},
        {"key": "guidelines", "is_done": onboarding.guidelines_seen > 0},
        {"key": "team", "is_done": members.count() >= project.policy.experts},
        {"key": "gold", "is_done": project.samples.filter(state=Sample.State.GOLD).exists()},
        {"key": "train", "is_done": project.trained_models.filter(origin="trained").exists()},
        {"key": "release", "is_done": project.releases.exists()},
    ]
    return [] if all(step["is_done"] for step in steps) else steps
