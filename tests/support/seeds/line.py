"""Many recorded inspections: one day through the real service, and copies of it for the days before."""

from datetime import timedelta

from django.db import connection, transaction
from django.db.models import CharField, DateTimeField, ExpressionWrapper, F, Func, UUIDField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from annotation.line.services import recording, stations
from annotation.models import Project
from tests.support.seeds.results import made_up_result

STATIONS, DAYS, BATCH = 4, 90, 4000
DAY = timedelta(days=1)
# Made for a short while, this many days ago, so that a search for it has far to go.
TRIAL_PRODUCT, TRIAL_AGE, TRIAL_FRAMES = "Trial", 29 * DAY, 20_000


def seed(slug, count):
    """Does nothing to a project that has its inspections already."""
    project = Project.objects.get(slug=slug)
    if not project.inspections.exists():
        end = timezone.localtime().replace(minute=0, second=0, microsecond=0)
        made = [stations.add(project, f"X-ray {number}")[0] for number in range(STATIONS)]
        trial = min(TRIAL_FRAMES, count // DAYS)
        _record_day(project, made, end - DAY, -((trial - count) // DAYS))
        _copy_day(project, end - DAY)
        _record_day(project, made[:1], end - TRIAL_AGE, trial, product=TRIAL_PRODUCT)
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
    return project.inspections.count()


def _record_day(project, senders, start, count, **fields):
    for first in range(0, count, BATCH):
        numbers = range(first, min(first + BATCH, count))
        results = [made_up_result(n) | fields | {"time": start + DAY * n / count} for n in numbers]
        for turn, station in enumerate(senders):
            recording.record(project, station, results[turn :: len(senders)])


def _copy_day(project, start):
    inspections, hours = (
        project.inspections.filter(time__gte=start),
        project.line_hours.filter(start__gte=start),
    )
    random_key = "gen_random_uuid()" if connection.vendor == "postgresql" else "lower(hex(randomblob(16)))"
    for days in range(DAYS - 1, 0, -1):
        with transaction.atomic():
            _copy(
                inspections,
                time=_earlier("time", days),
                key=Func(template=random_key, output_field=UUIDField()),
                serial=Concat(Value(f"{days}-"), "serial", output_field=CharField()),
            )
            _copy(hours, start=_earlier("start", days))


def _earlier(field, days):
    return ExpressionWrapper(F(field) - days * DAY, DateTimeField())


def _copy(rows, **changed):
    """Inside the database, which is some fifty times faster than through Python."""
    fields = [field for field in rows.model._meta.concrete_fields if not field.primary_key]
    select, params = rows.values_list(*(changed.get(f.name, f.name) for f in fields)).query.sql_with_params()
    columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {rows.model._meta.db_table} ({columns}) {select}", params)
