"""A folder on this worker that any other worker can take over."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from django.core.files.storage import default_storage

from annotation.files import storage
from annotation.learning.services.learning import update_model
from annotation.models import TrainedModel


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
    def of(cls, model: TrainedModel) -> Iterator["Workspace"]:
        with storage.scratch_folder() as folder:
            yield cls(model, folder)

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
