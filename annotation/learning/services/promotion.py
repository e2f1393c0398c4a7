"""Acting on what a model scored."""

from collections.abc import Sequence

from annotation.bulk import in_turns
from annotation.learning.services import predictions
from annotation.learning.services.learning import put_in_use, update_model
from annotation.models import Job, SecondOpinion, TrainedModel, User
from annotation.projects.services.notices import notify
from labeling.evaluation.holdout import Trial
from labeling.evaluation.promotion import ENOUGH_IMAGES, Decision
from labeling.evaluation.splits import VALIDATION
from labeling.messages import Message
from labeling.shapes import to_json

# What judging a model finds out about it.
REPORT_FIELDS = ("scores", "breakdown", "calibration", "comparison")
OPINIONS_A_BATCH = 200


def save_reports(models: Sequence[TrainedModel]) -> None:
    """Store new scores, and route by the thresholds that follow. The caller holds a transaction."""
    learning = predictions.lock_learning(models[0].project)
    for model in models:
        model.save(update_fields=REPORT_FIELDS)
        predictions.recalibrate(model, learning.confident_target)


def conclude(model: TrainedModel, decision: Decision) -> None:
    """Record what became of a new model, and act on it. The caller holds a transaction."""
    learning = predictions.lock_learning(model.project)
    update_model(model, was_promoted=decision.takes_over, decision=decision.reason)
    if decision.takes_over:
        put_in_use(learning, model, user=None)
        news = Message(
            "model_promoted", "{name} took over. {reason}", name=model.name, reason=decision.reason
        )
    else:
        # On a few images, a run that does no better says nothing about the next.
        if (
            model.origin == TrainedModel.Origin.TRAINED
            and model.scores[VALIDATION]["images"] >= ENOUGH_IMAGES
        ):
            learning.stalled_runs += 1
            learning.save(update_fields=["stalled_runs"])
        news = Message(
            "model_not_promoted", "{name} was not promoted. {reason}", name=model.name, reason=decision.reason
        )
    notify(model.project, news, link=f"/models/{model.number}", key="training")


def tell_of_failure(job: Job, error: str) -> None:
    """A run may start by itself and end at night, so its admins hear of it as they would of its model."""
    news = Message("training_failed", "A training run ended without a result. {cause}", cause=error)
    notify(job.project, news, link=f"/models/{job.params['model']}", key="training")


def insist_on(model: TrainedModel, user: User | None) -> None:
    """Put a model in use whatever it scored. The caller holds a transaction."""
    learning = predictions.lock_learning(model.project)
    if learning.active != model:
        update_model(model, was_chosen=True)
    put_in_use(learning, model, user)


def record_opinions(model: TrainedModel, trials: Sequence[Trial]) -> None:
    """Keep what a model made of gold that it never trained on, in place of any earlier model's opinion."""
    opinions = [
        SecondOpinion(
            label_id=trial.gold.label_id,
            project=model.project,
            model=model,
            shapes=to_json(trial.case.predicted),
            uncertainty=trial.uncertainty,
            faults=trial.faults,
            is_correct=trial.is_correct,
        )
        for trial in trials
    ]
    changing = ["model", "shapes", "uncertainty", "faults", "is_correct"]
    for batch in in_turns(opinions, OPINIONS_A_BATCH):
        SecondOpinion.objects.bulk_create(
            batch, update_conflicts=True, update_fields=changing, unique_fields=["label"]
        )
