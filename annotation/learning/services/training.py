"""Starting training runs, by hand or on schedule."""

from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import transaction

from annotation.bulk import BATCH_SIZE
from annotation.errors import Conflict
from annotation.exchange.services.splits import assign_splits
from annotation.intake.queries.screening import is_searching_gold_for_copies
from annotation.learning.queries.gold import gold_labels, new_gold
from annotation.learning.queries.learning import MODEL_JOBS, current_classes, learning_of
from annotation.learning.queries.pool import frames_to_train_on
from annotation.learning.services.learning import MAX_STEPS, add_model, check_preset, update_model
from annotation.models import Job, Learning, Project, TrainedModel, User
from labeling.errors import InputError
from labeling.evaluation.splits import TRAIN, VALIDATION

# Unlabeled frames to train on: the fewest for a run without gold, and for one that starts by itself.
LEAST_FRAMES, LEAST_FRAMES_ON_SCHEDULE = 4, 20


def start_training(
    project: Project, user: User | None = None, preset: str | None = None, steps: int | None = None
) -> TrainedModel:
    """Fix the labels and the unlabeled frames that the run trains on, and queue it."""
    learning = learning_of(project)
    preset = preset or learning.preset
    check_preset(project, preset)
    if steps is not None and not 1 <= steps <= MAX_STEPS:
        raise InputError("bad_steps", "A training run takes from 1 to {most:,} steps.", most=MAX_STEPS)
    assign_splits(project)
    gold = list(gold_labels(project).values_list("id", "sample__split"))
    training = [label for label, split in gold if split == TRAIN]
    unlabeled = frames_to_train_on(project) if learning.can_adapt else []
    if not (training and any(split == VALIDATION for _, split in gold)) and len(unlabeled) < LEAST_FRAMES:
        raise _too_little(learning, len(gold))
    with transaction.atomic():
        model = add_model(
            project,
            TrainedModel.Origin.TRAINED,
            user,
            preset=preset,
            steps=steps or learning.steps,
            classes=list(current_classes(project)),
            gold_count=len(gold),
            train_count=len(training),
            unlabeled=unlabeled,
            newest_label_id=max((label for label, _ in gold), default=0),
        )
        link = TrainedModel.labels.through
        link.objects.bulk_create([link(trainedmodel=model, label_id=pk) for pk in training], BATCH_SIZE)
    return model


def start_due_training() -> None:
    """Start a run for each project that has enough new gold or a new pool, and is still improving."""
    for project in Project.objects.unarchived():
        learning = learning_of(project)
        # Half-way through an import, a run would train on half of it.
        if not learning.is_automatic or learning.is_paused or _is_running(project, *MODEL_JOBS, "import"):
            continue
        if _has_enough_new_gold(learning) or _should_adapt(learning):
            # Too little to validate on, or an admin was quicker: the next tick looks again.
            with suppress(InputError, Conflict):
                start_training(project)


def parent_for(model: TrainedModel, active: TrainedModel | None) -> TrainedModel | None:
    """The model in use, unless only an earlier run has weights of the right size."""
    if active and active.preset == model.preset:
        return active
    earlier = model.project.trained_models.filter(preset=model.preset, number__range=(1, model.number - 1))
    earlier = earlier.filter(deleted_at=None).exclude(file="").exclude(origin=TrainedModel.Origin.STARTER)
    return earlier.order_by("number").last() or active


def remove_working_files() -> None:
    """Delete the checkpoints and uploads of jobs that are over, however they ended."""
    for model in TrainedModel.objects.exclude(working_files=[]).exclude(job__status__in=Job.ACTIVE):
        for name in model.working_files:
            default_storage.delete(name)
        update_model(model, working_files=[])


def _has_enough_new_gold(learning: Learning) -> bool:
    project = learning.project
    if new_gold(project).count() < learning.min_new_gold or is_searching_gold_for_copies(project):
        return False
    assign_splits(project)
    return new_gold(project).filter(split=TRAIN).exists()


def _should_adapt(learning: Learning) -> bool:
    """Until a model is made from gold or uploaded: whenever the pool has doubled since the last run."""
    project = learning.project
    if not (learning.active and learning.can_adapt) or _is_running(project, "ingest", "screen", "predict"):
        return False
    earlier = project.trained_models.exclude(origin=TrainedModel.Origin.STARTER)
    runs = list(earlier.values_list("unlabeled", "gold_count"))
    if any(not frames or gold >= learning.min_new_gold for frames, gold in runs):
        return False
    needed = max([LEAST_FRAMES_ON_SCHEDULE, *(2 * len(frames) for frames, _ in runs)])
    return len(frames_to_train_on(project)) >= needed


def _is_running(project: Project, *kinds: str) -> bool:
    return project.jobs.filter(kind__in=kinds, status__in=Job.ACTIVE).exists()


def _too_little(learning: Learning, gold: int) -> InputError:
    if learning.can_adapt:
        return InputError(
            "too_little_to_train_on",
            (
                "There is too little to train on: {count:,} gold image, and too few in the pool. "
                "Add more images, of different cells.",
                "There is too little to train on: {count:,} gold images, and too few in the pool. "
                "Add more images, of different cells.",
            ),
            count=gold,
        )
    return InputError(
        "too_little_gold",
        (
            "Training needs gold to train on and gold to validate on, which cannot be drawn from "
            "{count:,} gold image. Label more, of different cells.",
            "Training needs gold to train on and gold to validate on, which cannot be drawn from "
            "{count:,} gold images. Label more, of different cells.",
        ),
        count=gold,
    )
