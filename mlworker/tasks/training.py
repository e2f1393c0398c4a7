"""A training run."""

import time

from annotation.files import storage
from annotation.jobs.run import Run
from annotation.learning.queries.gold import shapes_of
from annotation.learning.services import predictions
from annotation.learning.services.learning import update_model
from annotation.learning.services.training import parent_for
from annotation.models import TrainedModel
from labeling.errors import InputError
from labeling.messages import phrase
from mlworker.recipe import Example, Plan, Step, recipe_for
from mlworker.tasks.evaluation import judge
from mlworker.tasks.prediction import model_in_use, unlabeled_examples
from mlworker.tasks.working_files import Workspace
from mlworker.training import Diverged

CURVE_POINTS = 200
CURVE_SAVE_SECONDS = 2.0


def train(run: Run) -> None:
    model = run.project.trained_models.get(number=run.params["model"])
    # An attempt that was killed while judging has left its weights.
    if not model.file:
        _fit(run, model)
    judge(run, model, model_in_use(run))


def _fit(run: Run, model: TrainedModel) -> None:
    update_model(model, parent=parent_for(model, model_in_use(run)))
    examples = _examples(run, model)
    curve = LossCurve(model)
    with Workspace.of(model) as workspace:

        def on_step(step: Step) -> None:
            run.progress(step.done, step.total, phrase("Training"))
            workspace.store_checkpoints()
            curve.add(step)

        start = storage.local_path(model.parent.file) if model.parent else None
        plan = Plan(
            examples,
            model.classes,
            model.preset,
            start,
            workspace.folder,
            model.steps,
            model.number,
            model.options,
            unlabeled_examples(run, model.unlabeled) if start else (),
        )
        out = workspace.folder / "finished" / "model.safetensors"
        try:
            recipe_for(run.project.kind_name).train(plan, out, on_step)
        except Diverged as error:
            raise InputError("diverged", "Training failed: the loss stopped being a number.") from error
        with predictions.stored_model_file(out) as file, run.transaction():
            update_model(model, file=file, losses=curve.points, classes=plan.taught_classes)


def _examples(run: Run, model: TrainedModel) -> list[Example]:
    labels = list(model.labels.select_related("sample").order_by("sample_id"))
    examples: list[Example] = []
    for label in labels:
        run.progress(len(examples), len(labels), phrase("Fetching images"))
        path, shapes = storage.local_path(label.sample.file), shapes_of(label, model.classes)
        examples.append(Example(path, label.sample.page, shapes, frozenset(label.attributes)))
    return examples


class LossCurve:
    """Mean losses over equal stretches of the run, saved now and then for the page that shows them."""

    def __init__(self, model: TrainedModel) -> None:
        self.model = model
        self.points: list[list[float]] = list(model.losses)
        self._pending: list[float] = []
        self._saved_at = 0.0

    def add(self, step: Step) -> None:
        # A resumed run repeats the steps since its checkpoint.
        self.points = [point for point in self.points if point[0] < step.done]
        self._pending.append(step.loss)
        if not self.points or step.done >= min(self.points[-1][0] + step.total / CURVE_POINTS, step.total):
            self.points.append([step.done, round(sum(self._pending) / len(self._pending), 5)])
            self._pending = []
        if time.monotonic() - self._saved_at >= CURVE_SAVE_SECONDS:
            update_model(self.model, losses=self.points)
            self._saved_at = time.monotonic()
