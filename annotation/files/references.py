"""Which stored files the rows name. Backups, purges and `verify` go by this, never by a store's list."""

from collections.abc import Collection
from itertools import chain
from typing import Any

from annotation.files.storage import hash_in
from annotation.models import GuidelinesPicture, Job, LabelUpload, Sample, TrainedModel

# Each model has a `project`, and each file is named after its SHA-256. Rows in the trash count.
FILE_COLUMNS: tuple[tuple[Any, str], ...] = (
    (Sample, "file"),
    (TrainedModel, "file"),
    (TrainedModel, "station_file"),
    (GuidelinesPicture, "file"),
)


def stored_files(**filters: object) -> list[str]:
    """Every file that a row names for good."""
    named = (
        model._base_manager.filter(**filters).values_list(column, flat=True) for model, column in FILE_COLUMNS
    )
    return sorted(set(chain.from_iterable(named)) - {""})


def in_use(names: Collection[str]) -> set[str]:
    """Those of these files that a row names."""
    used: set[str] = set()
    for model, column in FILE_COLUMNS:
        rows = model._base_manager.filter(**{f"{column}__in": names})
        if model is Sample and all(map(hash_in, names)):
            # It is the hash that has an index.
            rows = rows.filter(sha256__in=[hash_in(name) for name in names])
        used.update(rows.values_list(column, flat=True))
    return used


def awaited_files() -> list[str]:
    """Uploads that were acknowledged and that no job has taken in yet."""
    active = Job.objects.filter(status__in=Job.ACTIVE)
    bundles = active.filter(kind="ingest").values_list("params__bundle", flat=True)
    labels = LabelUpload.objects.values_list("files", flat=True)
    models = TrainedModel.objects.filter(job__in=active, origin=TrainedModel.Origin.UPLOADED, file="")
    return [
        *bundles,
        *(file["file"] for files in labels for file in files),
        *chain.from_iterable(models.values_list("working_files", flat=True)),
    ]


def checkpoint_files() -> list[str]:
    """Those of training runs under way. A run that lacks them starts again, so none is ever a fault."""
    models = TrainedModel.objects.filter(job__status__in=Job.ACTIVE, origin=TrainedModel.Origin.TRAINED)
    return list(chain.from_iterable(models.values_list("working_files", flat=True)))
