"""Judging a model against the one in use, on gold that neither trained on."""

from typing import Any

from django.db.models import QuerySet

from annotation.exchange.services.splits import assign_splits
from annotation.jobs.run import Run
from annotation.learning.queries.learning import current_classes, unseen_gold
from annotation.learning.services import predictions, training
from annotation.learning.services.learning import OWN_FILE
from annotation.models import Label, TrainedModel
from labeling.errors import InputError
from labeling.evaluation.holdout import Gold, Trial, breakdown, scores_of
from labeling.evaluation.splits import TEST, TRAIN, VALIDATION
from labeling.kinds.base import Kind
from labeling.prediction import Prediction
from labeling.shapes import Shapes, from_json
from mlworker import checkpoints
from mlworker.inference import kind_of
from mlworker.mdcnext.network import published
from mlworker.recipe import recipe_for
from mlworker.tasks.prediction import model_in_use, predict_samples
from mlworker.tasks.working_files import Workspace

HELD_OUT = (VALIDATION, TEST)
NOTHING = Prediction({}, {}, uncertainty=1.0)


def assess_model(run: Run) -> None:
    """Judge an upload, or calibrate a model that an admin insists on."""
    model = run.project.trained_models.get(number=run.params["model"])
    if not model.file:
        _open_upload(run, model)
    judge(run, model, insist=run.params.get("insist", False))


def judge(run: Run, model: TrainedModel, insist: bool = False) -> None:
    """Score, promote or not, recalibrate, and finish the job. Test gold is reported and decides nothing."""
    kind = run.project.kind
    # A held-out image may have turned out, during training, to show a cell that was trained on.
    assign_splits(run.project)
    rival = None if insist else model_in_use(run)
    # Read once, so that both meet the same labels although people go on making gold.
    held_out = {
        split: _listed(unseen_gold(run.project, model).filter(sample__split=split)) for split in HELD_OUT
    }
    trials = {
        judged: {split: _try(run, judged, labels) for split, labels in held_out.items()}
        for judged in filter(None, (model, rival))
    }
    if rival:
        to_beat = trials[rival][VALIDATION]
        # The last chance for an opinion on new training gold: every later model will have seen it.
        new = unseen_gold(run.project, rival).filter(sample__split=TRAIN, second_opinion=None)
        training.record_opinions(rival, _try(run, rival, _listed(new)))
    else:
        to_beat = [
            Trial.of(kind, run.project.policy, trial.gold, NOTHING) for trial in trials[model][VALIDATION]
        ]
    reports = {judged: _report(kind, by_split) for judged, by_split in trials.items()}
    baseline = scores_of(kind, to_beat)

    with run.transaction():
        in_use = training.conclude(model, rival, reports, baseline, insist)
        run.finish({"model": model.number, "promoted": in_use == model})
    # Afterwards, as there may be tens of thousands. If they are lost, the next round gives them again.
    if in_use:
        training.record_opinions(in_use, [trial for split in HELD_OUT for trial in trials[in_use][split]])
    training.remove_working_files()


def gold_shapes(label: Label, classes: list[str]) -> Shapes:
    return from_json({key: rows for key, rows in label.shapes.items() if key in classes})


def _listed(labels: QuerySet[Label]) -> list[Label]:
    return list(labels.select_related("sample").order_by("sample_id"))


def _try(run: Run, model: TrainedModel, labels: list[Label]) -> list[Trial]:
    project, classes = run.project, list(current_classes(run.project))
    label_of = {label.sample: label for label in labels}
    unreadable: list[str] = []
    trials = []
    for sample, prediction in predict_samples(run, model, list(label_of), unreadable):
        label = label_of[sample]
        shapes = gold_shapes(label, classes)
        gold = Gold(label.pk, sample.pk, sample.name, sample.width, sample.height, shapes, label.attributes)
        trials.append(Trial.of(project.kind, project.policy, gold, prediction))
    if unreadable:
        raise InputError(f"A gold image cannot be read. {unreadable[0]}")
    return trials


def _report(kind: Kind, trials: dict[str, list[Trial]]) -> dict[str, Any]:
    shown = TEST if trials[TEST] else VALIDATION
    return {
        "scores": {split: scores_of(kind, trials[split]) for split in HELD_OUT},
        "breakdown": {"split": shown, **breakdown(kind, trials[shown])},
        "calibration": [[trial.uncertainty, trial.is_correct] for trial in trials[VALIDATION]],
    }


def _open_upload(run: Run, model: TrainedModel) -> None:
    kind = run.project.kind_name
    with Workspace.of(model) as workspace:
        path = workspace.folder / OWN_FILE
        if not path.exists():
            published.convert(workspace.folder / published.POINTS_FILE, path)
        if kind_of(path) != kind:
            raise InputError(f"This model is for {kind_of(path)} projects, not for {kind}.")
        recipe_for(kind).load(path, model.options)
        about = checkpoints.read_metadata(path)
        if (classes := about.get("classes")) and not set(classes) & set(current_classes(run.project)):
            raise InputError(f"This model finds {', '.join(classes)}; the project has none of these classes.")
        file = predictions.store_model_file(path)
        training.update_model(model, file=file, preset=about["preset"], classes=classes or [])
