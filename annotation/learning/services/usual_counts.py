"""Doubting a pre-label whose count is rare in its pool. Its points stay: the cell may be defective."""

from collections import Counter

from django.db import transaction
from django.db.models import Q

from annotation.bulk import in_turns
from annotation.learning.services import predictions
from annotation.models import Prediction, Sample, TrainedModel
from annotation.workflow.queries.tasks import pool_of
from annotation.workflow.services import samples
from labeling.workflow import routing

NEWEST_PREDICTIONS = 1000
SAMPLES_A_TURN = 100


def weigh(model: TrainedModel) -> None:
    """Bring the uncertainty, place and route of the model's pre-labels in line with today's usual counts."""
    newest = model.predictions.exclude(count=None).order_by("-id").values_list("count", flat=True)
    usual = routing.usual_counts(Counter(count or 0 for count in newest[:NEWEST_PREDICTIONS]))
    own = pool_of(model.project_id).filter(prediction__model=model, prediction__count__isnull=False)
    is_marked = Q(prediction__is_unusual=True)
    has_usual_count = Q(prediction__count__in=usual)
    stale = own.filter(
        (is_marked & has_usual_count) | (~is_marked & ~has_usual_count) if usual else is_marked
    )
    for batch in in_turns(list(stale.values_list("id", flat=True)), SAMPLES_A_TURN):
        with transaction.atomic():
            predictions.lock_learning(model.project)
            model.refresh_from_db(fields=["threshold"])
            samples.lock(Sample.objects.filter(pk__in=batch).only("id"))
            _toggle(list(stale.filter(pk__in=batch).select_related("prediction")), model.threshold)


def _toggle(changing: list[Sample], threshold: float | None) -> None:
    rows = []
    for sample in changing:
        row = sample.prediction
        assert row
        assert row.uncertainty is not None
        row.is_unusual = not row.is_unusual
        row.is_confident = not row.is_unusual and routing.is_confident(row.uncertainty, threshold)
        sample.uncertainty = routing.doubted(row.uncertainty) if row.is_unusual else row.uncertainty
        sample.rank = predictions.plain_rank(sample.uncertainty)
        rows.append(row)
    Prediction.objects.bulk_update(rows, ["is_unusual", "is_confident"])
    Sample.objects.bulk_update(changing, ["uncertainty", "rank"])
