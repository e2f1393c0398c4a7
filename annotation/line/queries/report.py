"""The figures of the Line page, from hourly totals, which cost the same for any number of frames."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, TypedDict

from django.db.models import Count, F, Q
from django.utils import timezone

from annotation.line.queries.setups import line_of
from annotation.models import Criteria, DriftAlert, Project, Sample
from labeling.inspection.picking import RANDOM
from labeling.inspection.process import Moments, capability, control_limits
from labeling.inspection.reasons import NG, OK, RECHECK
from labeling.quality.estimates import share_interval

HISTOGRAM_BARS = 40
LISTED_SHIFTS = 30
# A `LineHour` as `values` gives it.
Hour = Mapping[str, Any]


class Yield(TypedDict):
    ok: int
    ng: int
    recheck: int


class StationYield(Yield):
    name: str


class ShiftYield(Yield):
    start: datetime


class ReasonCount(TypedDict):
    code: str
    count: int


class ControlPoint(TypedDict):
    start: datetime
    mean: float
    low: float | None
    high: float | None


class Overhang(TypedDict):
    """Of each measured frame's shortest overhang, for one product at one scale."""

    product: str
    unit: str
    frames: int
    mean: float
    min_overhang: float
    max_overhang: float | None
    cp: float | None
    cpk: float | None
    bar_width: float
    first_bar: float
    bars: list[int]
    hours: list[ControlPoint]


class Rate(TypedDict):
    """A share with its 95% interval, which is from 0 to 1 while there are no cases."""

    hits: int
    cases: int
    low: float
    high: float


class Truth(TypedDict):
    picked: int
    labeled: int
    bad_passed: Rate
    good_rejected: Rate


class Alert(TypedDict):
    id: int
    station_name: str
    measure: str
    product: str
    usual: float
    recent: float
    raised_at: datetime


class Report(TypedDict):
    total: Yield
    stations: list[StationYield]
    shifts: list[ShiftYield]
    reasons: list[ReasonCount]
    products: list[str]
    overhang: Overhang | None
    truth: Truth
    alerts: list[Alert]


def period_start(days: int) -> datetime:
    """On the hour, so that the totals and the rows cover the same time."""
    return timezone.localtime(timezone.now() - timedelta(days=days)).replace(
        minute=0, second=0, microsecond=0
    )


def report(
    project: Project, since: datetime, station: int | None = None, product: str | None = None
) -> Report:
    criteria = {row.pk: row for row in project.criteria.all()}
    chosen = Q(criteria__in=[pk for pk, row in criteria.items() if product in (None, row.product)])
    chosen &= Q() if station is None else Q(station=station)
    stored = project.line_hours.filter(chosen, start__gte=since).order_by("start", "id")
    hours: list[Hour] = list(
        stored.values("start", "station", "criteria", "verdicts", "codes", "moments", "histogram")
    )

    shifts, names = line_of(project).shifts, dict(project.stations.values_list("id", "name"))
    shift_of = {start: _shift_start(start, shifts) for start in {hour["start"] for hour in hours}}
    by_station, by_shift = defaultdict(list), defaultdict(list)
    for hour in hours:
        by_station[names.get(hour["station"], "")].append(hour)
        by_shift[shift_of[hour["start"]]].append(hour)
    open_alerts = DriftAlert.objects.filter(station__project=project, ended_at=None, is_dismissed=False)
    return {
        "total": _yield(hours),
        "stations": [{"name": name, **_yield(group)} for name, group in sorted(by_station.items())],
        "shifts": [
            {"start": start, **_yield(by_shift[start])}
            for start in sorted(by_shift, reverse=True)[:LISTED_SHIFTS]
        ],
        "reasons": [{"code": code, "count": count} for code, count in _summed(hours, "codes").most_common()],
        "products": sorted({row.product for row in criteria.values()} - {""}),
        "overhang": _overhang(hours, criteria),
        "truth": _truth(project, since, station, product),
        "alerts": [
            *open_alerts.order_by("-id").values(
                "id", "measure", "product", "usual", "recent", "raised_at", station_name=F("station__name")
            )
        ],
    }


def _summed(hours: Sequence[Hour], name: str) -> Counter[str]:
    counts: dict[str, int] = defaultdict(int)
    for hour in hours:
        for key, count in hour[name].items():
            counts[key] += count
    return Counter(counts)


def _yield(hours: Sequence[Hour]) -> Yield:
    counts = _summed(hours, "verdicts")
    return {"ok": counts[OK], "ng": counts[NG], "recheck": counts[RECHECK]}


def _shift_start(hour: datetime, shifts: Sequence[int]) -> datetime:
    local = timezone.localtime(hour)
    begun = [start for start in shifts if start <= local.hour]
    return local.replace(hour=begun[-1]) if begun else local.replace(hour=shifts[-1]) - timedelta(days=1)


def _overhang(hours: Sequence[Hour], criteria: dict[int, Criteria]) -> Overhang | None:
    """For the product measured last, against its latest limits. Other products and scales would blur it."""
    measured = [hour for hour in hours if hour["histogram"]]
    if not measured:
        return None
    latest = criteria[measured[-1]["criteria"]]
    limits = latest.limits
    alike = {
        pk
        for pk, row in criteria.items()
        if (row.product, row.limits.mm_per_pixel) == (latest.product, limits.mm_per_pixel)
    }
    measured = [hour for hour in measured if hour["criteria"] in alike]
    per_pixel = limits.mm_per_pixel or 1
    per_limit = per_pixel if limits.overhang_unit == "px" else 1
    low, high = limits.min_overhang * per_limit, limits.max_overhang and limits.max_overhang * per_limit

    def by_hour(name: str) -> dict[datetime, Moments]:
        groups: dict[datetime, Moments] = defaultdict(Moments)
        for hour in measured:
            groups[hour["start"]] += Moments(*hour["moments"][name])
        return {start: group.scaled(per_pixel) for start, group in groups.items()}

    shortest = by_hour("shortest_px")
    subgroups = list(shortest.values())
    cp, cpk = capability(subgroups, list(by_hour("longest_px").values()), low, high)
    first, width, bars = _bars(_summed(measured, "histogram"))
    return {
        "product": latest.product,
        "unit": "mm" if limits.mm_per_pixel else "px",
        "frames": sum(bars),
        "mean": sum(subgroups, Moments()).mean,
        "min_overhang": low,
        "max_overhang": high,
        "cp": cp,
        "cpk": cpk,
        "bar_width": width * per_pixel,
        "first_bar": first * per_pixel,
        "bars": bars,
        "hours": [
            {"start": start, "mean": group.mean, "low": band and band[0], "high": band and band[1]}
            for (start, group), band in zip(shortest.items(), control_limits(subgroups), strict=True)
        ],
    }


def _bars(histogram: Counter[str]) -> tuple[int, int, list[int]]:
    """Where the first bar starts, the bars' width in whole pixels, and their counts."""
    counts = {int(pixels): count for pixels, count in histogram.items()}
    first = min(counts)
    width = math.ceil((max(counts) + 1 - first) / HISTOGRAM_BARS)
    bars = [0] * ((max(counts) - first) // width + 1)
    for pixels, count in counts.items():
        bars[(pixels - first) // width] += count
    return first, width, bars


def _truth(project: Project, since: datetime, station: int | None, product: str | None) -> Truth:
    """The rates come from the random picks alone, because doubted frames are no fair sample."""
    picks = project.picked_frames.filter(picked_at__gte=since, has_arrived=True)
    if station is not None:
        picks = picks.filter(inspection__station=station)
    if product is not None:
        picks = picks.filter(inspection__criteria__product=product)
    labeled = picks.filter(sample__state=Sample.State.GOLD, label=F("sample__label"))
    pairs = (
        labeled.filter(why=RANDOM).values_list("true_verdict", "inspection__verdict").annotate(Count("pk"))
    )
    counts = Counter({(truth, given): count for truth, given, count in pairs})
    return {
        "picked": picks.count(),
        "labeled": labeled.count(),
        "bad_passed": _rate(counts[NG, OK], counts[NG, NG]),
        "good_rejected": _rate(counts[OK, NG], counts[OK, OK]),
    }


def _rate(wrong: int, right: int) -> Rate:
    low, high = share_interval(wrong, wrong + right) if wrong + right else (0, 1)
    return {"hits": wrong, "cases": wrong + right, "low": max(low, 0), "high": min(high, 1)}
