"""Runs inside an installation: images straight into the pool, where screening is not what is measured."""

from pathlib import Path

from annotation.intake.services import ingest
from annotation.learning.services import predictions
from annotation.models import Project
from annotation.workflow.services import samples
from labeling.imaging.sources import walk


def admit_folder(slug: str, folder: str) -> None:
    project = Project.objects.get(slug=slug)
    with walk([Path(folder)]) as entries:
        ingest.register(project, [page for entry in entries for page in ingest.store(entry)])
    samples.admit(project.samples.all())
    predictions.request_predictions(project)
