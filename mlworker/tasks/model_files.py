"""Giving a model that was not trained here its file."""

from pathlib import Path

from annotation.jobs.run import Run
from annotation.learning.queries.learning import current_classes
from annotation.learning.services import predictions
from annotation.learning.services.learning import OWN_FILE, update_model
from annotation.models import TrainedModel
from labeling.errors import InputError
from mlworker import checkpoints
from mlworker.inference import kind_of
from mlworker.mdcnext.network import published
from mlworker.recipe import recipe_for
from mlworker.tasks.working_files import Workspace


def take_in_file(run: Run, model: TrainedModel) -> None:
    """Copy the starter, or check and store an upload."""
    kind = run.project.kind_name
    recipe = recipe_for(kind)
    if model.origin == TrainedModel.Origin.STARTER and recipe.starter:
        with predictions.stored_model_file(recipe.starter) as file:
            update_model(model, file=file)
        return
    with Workspace.of(model) as workspace:
        path = workspace.folder / OWN_FILE
        if not path.exists():
            published.convert(workspace.folder / published.POINTS_FILE, path)
        if (theirs := kind_of(path)) != kind:
            raise InputError(
                "model_of_another_kind",
                "This model is for {theirs} projects, not for {ours}.",
                theirs=theirs,
                ours=kind,
            )
        recipe.load(path, model.options)
        classes = classes_found_by(path)
        if classes and not set(classes) & set(current_classes(run.project)):
            raise InputError(
                "no_shared_class",
                "This model finds {classes}; the project has none of these classes.",
                classes=classes,
            )
        with predictions.stored_model_file(path) as file:
            update_model(model, file=file, preset=checkpoints.read_metadata(path)["preset"], classes=classes)


def classes_found_by(path: Path) -> list[str]:
    """None are named where a kind's classes are fixed."""
    about = checkpoints.read_metadata(path)
    return [key for key in about.get("classes", []) if key not in about.get("untaught", [])]
