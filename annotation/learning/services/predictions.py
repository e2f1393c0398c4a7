"""Pre-labels for the pool: storing them, routing them and putting them in order."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery

from annotation.bulk import BATCH_SIZE
from annotation.files import sharing, storage
from annotation.jobs.table import enqueue
from annotation.learning.queries.learning import learning_of, newest_starter, next_number
from annotation.models import Job, Learning, Prediction, Project, Sample, TrainedModel
from annotation.workflow.models.samples import UNRANKED
from annotation.workflow.queries.tasks import pool_of
from annotation.workflow.services import samples
from labeling import prediction as ml
from labeling.shapes import count, to_json
from labeling.workflow import routing

RANK_STEPS = 10**8
RANKS_A_STATEMENT = 100


def lock_learning(project: Project) -> Learning:
    """Guards the project's models and the pool's pre-labels. The caller holds a transaction."""
    locking = Learning.objects.select_for_update()
    return locking.get_or_create(project=project, defaults={"preset": project.kind.presets[0]})[0]


def request_predictions(project: Project) -> Job | None:
    """Queue pre-labels for the pool images that lack the active model's, if there is a model."""
    learning = learning_of(project)
    has_model = learning.active or (learning.uses_starter and project.kind.network.has_starter)
    if has_model and unpredicted(project, learning.active).exists():
        return enqueue("predict", project, coalesce=True)
    return None


def unpredicted(project: Project, model: TrainedModel | None) -> QuerySet[Sample]:
    """In the order in which they would open. Imported pre-labels are someone's choice, and stay."""
    pool = pool_of(project.pk).exclude(prediction__source="import")
    return pool.exclude(prediction__model=model) if model else pool


@contextmanager
def stored_model_file(path: Path) -> Iterator[str]:
    """Its name in storage. Write the row that names it inside the block."""
    with (
        path.open("rb") as file,
        sharing.claimed(f"models/{storage.sha256_of(file)}.safetensors", file) as name,
    ):
        yield name


def active_model(project: Project, starter: Path | None) -> TrainedModel | None:
    """The model in use. A project that has none takes its own copy of the starter."""
    learning = learning_of(project)
    if learning.active or not (starter and learning.uses_starter):
        return learning.active
    with stored_model_file(starter) as file, transaction.atomic():
        copy = {"origin": TrainedModel.Origin.STARTER, "preset": project.kind.presets[0], "file": file}
        learning = lock_learning(project)
        if learning.uses_starter and not learning.active:
            # A copy that was deleted keeps its number.
            number = next_number(project) if project.trained_models.filter(number=0).exists() else 0
            learning.active = newest_starter(project) or project.trained_models.create(number=number, **copy)
            learning.save(update_fields=["active"])
        return learning.active


def record(model: TrainedModel, predicted: Mapping[int, ml.Prediction]) -> int | None:
    """Store predictions for those samples that are still in the pool, and count them.

    Returns None, and stores nothing, if the model is no longer in use. The caller holds a transaction.
    """
    active = lock_learning(model.project).active
    if active is None or active != model:
        return None
    active.project = model.project
    # Locked first and filtered afterwards, to see a pre-label that was imported a moment ago.
    samples.lock(Sample.objects.filter(pk__in=predicted).only("id"))
    waiting = list(unpredicted(model.project, model).filter(pk__in=predicted).only("prediction"))
    for sample in waiting:
        sample.rank = plain_rank(predicted[sample.pk].uncertainty)
    Sample.objects.bulk_update(waiting, ["rank"], RANKS_A_STATEMENT)
    attach(waiting, [_row(active, sample, predicted[sample.pk]) for sample in waiting])
    return len(waiting)


def attach(waiting: Sequence[Sample], rows: Sequence[Prediction]) -> None:
    """Give each sample its new pre-label. The caller holds the learning lock and the samples' locks."""
    replaced = [sample.prediction_id for sample in waiting if sample.prediction_id]
    Prediction.objects.bulk_create(rows, BATCH_SIZE)
    newest = Prediction.objects.filter(sample=OuterRef("pk")).order_by("-id")[:1]
    Sample.objects.filter(pk__in=[sample.pk for sample in waiting]).update(
        prediction=Subquery(newest.values("id")), uncertainty=Subquery(newest.values("uncertainty"))
    )
    # One that a round began from is part of its gold's provenance.
    Prediction.objects.filter(pk__in=replaced, rounds=None).only("id").delete()


def rerank(model: TrainedModel) -> None:
    """Give the first places of the pool to the most uncertain and most varied images."""
    pool = pool_of(model.project_id).filter(prediction__model=model)
    rows = pool.order_by("-uncertainty", "id").values_list("id", "uncertainty", "prediction__features")
    candidates = list(rows[: routing.CANDIDATES])
    features = [np.frombuffer(stored or b"", np.float32) for *_, stored in candidates]
    order = routing.opening_order([row[1] or 0 for row in candidates], features)
    with transaction.atomic():
        earlier = pool.filter(rank__lt=routing.VARIED_PLACES).values_list("id", "uncertainty")
        ranks = {pk: plain_rank(uncertainty or 0) for pk, uncertainty in earlier}
        ranks |= {candidates[index][0]: rank for rank, index in enumerate(order[: routing.VARIED_PLACES])}
        samples.lock(Sample.objects.filter(pk__in=ranks).only("id"))
        Sample.objects.bulk_update(
            [Sample(pk=pk, rank=rank) for pk, rank in ranks.items()], ["rank"], RANKS_A_STATEMENT
        )


def recalibrate(model: TrainedModel, target: float) -> None:
    """Set the threshold from the model's validation results, and route its pre-labels by it.

    The caller holds the learning lock.
    """
    uncertainties, correct = np.reshape(model.calibration, (-1, 2)).T
    model.threshold = routing.calibrate(uncertainties, correct, target)
    model.save(update_fields=["threshold"])
    within = Q(uncertainty__lte=-1 if model.threshold is None else model.threshold, is_unusual=False)
    waiting = model.predictions.filter(sample__state=Sample.State.POOL)
    waiting.filter(within, is_confident=False).update(is_confident=True)
    waiting.filter(~within, is_confident=True).update(is_confident=False)


def withdraw(model: TrainedModel) -> None:
    """Take a model's pre-labels out of the pool. The caller holds the learning lock."""
    own = pool_of(model.project_id).filter(prediction__model=model)
    samples.update(own, prediction=None, uncertainty=None, rank=UNRANKED)


def plain_rank(uncertainty: float) -> int:
    """A place behind the varied ones, by uncertainty alone."""
    return routing.VARIED_PLACES + round((1 - uncertainty) * RANK_STEPS)


def _row(model: TrainedModel, sample: Sample, predicted: ml.Prediction) -> Prediction:
    kind = model.project.kind
    return Prediction(
        sample=sample,
        model=model,
        source="starter" if model.origin == TrainedModel.Origin.STARTER else "model",
        shapes=to_json(predicted.shapes),
        scores={
            key: scores.astype(float).round(4).tolist()
            for key, scores in predicted.scores.items()
            if len(scores)
        },
        attributes=[attribute.key for attribute in kind.attributes if attribute.key in predicted.attributes],
        count=count(predicted.shapes) if kind.network.has_usual_count else None,
        region=predicted.region and [float(side) for side in predicted.region],
        uncertainty=float(predicted.uncertainty),
        signals={name: float(value) for name, value in predicted.signals.items()},
        features=None if predicted.features is None else predicted.features.astype(np.float32).tobytes(),
        is_confident=routing.is_confident(float(predicted.uncertainty), model.threshold),
    )
