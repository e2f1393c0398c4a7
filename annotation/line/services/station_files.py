"""Models as stations take them. The networks are exported once, and the limits are added at each download."""

from dataclasses import replace
from pathlib import Path
from typing import IO

from django.db import transaction

from annotation.errors import Conflict
from annotation.files import sharing, storage
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.line.queries.setups import setup_with
from annotation.models import Job, TrainedModel, User
from labeling.inspection.station_file import StationFile


@transaction.atomic
def request(model: TrainedModel, user: User | None = None) -> Job | None:
    """The job that exports the model, or None if that is done already."""
    if not model.is_finished:
        raise Conflict("model_unfinished", "{name} was never finished.", name=model.name)
    if model.station_file:
        return None
    return enqueue("export_model", model.project, {"model": model.pk}, user=user, coalesce=True)


def keep(run: Run, model: TrainedModel, exported: Path) -> None:
    with (
        exported.open("rb") as file,
        sharing.claimed(f"station/{storage.sha256_of(file)}.zip", file) as name,
        run.transaction(),
    ):
        # A model that was purged meanwhile keeps no file.
        TrainedModel.objects.filter(pk=model.pk, station_file="").exclude(file="").update(station_file=name)


def write_with_limits(model: TrainedModel, out: IO[bytes]) -> None:
    if not model.station_file:
        raise Conflict("not_exported", "{name} has not been exported for stations yet.", name=model.name)
    replace(
        StationFile.read(storage.local_path(model.station_file)), setup=setup_with(model.project, model)
    ).write(out)
