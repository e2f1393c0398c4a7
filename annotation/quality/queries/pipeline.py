"""The pipeline's measures, by route and over time, from the daily tallies."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any, TypedDict

from django.db.models import OuterRef, QuerySet
from django.utils import timezone

from annotation.models import Project, Round, RouteDay
from labeling.quality.estimates import Figure, ratio, total
from labeling.quality.tallies import Tally
from labeling.workflow.decision import Route

# A longer span of days is charted by the week.
MOST_DAYS_CHARTED = 60

# A day's tally, or a week's under its Monday.
Dated = list[tuple[date, Tally]]


class Measures(TypedDict):
    minutes: Figure
    deviation: Figure
    disputed: Figure
    reworked: Figure
    minutes_per_gold: Figure
    wrong_when_hidden: Figure
    wrong_when_shown: Figure


class Period(TypedDict):
    start: date
    gold: int
    routes: dict[str, Measures]


def unscored_rounds(project: Project | OuterRef) -> QuerySet[Round]:
    return Round.objects.filter(project=project, is_scored=False, closed_at__isnull=False)


def first_day(days: int | None) -> date:
    """The start of a span of days that ends today. None is all time."""
    return timezone.localdate() - timedelta(days - 1) if days else date.min


def dated(rows: Iterable[dict[str, Any]]) -> Dated:
    return [(row.pop("day"), row) for row in rows]


def since(tallies: Dated, start: date) -> Dated:
    return [(day, tally) for day, tally in tallies if day >= start]


def summed(tallies: Dated) -> Tally:
    return total(tally for _, tally in tallies)


def route_days(project: Project) -> dict[str, Dated]:
    rows = defaultdict(list)
    for row in RouteDay.objects.filter(project=project).values("route", "day", *RouteDay.names()):
        rows[row.pop("route")].append(row)
    return {route.value: dated(rows[route]) for route in Route}


def days_a_period(tallies: Dated) -> int:
    days = [day for day, _ in tallies]
    return 7 if days and (max(days) - min(days)).days > MOST_DAYS_CHARTED else 1


def by_period(tallies: Dated, step: int) -> dict[date, Tally]:
    """In order of time."""
    periods = defaultdict(list)
    for day, tally in tallies:
        periods[day - timedelta(day.weekday() % step)].append(tally)
    return {start: total(periods[start]) for start in sorted(periods)}


def measures(tally: Tally) -> Measures:
    return {
        "minutes": ratio(tally["answer_seconds"] / 60, tally["answers"]),
        "deviation": ratio(tally["deviation"], tally["compared"]),
        "disputed": ratio(tally["disputed"], tally["rounds"]),
        "reworked": ratio(tally["reworked"], tally["rounds"]),
        "minutes_per_gold": ratio(tally["all_seconds"] / 60, tally["gold"]),
        "wrong_when_hidden": ratio(tally["audits_wrong"], tally["audits"]),
        "wrong_when_shown": ratio(tally["prelabels_wrong"], tally["prelabels"]),
    }


def trend(routes: dict[str, Dated], step: int) -> list[Period]:
    periods: dict[date, Period] = {}
    for route, tallies in routes.items():
        for start, tally in by_period(tallies, step).items():
            period = periods.setdefault(start, {"start": start, "gold": 0, "routes": {}})
            period["gold"] += int(tally["gold"])
            period["routes"][route] = measures(tally)
    return [periods[start] for start in sorted(periods)]
