"""Exporting a model for stations."""

from dataclasses import replace
from typing import Any

from annotation.files import storage
from annotation.jobs.run import Run
from annotation.line.queries.setups import setup_with
from annotation.line.services import station_files
from mlworker.export.writing import export_model


def export_for_stations(run: Run) -> dict[str, Any]:
    model = run.project.trained_models.get(pk=run.params["model"])
    if model.file and not model.station_file:
        with storage.scratch_folder() as folder:
            export_model(
                replace(setup_with(model.project, model), weights=storage.local_path(model.file)),
                folder / "station.zip",
            )
            station_files.keep(run, model, folder / "station.zip")
    return {"model": model.number}
