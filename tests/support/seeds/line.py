"""Many recorded inspections, written through the real service."""

from datetime import timedelta

from django.db import connection
from django.utils import timezone

from annotation.line.services import recording, stations
from annotation.models import Project
from tests.support.seeds.results import made_up_result

STATIONS, SPAN, BATCH = 4, timedelta(days=90), 4000


def seed(slug, count):
    project, start = Project.objects.get(slug=slug), timezone.now() - SPAN
    made = [stations.add(project, f"X-ray {number}")[0] for number in range(STATIONS)]
    for first in range(0, count, BATCH):
        numbers = range(first, min(first + BATCH, count))
        results = [made_up_result(n) | {"time": start + SPAN * (n + 1) / count} for n in numbers]
        for turn, station in enumerate(made):
            recording.record(project, station, results[turn::STATIONS])
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
