"""Storing inspections exactly once, with the hourly totals that the Line page reads."""

import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, astuple
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from annotation.intake.services import names
from annotation.line.queries.inspections import described
from annotation.line.services import line, picks, webhooks
from annotation.models import Criteria, Inspection, LineHour, Project, SerialPattern, Station
from labeling.errors import InputError
from labeling.inspection.limits import Limits
from labeling.inspection.process import Moments
from labeling.inspection.reasons import RECHECK

Result = Mapping[str, Any]

COPIED_FIELDS = (
    "file",
    "page",
    "tags",
    "verdict",
    "codes",
    "uncertainty",
    "anode_count",
    "cathode_count",
    "defect_count",
)
MAX_VIEW_LENGTH = 50
# A station's clock may be this far ahead of ours. A later time is wrong, and the arrival is used instead.
CLOCK_SLACK = timedelta(minutes=10)


def record(project: Project, station: Station | None, results: Sequence[Result]) -> list[UUID]:
    """Store those results whose `id` is new. Returns the ids whose frames are wanted and have not come."""
    patterns = names.patterns_of(project)
    criteria = _criteria_of(project, results)
    rows = {result["id"]: _inspection(project, station, result, patterns) for result in results}
    for key, row in rows.items():
        row.criteria = criteria[key]
    with transaction.atomic():
        settings = line.lock(project)
        known = set(project.inspections.filter(key__in=rows).values_list("key", flat=True))
        new = sorted((row for key, row in rows.items() if key not in known), key=lambda row: row.time)
        Inspection.objects.bulk_create(new)
        _add_to_hours(project, station, new)
        kept = {result["id"] for result in results if result.get("has_frame")}
        picks.choose(settings, [row for row in new if row.key in kept])
        webhooks.announce_all(project, ((f"verdict.{row.verdict.lower()}", described(row)) for row in new))
        if station and new:
            Station.objects.filter(pk=station.pk).update(has_news=True)
    awaited = project.picked_frames.filter(
        inspection__key__in=kept, inspection__project=project, has_arrived=False
    )
    return list(awaited.values_list("inspection__key", flat=True))


def _inspection(
    project: Project, station: Station | None, result: Result, patterns: SerialPattern
) -> Inspection:
    row = Inspection(project=project, station=station, key=result["id"])
    for name in COPIED_FIELDS:
        if name in result:
            setattr(row, name, result[name])
    now = timezone.now()
    row.time = time if (time := result.get("time") or now) <= now + CLOCK_SLACK else now
    row.serial, row.view = result.get("serial", ""), result.get("view", "")
    # A slow pattern is no reason to lose the result.
    with suppress(InputError):
        row.serial = row.serial or names.serial_in(row.file, patterns.expression)
        for pattern in (patterns.expression, patterns.metadata):
            row.view = (
                row.view or dict(names.metadata_in(row.file, pattern)).get("view", "")[:MAX_VIEW_LENGTH]
            )
    lengths = [length for pair in result.get("overhangs_px", []) for length in pair if length is not None]
    row.shortest_px, row.longest_px = min(lengths, default=None), max(lengths, default=None)
    return row


def _criteria_of(project: Project, results: Sequence[Result]) -> dict[UUID, Criteria]:
    by_digest: dict[str, Criteria] = {}
    found = {}
    for result in results:
        fields = {
            "model": result.get("model", ""),
            "product": result.get("product") or "",
            "limit_values": asdict(Limits(**result.get("limits", {}))),
        }
        digest = hashlib.sha256(json.dumps(fields).encode()).hexdigest()
        if digest not in by_digest:
            by_digest[digest], _ = project.criteria.get_or_create(digest=digest, defaults=fields)
        found[result["id"]] = by_digest[digest]
    return found


def _add_to_hours(project: Project, station: Station | None, rows: Sequence[Inspection]) -> None:
    """The caller holds the line's lock."""
    groups: dict[tuple[datetime, int], list[Inspection]] = defaultdict(list)
    for row in rows:
        local = timezone.localtime(row.time)
        into_hour = timedelta(minutes=local.minute, seconds=local.second, microseconds=local.microsecond)
        groups[(row.time - into_hour).astimezone(UTC), row.criteria_id].append(row)
    stored = project.line_hours.filter(station=station, start__in={start for start, _ in groups})
    hours = {(hour.start, hour.criteria_id): hour for hour in stored}
    for (start, criteria), group in groups.items():
        new_hour = LineHour(project=project, station=station, start=start, criteria_id=criteria)
        hour = hours.get((start, criteria), new_hour)
        add_up(hour, group)
        hour.save()


def add_up(hour: LineHour, rows: Sequence[Inspection]) -> None:
    # The overhangs of a RECHECK frame are not to be trusted.
    measured = [row for row in rows if row.verdict != RECHECK and row.shortest_px is not None]
    hour.verdicts = Counter(hour.verdicts) + Counter(row.verdict for row in rows)
    hour.codes = Counter(hour.codes) + Counter(code for row in rows for code in row.codes)
    hour.histogram = Counter(hour.histogram) + Counter(
        str(math.floor(row.shortest_px or 0)) for row in measured
    )
    for name, source in (("uncertainty", rows), ("shortest_px", measured), ("longest_px", measured)):
        added = Moments.of(getattr(row, name) for row in source)
        hour.moments[name] = astuple(Moments(*hour.moments.get(name, ())) + added)
