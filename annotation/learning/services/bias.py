"""Keeping a model's bias out of the gold.

People leave a pre-label's mark where it is near enough, so a model that puts every tip a little too far out
would teach the gold, and then its successors, to do the same. Gold made without a pre-label shows the bias.
"""

from collections.abc import Sequence

from annotation.models import Label, MeasuredBias, Prediction, Project, Round, Sample, TrainedModel
from labeling.evaluation.holdout import Trial
from labeling.evaluation.offsets import ENOUGH_IMAGES, Bias, bias_on, usual_bias, without_bias
from labeling.shapes import from_json, to_json
from labeling.workflow.decision import Route

NEWEST_IMAGES = 50
EARLY_AUDIT_FACTOR = 3


def measure_on_trials(model: TrainedModel, trials: Sequence[Trial]) -> None:
    unaided = sorted((trial for trial in trials if not trial.gold.suggested), key=lambda t: t.gold.label_id)
    kind = model.project.kind
    rows = [
        MeasuredBias(
            model=model, label_id=t.gold.label_id, bias=bias_on(kind, t.gold.shapes, t.case.predicted)
        )
        for t in unaided[-NEWEST_IMAGES:]
    ]
    MeasuredBias.objects.bulk_create(rows, ignore_conflicts=True)


def measure_on_round(round: Round, label: Label) -> None:
    """When a round has made gold. The caller holds the sample's lock."""
    hidden = round.prediction if round.route == Route.BLIND else None
    if hidden and hidden.model_id and not _was_shown(hidden):
        bias = bias_on(round.project.kind, from_json(label.shapes), from_json(hidden.shapes))
        MeasuredBias.objects.create(model_id=hidden.model_id, label=label, bias=bias)


def measurements(model_id: int | None) -> list[Bias]:
    """A model's bias on each of the newest images that show it."""
    if model_id is None:
        return []
    own = MeasuredBias.objects.filter(model=model_id, label__superseded_at=None)
    return list(own.order_by("-label_id").values_list("bias", flat=True)[:NEWEST_IMAGES])


def audit_share(project: Project, prediction: Prediction) -> float:
    """The share of images to label from nothing. It is higher until the model's bias can be measured."""
    share = project.policy.audit_share
    if share and prediction.model_id and len(measurements(prediction.model_id)) < ENOUGH_IMAGES:
        return max(share, min(EARLY_AUDIT_FACTOR * share, 0.5))
    return share


def correct(project: Project, sample: Sample) -> None:
    """Take the bias out of a pre-label that is about to be shown. The caller holds the sample's lock."""
    prediction = sample.prediction
    if prediction and (bias := usual_bias(measurements(prediction.model_id))) and not _was_shown(prediction):
        shapes = without_bias(project.kind, from_json(prediction.shapes), bias, sample.width, sample.height)
        prediction.shapes = to_json(shapes)
        prediction.signals |= {f"bias/{key}": value for key, value in bias.items()}
        prediction.save(update_fields=["shapes", "signals"])


def _was_shown(prediction: Prediction) -> bool:
    """Then it is part of some gold's provenance, and may have been corrected already."""
    return prediction.rounds.exclude(route=Route.BLIND).exists()
