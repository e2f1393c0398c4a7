"""A folder on this worker that any other worker can take over."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.core.files.storage import default_storage

from annotation import storage
from annotation.jobs.run import Run
from annotation.models import Job, TrainedModel
from annotation.services.training import update_model


class Workspace:
    """Starts out with a model's working files, and copies new checkpoints back to storage."""

    def __init__(self, model: TrainedModel, folder: Path) -> None:
        self.model, self.folder = model, folder
        for name in filter(default_storage.exists, model.working_files):
            with default_storage.open(name) as stored, (folder / PurePosixPath(name).name).open("wb") as file:
                shutil.copyfileobj(stored, file)
        self._stored = self._checkpoints()

    @classmethod
    @contextmanager
    def of(cls, run: Run, model: TrainedModel) -> Iterator["Workspace"]:
        _clear_abandoned()
        folder = settings.SCRATCH / f"model-job-{run.job.pk}-{run.job.attempt}"
        folder.mkdir()
        try:
            yield cls(model, folder)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def store_checkpoints(self) -> None:
        current = self._checkpoints()
        for path, _ in current.items() - self._stored.items():
            name = f"checkpoints/{self.model.pk}/{path.name}"
            # Listed first, so that a kill leaves no file that nothing would ever delete.
            update_model(self.model, working_files=sorted({*self.model.working_files, name}))
            storage.put(name, path)
        self._stored = current

    def _checkpoints(self) -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in self.folder.glob("*.safetensors")}


def _clear_abandoned() -> None:
    """A killed or cancelled attempt had no chance to tidy up."""
    # Listed before the jobs are, or an attempt that starts in between would lose its folder.
    folders = list(settings.SCRATCH.glob("model-job-*"))
    running = Job.objects.filter(status=Job.Status.RUNNING).values_list("id", "attempt")
    in_use = {f"model-job-{job}-{attempt}" for job, attempt in running}
    for folder in folders:
        if folder.name not in in_use:
            shutil.rmtree(folder, ignore_errors=True)
