"""Training rounds: starting them, by hand or on schedule, and acting on their results."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction

from annotation.bulk import in_turns, insert_rows
from annotation.errors import Conflict
from annotation.exchange.services.splits import assign_splits
from annotation.intake.queries.screening import is_searching_gold_for_copies
from annotation.learning.queries.learning import (
    MODEL_JOBS,
    current_classes,
    gold_labels,
    learning_of,
    new_gold,
)
from annotation.learning.services import predictions
from annotation.learning.services.learning import MAX_STEPS, add_model, check_preset
from annotation.models import Job, Project, SecondOpinion, TrainedModel, User
from labeling.errors import InputError
from labeling.evaluation.holdout import Scores, Trial, in_words, quality
from labeling.evaluation.splits import TRAIN, VALIDATION
from labeling.kinds.networks import NETWORKS
from labeling.shapes import to_json
from labeling.wording import counted

# On fewer validation images than this, a round that does no better says nothing about the next.
ENOUGH_TO_STALL = 20
OPINIONS_A_BATCH = 200


def start_round(
    project: Project, user: User | None = None, preset: str | None = None, steps: int | None = None
) -> TrainedModel:
    """Fix the labels that the round trains on, and queue it."""
    learning = learning_of(project)
    preset = preset or learning.preset
    check_preset(project, preset)
    if steps is not None and not 1 <= steps <= MAX_STEPS:
        raise InputError(f"A round takes from 1 to {MAX_STEPS:,} steps.")
    assign_splits(project)
    gold = list(gold_labels(project).values_list("id", "sample__split"))
    training = [label for label, split in gold if split == TRAIN]
    if not training or not any(split == VALIDATION for _, split in gold):
        raise InputError(
            "A round needs gold to train on and gold to validate on, which cannot be drawn from "
            f"{counted(len(gold), 'gold image')}. Label more, of different cells."
        )
    with transaction.atomic():
        model = add_model(
            project,
            TrainedModel.Origin.TRAINED,
            "train",
            user,
            preset=preset,
            steps=steps or learning.steps,
            classes=list(current_classes(project)),
            gold_count=len(gold),
            train_count=len(training),
            newest_label_id=max(label for label, _ in gold),
        )
        links = [(model.pk, label) for label in training]
        insert_rows(TrainedModel.labels.through, ("trainedmodel_id", "label_id"), links)
    return model


def start_due_rounds() -> None:
    """Start a round for each project that has enough new gold and is still improving."""
    for project in Project.objects.all():
        learning = learning_of(project)
        # Half-way through an import, a round would train on half of it.
        is_busy = project.jobs.filter(kind__in=(*MODEL_JOBS, "import"), status__in=Job.ACTIVE).exists()
        if not learning.is_automatic or learning.is_paused or is_busy:
            continue
        if new_gold(project).count() >= learning.min_new_gold and not is_searching_gold_for_copies(project):
            assign_splits(project)
            if new_gold(project).filter(split=TRAIN).exists():
                # Too little to validate on, or an admin was quicker: the next tick looks again.
                with suppress(InputError, Conflict):
                    start_round(project)


def parent_for(model: TrainedModel, active: TrainedModel | None) -> TrainedModel | None:
    """The model in use, unless only an earlier round has weights of the right size."""
    if active and active.preset == model.preset:
        return active
    earlier = model.project.trained_models.filter(preset=model.preset, number__range=(1, model.number - 1))
    return earlier.exclude(file="").order_by("number").last() or active


def update_model(model: TrainedModel, **fields: Any) -> None:
    for name, value in fields.items():
        setattr(model, name, value)
    model.save(update_fields=list(fields))


def conclude(
    model: TrainedModel,
    rival: TrainedModel | None,
    reports: Mapping[TrainedModel, Mapping[str, Any]],
    to_beat: Scores,
    insist: bool,
) -> TrainedModel | None:
    """Store both models' reports, promote `model` if it is no worse, and return the one in use.

    `to_beat` is the rival's validation score, or that of marking nothing. The caller holds a transaction.
    """
    project, kind = model.project, model.project.kind
    learning = predictions.lock_learning(project)
    for judged, report in reports.items():
        update_model(judged, **report)
    scores: Scores = model.scores[VALIDATION]
    ours, theirs = quality(kind, scores), quality(kind, to_beat)
    promoted = insist or _takes_over(model, rival, to_beat)
    if insist and learning.active != model:
        update_model(model, was_chosen=True)
    if model.was_promoted is None and not insist:
        update_model(model, was_promoted=promoted, decision=_decision(model, rival, to_beat))
    if insist or ours > theirs:
        learning.stalled_rounds = 0
    elif model.origin == TrainedModel.Origin.TRAINED and scores["images"] >= ENOUGH_TO_STALL:
        learning.stalled_rounds += 1
    if promoted:
        learning.active = model
    learning.save(update_fields=["active", "stalled_rounds"])
    for judged in reports:
        predictions.recalibrate(judged, learning.confident_target)
    predictions.request_predictions(project)
    return model if promoted else rival


def _takes_over(model: TrainedModel, rival: TrainedModel | None, to_beat: Scores) -> bool:
    kind, scores = model.project.kind, model.scores[VALIDATION]
    if model.origin == TrainedModel.Origin.UPLOADED and model.missing_classes:
        return False
    if not scores["images"]:
        return rival is None
    if rival is None:
        return NETWORKS[kind.name].shows_skill(scores["metrics"]) or scores["faults"] < to_beat["faults"]
    return quality(kind, scores) >= quality(kind, to_beat)


def _decision(model: TrainedModel, rival: TrainedModel | None, to_beat: Scores) -> str:
    if model.origin == TrainedModel.Origin.UPLOADED and model.missing_classes:
        return (
            f"It cannot find {', '.join(model.missing_classes)}, so an admin must decide whether to use it."
        )
    if not to_beat["images"]:
        return "There was no validation gold to judge it by."
    kind = model.project.kind
    return (
        f"On {counted(to_beat['images'], 'validation image')}: {in_words(kind, model.scores[VALIDATION])}, "
        f"against {in_words(kind, to_beat)} for {rival.name if rival else 'marking nothing'}."
    )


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


def remove_working_files() -> None:
    """Delete the checkpoints and uploads of jobs that are over, however they ended."""
    for model in TrainedModel.objects.exclude(working_files=[]).exclude(job__status__in=Job.ACTIVE):
        for name in model.working_files:
            default_storage.delete(name)
        update_model(model, working_files=[])
