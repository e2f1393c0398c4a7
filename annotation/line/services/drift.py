"""Noticing when a station's newest inspections differ from those of its last week."""

from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotation.line.services import line, webhooks
from annotation.models import DriftAlert, LineHour, Project, Station
from annotation.projects.services.notices import notify
from labeling.inspection.process import DRIFT_WINDOW, Measure, Moments, departure, drift_margin, has_drifted
from labeling.inspection.reasons import RECHECK
from labeling.messages import Message

# What is usual is learned from this long, so a change that has lasted as long is the new usual.
USUAL_PERIOD = timedelta(days=7)


def check_stations() -> None:
    for station in Station.objects.filter(has_news=True, project__in=Project.objects.all()).select_related(
        "project"
    ):
        check(station)


@transaction.atomic
def check(station: Station) -> None:
    # With the lock, the hours hold exactly the inspections that can be read.
    line.lock(station.project)
    Station.objects.filter(pk=station.pk).update(has_news=False)
    now = timezone.now()
    station.alerts.filter(ended_at=None, raised_at__lt=now - USUAL_PERIOD).update(ended_at=now)
    open_alerts = {(alert.measure, alert.product): alert for alert in station.alerts.filter(ended_at=None)}
    for measure, product, usual, recent in _comparisons(station):
        if alert := open_alerts.get((measure, product)):
            if recent.count >= DRIFT_WINDOW / 2:
                is_over = departure(measure, alert.usual, recent.mean) < alert.margin / 2
                alert.recent, alert.ended_at = recent.mean, now if is_over else None
                alert.save(update_fields=["recent", "ended_at"])
        elif has_drifted(measure, usual, recent):
            margin = drift_margin(measure, usual)
            _announce(
                station.alerts.create(
                    measure=measure, product=product, usual=usual.mean, recent=recent.mean, margin=margin
                )
            )


def dismiss(alert: DriftAlert) -> None:
    """It stays open out of sight, so that the same change raises no second alert."""
    DriftAlert.objects.filter(pk=alert.pk).update(is_dismissed=True)


def _comparisons(station: Station) -> Iterator[tuple[Measure, str, Moments, Moments]]:
    """Each measure with its product, its usual values and its recent ones."""
    newest = list(station.inspections.select_related("criteria").order_by("-time", "-id")[:DRIFT_WINDOW])
    if not newest:
        return
    latest = newest[0]
    newest = [row for row in newest if row.time > latest.time - USUAL_PERIOD + timedelta(hours=1)]
    week = LineHour.objects.filter(
        project=station.project, station=station, start__gte=latest.time - USUAL_PERIOD
    )
    hours = list(week.select_related("criteria").defer("histogram", "codes"))

    doubted = sum(hour.verdicts.get(RECHECK, 0) for hour in hours)
    every = Moments(sum(sum(hour.verdicts.values()) for hour in hours), doubted, doubted)
    recent = Moments.of(float(row.verdict == RECHECK) for row in newest)
    yield "recheck_rate", "", every - recent, recent

    # Each model has its own scale of uncertainty, and each product its own overhang.
    model, product = latest.criteria.model, latest.criteria.product
    every = sum(
        (Moments(*hour.moments["uncertainty"]) for hour in hours if hour.criteria.model == model), Moments()
    )
    recent = Moments.of(row.uncertainty for row in newest if row.criteria.model == model)
    yield "uncertainty", "", every - recent, recent

    every = sum(
        (Moments(*hour.moments["shortest_px"]) for hour in hours if hour.criteria.product == product),
        Moments(),
    )
    recent = Moments.of(
        row.shortest_px for row in newest if row.criteria.product == product and row.verdict != RECHECK
    )
    yield "overhang", product, every - recent, recent


def _announce(alert: DriftAlert) -> None:
    project, station = alert.station.project, alert.station.name
    news = Message("drift", "The results of station {station} have drifted.", station=station)
    notify(project, news, link="/line", key=f"drift-{alert.station_id}")
    figures = {name: getattr(alert, name) for name in ("measure", "product", "usual", "recent")}
    webhooks.announce(project, "line.drifted", {"station": station, **figures})
