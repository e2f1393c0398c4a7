"""Bringing a line's frames back for labeling, and judging the line by their gold."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import BinaryIO

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from annotation.intake.services import ingest
from annotation.models import Inspection, Line, PickedFrame, Project, Sample
from annotation.quality.services import tags
from labeling.errors import InputError
from labeling.evaluation.comparison import true_verdict
from labeling.imaging.sources import Entry
from labeling.inspection.picking import DOUBTED, RANDOM, DaysPicks
from labeling.inspection.reasons import RECHECK
from labeling.quality.tags import Tag, tag_of
from labeling.shapes import from_json

JUDGED_AT_ONCE = 100


def choose(line: Line, offered: Sequence[Inspection]) -> None:
    """Pick among new inspections whose frames were kept. The caller holds the line's lock."""
    if not offered or offered[0].project.archived_at:
        return
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    today = DaysPicks(line.daily_cap, _share_of_day_since(midnight))
    earlier = PickedFrame.objects.filter(project=line.pk, picked_at__gte=midnight)
    for pick in earlier.select_related("inspection"):
        today.add(pick.why, *_traits(pick.inspection))
    picked = []
    for row in offered:
        why = DOUBTED if row.verdict == RECHECK else RANDOM
        # A blank frame or a broken file holds nothing to label.
        if not {"blank", "unreadable"} & set(row.codes) and today.has_room(why, *_traits(row)):
            today.add(why, *_traits(row))
            picked.append(PickedFrame(inspection=row, project_id=line.pk, why=why))
    PickedFrame.objects.bulk_create(picked)


def _share_of_day_since(midnight: datetime) -> float:
    return min((timezone.now() - midnight) / timedelta(days=1), 1)


def _traits(row: Inspection) -> tuple[Hashable, str, str]:
    sort = (row.station_id, row.criteria_id, *row.codes, row.anode_count, row.cathode_count, row.defect_count)
    return sort, row.serial, row.view


def take_frame(pick: PickedFrame, file: BinaryIO) -> None:
    """Put a picked frame in the pool. Doing it again changes nothing."""
    if pick.has_arrived:
        return
    row = pick.inspection
    given = [tag_of("line", pick.why)]
    if row.station:
        with suppress(InputError):  # not every name can be a tag
            given.append(tag_of("station", row.station.name))
    sample = send_to_labeling(pick.project, row.file, file, row.page, given)
    PickedFrame.objects.filter(pk=pick.pk).update(sample=sample, has_arrived=True)


def send_to_labeling(project: Project, name: str, file: BinaryIO, page: int, given: Sequence[Tag]) -> Sample:
    """Add one page of a file, unless the project has it. Screening then sets near copies aside."""
    pages = ingest.store(Entry(name, lambda: file))
    if page > len(pages):
        raise InputError("no_such_page", "Choose a page from 1 to {pages}.", pages=len(pages))
    with transaction.atomic():
        [sample] = ingest.register(project, [pages[page - 1]])
        tags.give(project, {sample.pk: given})
        ingest.request_screening(project)
    return sample


def judge_by_gold() -> None:
    """Give picked frames the verdict that their gold gets under the limits that the line used."""
    with_gold = PickedFrame.objects.filter(sample__state=Sample.State.GOLD)
    outdated = with_gold.filter(Q(label=None) | ~Q(label=F("sample__label")))
    picks = outdated.select_related("project", "inspection__criteria")
    for pick in picks.annotate(gold=F("sample__label"), shapes=F("sample__label__shapes"))[:JUDGED_AT_ONCE]:
        verdict = true_verdict(
            pick.project.kind_name, pick.inspection.criteria.limits, from_json(pick.shapes)
        )
        PickedFrame.objects.filter(pk=pick.pk).update(true_verdict=verdict, label=pick.gold)
