"""Inspecting one upload at once, in a process that keeps the model loaded so that this one need not."""

import shutil
from dataclasses import replace
from typing import IO, Any

from annotation.errors import Conflict
from annotation.files import storage
from annotation.learning.queries.learning import current_classes, learning_of
from annotation.models import Project, TrainedModel
from annotation.runtime.standby import Standby
from labeling.errors import InputError
from labeling.imaging.decoding import page_sizes
from labeling.imaging.limits import check_file_size
from labeling.imaging.names import clean_name
from labeling.inspection.verdict import Setup
from labeling.kinds.networks import NETWORKS

_inspector = Standby("mlworker.inference:inspect_file", idle_seconds=1800)


def setup_for(project: Project) -> Setup:
    """The project's limits with its active model, or else the starter."""
    learning, kind, classes = learning_of(project), project.kind_name, current_classes(project)
    if model := learning.active:
        return replace(setup_of(model), weights=storage.local_path(model.file))
    if not NETWORKS[kind].has_starter:
        raise Conflict("no_model", f"{project.name} has no model yet. Run a training round first.")
    return Setup(kind, learning.limits, classes=classes)


def setup_of(model: TrainedModel) -> Setup:
    """The project's limits with this model's settings, and without its weights."""
    return Setup(
        model.project.kind_name,
        learning_of(model.project).limits,
        options=model.options,
        threshold=model.threshold,
        classes=current_classes(model.project),
        model_name=model.name,
        has_skill=model.has_skill,
    )


def inspect_upload(
    project: Project, name: str, file: IO[bytes], page: int | None, overlay: bool, error_as_row: bool = False
) -> dict[str, Any]:
    """The result for one image, with a JPEG as `overlay` if asked. Pages count from 1."""
    setup, name = setup_for(project), clean_name(name)
    with storage.scratch_folder() as folder:
        path, pages = folder / "image", 1
        try:
            check_file_size(file.seek(0, 2))
            file.seek(0)
            with path.open("wb") as copy:
                shutil.copyfileobj(file, copy)
            pages = len(page_sizes(path))
            # One page's OK must not pass for the whole file's.
            if (page is None and pages > 1) or (page or 1) > pages:
                raise InputError(f"Choose a page from 1 to {pages}.")
            result = _inspector.call(setup, path, (page or 1) - 1, overlay)
        except InputError as error:
            if not error_as_row:
                raise InputError(f"{name}: {error}") from error
            return {"file": name, "page": page or 1, "pages": pages, "error": str(error)}
    return {"file": name, "page": page or 1, "pages": pages, **result}
