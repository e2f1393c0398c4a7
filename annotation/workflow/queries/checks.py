"""Checking people against known gold, and what follows from their standing."""

import random

from django.db.models import Max, Min

from annotation.models import Project, Round, Sample, Seat, User
from annotation.quality.queries.people import FAILING, NEW, standings
from annotation.workflow.queries import tasks
from labeling.quality.estimates import Standing

# So that a newcomer qualifies within their first dozen tasks, and still cannot tell which are checks.
NEWCOMER_SHARE = 0.5
CANDIDATES = 100


def draw_gold(project: Project, user: User) -> Sample | None:
    """The image to check the person on, if their next task is to be a check."""
    share, draw = project.policy.check_share, random.random()
    if share and (draw < share or (draw < NEWCOMER_SHARE and _standing(project, user) in NEW)):
        return _unseen_gold(project, user)
    return None


def may_label_alone(project: Project, user: User) -> bool:
    return not (project.policy.check_share and _standing(project, user) in FAILING)


def _standing(project: Project, user: User) -> Standing:
    return standings(project, user=user).get(user.pk, "unchecked")


def _unseen_gold(project: Project, user: User) -> Sample | None:
    """Checks come only among real work."""
    started = tasks.open_seats_for(project.pk, user.pk, Seat.Task.LABEL)
    if not (tasks.pool_of(project.pk).exists() or started.exists()):
        return None
    gold = project.samples.filter(state=Sample.State.GOLD, pinned_example=None)
    span = gold.aggregate(first=Min("id"), last=Max("id"))
    if span["first"] is None:
        return None
    # Among a few only: asked of all the gold at once, SQLite reads the person's every seat for each image.
    for start in (random.randint(span["first"], span["last"]), span["first"]):
        near = set(gold.filter(pk__gte=start).order_by("id").values_list("id", flat=True)[:CANDIDATES])
        seated = Round.objects.filter(sample__in=near).values_list("sample", "seats__user")
        if unseen := near - {sample for sample, person in seated if person == user.pk}:
            return gold.select_related("label", "prediction").filter(pk=min(unseen)).first()
    return None
