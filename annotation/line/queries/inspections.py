"""Recorded inspections, one by one."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, TypedDict
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.line.queries.setups import line_of
from annotation.models import Inspection, Project
from labeling.inspection.cells import cell_verdict
from labeling.inspection.tables import csv_line

ROWS_AT_ONCE = 2000
MAX_FRAMES_OF_A_CELL = 200


class InspectionRow(TypedDict):
    id: UUID
    time: datetime
    station: str
    serial: str
    view: str
    product: str
    file: str
    page: int
    verdict: str
    codes: list[str]
    uncertainty: float | None
    anode_count: int | None
    cathode_count: int | None
    defect_count: int | None
    shortest_px: float | None
    longest_px: float | None
    model: str
    tags: list[str]
    limits: dict[str, Any]


class Cell(TypedDict):
    serial: str
    verdict: str
    missing_views: list[str]
    inspections: list[InspectionRow]


def described(row: Inspection) -> InspectionRow:
    return {
        "id": row.key,
        "time": row.time,
        "station": row.station.name if row.station else "",
        "serial": row.serial,
        "view": row.view,
        "product": row.criteria.product,
        "file": row.file,
        "page": row.page,
        "verdict": row.verdict,
        "codes": row.codes,
        "uncertainty": row.uncertainty,
        "anode_count": row.anode_count,
        "cathode_count": row.cathode_count,
        "defect_count": row.defect_count,
        "shortest_px": row.shortest_px,
        "longest_px": row.longest_px,
        "model": row.criteria.model,
        "tags": row.tags,
        "limits": row.criteria.limit_values,
    }


def inspections(
    project: Project,
    since: datetime,
    station: int | None = None,
    product: str | None = None,
    verdict: str | None = None,
) -> QuerySet[Inspection]:
    """The newest first."""
    rows = project.inspections.filter(time__gte=since)
    if station is not None:
        rows = rows.filter(station=station)
    if product is not None:
        rows = rows.filter(
            criteria__in=list(project.criteria.filter(product=product).values_list("id", flat=True))
        )
    if verdict:
        rows = rows.filter(verdict=verdict)
    return rows.prefetch_related("station", "criteria").order_by("-time", "-id")


def cell(project: Project, serial: str) -> Cell | None:
    rows = project.inspections.filter(serial=serial)
    seen = list(rows.values_list("view", "verdict").distinct())
    if not seen:
        return None
    verdict, missing = cell_verdict(seen, line_of(project).views)
    newest = rows.select_related("station", "criteria").order_by("-time", "-id")[:MAX_FRAMES_OF_A_CELL]
    return {
        "serial": serial,
        "verdict": verdict,
        "missing_views": missing,
        "inspections": [*map(described, newest)],
    }


def csv_of(rows: QuerySet[Inspection]) -> Iterator[str]:
    """A batch at a time, each by its own short query, so that neither memory nor a transaction grows."""
    columns = [name for name in InspectionRow.__annotations__ if name != "limits"]
    limits = ("mm_per_pixel", "anodes", "min_overhang", "max_overhang", "overhang_unit", "max_defects")
    yield "\ufeff" + csv_line([*columns, *limits])
    batch = list(rows[:ROWS_AT_ONCE])
    while batch:
        lines = []
        for row in batch:
            values = {**described(row), "codes": " ".join(row.codes), "tags": ", ".join(row.tags)}
            values["time"] = timezone.localtime(row.time).isoformat(timespec="seconds")
            lines.append(csv_line([*map(values.get, columns), *map(row.criteria.limit_values.get, limits)]))
        yield "".join(lines)
        last = batch[-1]
        batch = list(
            rows.filter(Q(time__lt=last.time) | Q(id__lt=last.pk), time__lte=last.time)[:ROWS_AT_ONCE]
        )
