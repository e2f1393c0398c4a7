"""How each person's work compares with the others'."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import TypedDict

from django.db.models import Q, Sum

from annotation.models import PersonDay, Project, User
from annotation.quality.queries import pipeline
from labeling.quality import estimates
from labeling.quality.estimates import Figure, ratio, total
from labeling.quality.tallies import Tally
from labeling.workflow.decision import Route

RECENT_DAYS = 14
NEW: tuple[estimates.Standing, ...] = ("unchecked", "qualifying")
FAILING: tuple[estimates.Standing, ...] = ("failing", "drifting")


class Work(TypedDict):
    minutes: Figure
    miscounted: Figure
    distance: Figure
    bias: dict[str, Figure]
    votes_won: Figure
    prelabels_left: Figure
    checks_passed: Figure
    votes_upheld: Figure
    vote_minutes: Figure


class Person(TypedDict):
    id: int
    username: str
    # None for someone who has left the project.
    role: str | None
    work: Work
    left_by_audit: Figure
    standing: estimates.Standing
    # miscounts, leaves_prelabels, or a direction of bias.
    concerns: list[str]


class People(TypedDict):
    team: Work
    people: list[Person]


class PersonPeriod(TypedDict):
    start: date
    work: Work


def people(project: Project, days: int | None) -> People:
    """Members, and anyone else with work in the period. Standing on known gold ignores the period."""
    start = pipeline.first_day(days)
    tallies, standing = _by_person(project, start), standings(project)
    audits = {
        route: pipeline.summed(pipeline.since(route_tallies, start))
        for route, route_tallies in pipeline.route_days(project).items()
        if route != Route.BLIND
    }
    roles = dict(project.memberships.values_list("user", "role"))
    team, nothing = total(tallies.values()), total([])
    accounts = User.objects.filter(pk__in={*roles, *tallies}).order_by("username")
    return {
        "team": _work(team),
        "people": [
            {
                "id": pk,
                "username": username,
                "role": roles.get(pk),
                "work": _work(tally := tallies.get(pk, nothing)),
                "left_by_audit": estimates.left_by_audit(tally, audits),
                "standing": standing.get(pk, "unchecked"),
                "concerns": _concerns(tally, team, list(tallies.values())),
            }
            for pk, username in accounts.values_list("id", "username")
        ],
    }


def person_trend(project: Project, user_id: int, days: int | None) -> list[PersonPeriod]:
    rows = PersonDay.objects.filter(project=project, user=user_id, day__gte=pipeline.first_day(days))
    tallies = pipeline.dated(rows.values("day", *PersonDay.names()))
    periods = pipeline.by_period(tallies, pipeline.days_a_period(tallies))
    return [{"start": start, "work": _work(tally)} for start, tally in periods.items()]


def standings(project: Project, **only: object) -> dict[int, estimates.Standing]:
    """By account, for those who have had a check."""
    days = PersonDay.objects.filter(project=project, checks__gt=0, **only)
    lately = Q(day__gte=pipeline.first_day(RECENT_DAYS))
    rows = days.values_list("user").annotate(
        ever=Sum("checks"),
        ever_passed=Sum("checks_passed"),
        recent=Sum("checks", filter=lately, default=0),
        recent_passed=Sum("checks_passed", filter=lately, default=0),
    )
    return {
        user: estimates.standing(
            {"checks": ever, "checks_passed": ever_passed}, {"checks": recent, "checks_passed": recent_passed}
        )
        for user, ever, ever_passed, recent, recent_passed in rows
    }


def _by_person(project: Project, start: date) -> Mapping[int, Tally]:
    days, names = PersonDay.objects.filter(project=project, day__gte=start), PersonDay.names()
    rows = days.values_list("user").annotate(*(Sum(name) for name in names))
    return {user: dict(zip(names, sums, strict=True)) for user, *sums in rows}


def _work(tally: Tally) -> Work:
    return {
        "minutes": ratio(tally["answer_seconds"] / 60, tally["answers"]),
        "miscounted": ratio(tally["miscounts"], tally["counts"]),
        "distance": ratio(tally["distance"], tally["compared"]),
        "bias": {direction: ratio(tally[direction], tally["compared"]) for direction in estimates.DIRECTIONS},
        "votes_won": ratio(tally["contests_won"], tally["contests"]),
        "prelabels_left": ratio(tally["prelabels_left"], tally["prelabels_wrong"]),
        "checks_passed": ratio(tally["checks_passed"], tally["checks"]),
        "votes_upheld": ratio(tally["votes_upheld"], tally["votes"]),
        "vote_minutes": ratio(tally["vote_seconds"] / 60, tally["votes"]),
    }


def _concerns(person: Tally, team: Tally, everyone: Sequence[Tally]) -> list[str]:
    holds = {
        "miscounts": estimates.stands_out(person, team, "miscounts", "counts"),
        "leaves_prelabels": estimates.stands_out(person, team, "prelabels_left", "prelabels_wrong"),
        **{direction: estimates.is_biased(person, everyone, direction) for direction in estimates.DIRECTIONS},
    }
    return [concern for concern, is_so in holds.items() if is_so]
