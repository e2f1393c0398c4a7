"""Everything that has happened to one image."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypedDict

from django.db.models import Prefetch

from annotation.models import Label, Prediction, Round, Sample, Seat, User
from annotation.quality.queries import gallery
from annotation.quality.queries.blindness import images_in_hand, shows_predictions
from annotation.quality.queries.tags import tags_of
from annotation.workflow.queries.rounds import answers_among
from labeling.messages import code_of
from labeling.shapes import ShapesJson
from labeling.workflow.consensus import compare


class SeatRecord(TypedDict):
    """An answer, a vote or a ruling."""

    id: int
    task: str
    depth: int
    by: str | None
    at: datetime | None
    seconds: float
    edits: int
    shapes: ShapesJson | None
    attributes: list[str]
    # The answer that a vote chose; None rejects them all.
    choice: int | None
    ruling: str


class FlagRecord(TypedDict):
    by: str
    note: str
    at: list[float] | None


class RoundRecord(TypedDict):
    id: int
    route: str
    is_check: bool
    outcome: str
    impasse: str
    opened_at: datetime
    closed_at: datetime | None
    # The earlier gold that its panel started from.
    start_label: int | None
    answers: int
    votes: int
    # The rest is withheld while the round is open.
    prediction: int | None
    seats: list[SeatRecord]
    flags: list[FlagRecord]
    deviation: float | None
    conflicts: list[list[float]]


class LabelRecord(TypedDict):
    id: int
    shapes: ShapesJson
    attributes: list[str]
    source: str
    round: int | None
    seats: list[int]
    author: str | None
    created_at: datetime
    superseded_at: datetime | None
    confirmed_by: str | None
    # The label that an admin edited or went back to, and why.
    based_on: int | None
    reason: str


class PredictionRecord(TypedDict):
    id: int
    # The model's name, or None for an imported pre-label.
    model: str | None
    shapes: ShapesJson
    uncertainty: float | None
    is_confident: bool
    created_at: datetime


class EventRecord(TypedDict):
    state: str
    note: str
    # Empty for a person's own words.
    code: str
    by: str | None
    at: datetime


class History(TypedDict):
    project: str
    image: gallery.Image
    serial: str
    split: str
    duplicate_of: int | None
    batch: int | None
    tags: list[str]
    # The caller is labeling this image, so all its marks are withheld.
    is_in_hand: bool
    labels: list[LabelRecord]
    rounds: list[RoundRecord]
    predictions: list[PredictionRecord]
    events: list[EventRecord]


def history(sample_id: int, viewer: User) -> History:
    """Every list runs from the oldest."""
    sample, in_hand = gallery.with_marks().select_related("project").get(pk=sample_id), images_in_hand(viewer)
    answered = Seat.objects.filter(status=Seat.Status.ANSWERED).select_related("user").order_by("id")
    rounds = sample.rounds.prefetch_related(Prefetch("seats", answered), "flags__user")
    # An open check would show who is being tested, to someone who might tell them.
    rounds = rounds.exclude(reference__isnull=False, closed_at=None)
    labels = sample.labels.select_related("author", "confirmation__user")
    staged = sample.import_items.filter(batch__is_pending=True, prelabel__isnull=False)
    predictions = sample.predictions.exclude(pk__in=staged.values("prelabel")).select_related("model")
    if sample.pk in in_hand:
        rounds, labels = rounds.filter(closed_at=None), labels.none()
    if not shows_predictions(sample, in_hand):
        predictions = predictions.none()
    return {
        "project": sample.project.slug,
        "image": gallery.image(sample.project, sample, in_hand),
        "serial": sample.serial,
        "split": sample.split,
        "duplicate_of": sample.duplicate_of_id,
        "batch": sample.batch_id,
        "tags": [str(tag) for tag in tags_of([sample.pk])[sample.pk]],
        "is_in_hand": sample.pk in in_hand,
        "labels": [_label(label) for label in labels.order_by("id")],
        "rounds": [_round(sample, round) for round in rounds.order_by("id")],
        "predictions": [_prediction(prediction) for prediction in predictions.order_by("id")],
        "events": [
            {
                "state": event.state,
                "note": event.note,
                "code": code_of(event.note),
                "by": _name(event.user),
                "at": event.at,
            }
            for event in sample.events.select_related("user").order_by("id")
        ],
    }


def _round(sample: Sample, round: Round) -> RoundRecord:
    seats = list(round.seats.all())
    shown: Sequence[Seat] = seats if round.closed_at else []
    answers = [answer.marks for answer in answers_among(shown)]
    comparison = compare(sample.project.kind, sample.project.policy, answers or [{}])
    flags = round.flags.all() if round.closed_at else []
    return {
        "id": round.pk,
        "route": round.route,
        "is_check": round.reference_id is not None,
        "outcome": round.outcome,
        "impasse": round.impasse,
        "opened_at": round.opened_at,
        "closed_at": round.closed_at,
        "start_label": round.start_label_id,
        "answers": len(answers_among(seats)),
        "votes": sum(seat.task == Seat.Task.VOTE for seat in seats),
        "prediction": round.prediction_id if round.closed_at else None,
        "seats": [_seat(seat) for seat in shown],
        "flags": [{"by": flag.user.username, "note": flag.note, "at": flag.at} for flag in flags],
        "deviation": comparison.deviation,
        "conflicts": [conflict.at for conflict in comparison.conflicts],
    }


def _seat(seat: Seat) -> SeatRecord:
    return {
        "id": seat.pk,
        "task": seat.task,
        "depth": seat.stage if seat.task == Seat.Task.VOTE else 0,
        "by": _name(seat.user),
        "at": seat.answered_at,
        "seconds": seat.active_seconds,
        "edits": seat.edits,
        "shapes": seat.shapes,
        "attributes": seat.attributes,
        "choice": seat.choice_id,
        "ruling": seat.ruling,
    }


def _label(label: Label) -> LabelRecord:
    return {
        "id": label.pk,
        "shapes": label.shapes,
        "attributes": label.attributes,
        "source": label.source,
        "round": label.round_id,
        "seats": label.seat_ids,
        "author": _name(label.author),
        "based_on": label.based_on_id,
        "reason": label.reason,
        "created_at": label.created_at,
        "superseded_at": label.superseded_at,
        "confirmed_by": label.confirmation.user.username if hasattr(label, "confirmation") else None,
    }


def _prediction(prediction: Prediction) -> PredictionRecord:
    return {
        "id": prediction.pk,
        "model": prediction.model.name if prediction.model else None,
        "shapes": prediction.shapes,
        "uncertainty": prediction.uncertainty,
        "is_confident": prediction.is_confident,
        "created_at": prediction.created_at,
    }


def _name(user: User | None) -> str | None:
    return user.username if user else None
