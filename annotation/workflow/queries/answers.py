"""A person's own past answers: whether one can still be changed, and how it compares with the gold."""

from datetime import datetime
from math import ceil
from typing import TypedDict

from django.db.models import Q, QuerySet

from annotation.models import Label, Project, Round, Sample, Seat, User
from labeling.messages import Message
from labeling.shapes import ShapesJson, from_json
from labeling.workflow.consensus import compare
from labeling.workflow.decision import Ruling

PAGE_SIZE = 24

NOT_AN_ANSWER = Message("not_an_answer", "Only an answer or a vote can be changed.")
NOT_THE_LATEST = Message("not_the_latest", "Only your latest answer can be changed. You can flag this one.")
SAW_ANSWERS = Message("saw_answers", "You have seen other people's marks on this image. You can flag it.")
BUILT_ON = Message("built_on", "Someone else's work rests on this answer by now. You can flag it.")
RELEASED = Message("released", "This answer is in a release. You can flag it.")


class Marks(TypedDict):
    shapes: ShapesJson
    attributes: list[str]


class Image(TypedDict):
    id: int
    name: str
    width: int
    height: int
    region: list[float] | None


class PastAnswer(TypedDict):
    # The seat's.
    id: int
    task: str
    at: datetime | None
    image: Image
    # For a vote, the candidate that was chosen, if any.
    answer: Marks | None
    can_reopen: bool
    # The image has gold. It is withheld while the answer can be changed, or it could be copied.
    has_gold: bool
    gold: Marks | None
    # Where the answer differs from the gold.
    differences: list[list[float]]


class PastAnswers(TypedDict):
    total: int
    page: int
    pages: int
    seats: list[PastAnswer]


def given_by(project_id: int, user_id: int) -> QuerySet[Seat]:
    """Newest first, with any that is being revised."""
    return Seat.objects.filter(user=user_id, project=project_id, answered_at__isnull=False).order_by(
        "-answered_at"
    )


def why_final(seat: Seat, round: Round) -> Message | None:
    """What keeps an answered seat from being reopened, if anything does."""
    assert seat.user_id
    if seat.ruling not in ("", Ruling.GOLD):
        return NOT_AN_ANSWER
    if seat.pk != _latest(seat.project_id, seat.user_id, seat.task):
        return NOT_THE_LATEST
    if seat.task != Seat.Task.ADJUDICATE and round.seats.filter(user=seat.user_id, saw_answers=True).exists():
        return SAW_ANSWERS
    if _later_work(seat, round).exists() or not _can_be_rewound(round):
        return BUILT_ON
    if round.outcome == Round.Outcome.GOLD:
        return _why_gold_is_final(round)
    return None


def image_of(sample: Sample) -> Image:
    return {
        "id": sample.pk,
        "name": sample.name,
        "width": sample.width,
        "height": sample.height,
        "region": sample.region,
    }


def past_answer(seat: Seat, can_reopen: bool) -> PastAnswer:
    sample, source = seat.round.sample, seat.choice if seat.task == Seat.Task.VOTE else seat
    label = sample.label if seat.round.closed_at and sample.state == Sample.State.GOLD else None
    shown = label if label and (not can_reopen or label.seat_ids == [seat.pk]) else None
    conflicts = []
    if shown and source:
        both = [from_json(source.shapes or {}), from_json(shown.shapes)]
        conflicts = compare(seat.project.kind, seat.project.policy, both).conflicts
    return {
        "id": seat.pk,
        "task": seat.task,
        "at": seat.answered_at,
        "image": image_of(sample),
        "answer": _marks(source),
        "can_reopen": can_reopen,
        "has_gold": label is not None,
        "gold": _marks(shown),
        "differences": [conflict.at for conflict in conflicts],
    }


def past_answers(project: Project, user: User, page: int, task: str | None = None) -> PastAnswers:
    seats = given_by(project.pk, user.pk).filter(status=Seat.Status.ANSWERED, ruling__in=("", Ruling.GOLD))
    seats = seats.exclude(round__sample__state="trashed")
    if task:
        seats = seats.filter(task=task)
    total = seats.count()
    pages = max(ceil(total / PAGE_SIZE), 1)
    page = min(page, pages)
    whole = seats.select_related("project", "round__sample__label", "choice")
    latest = {_latest(project.pk, user.pk, task) for task in Seat.Task}
    return {
        "total": total,
        "page": page,
        "pages": pages,
        "seats": [
            past_answer(seat, can_reopen=seat.pk in latest and not why_final(seat, seat.round))
            for seat in whole[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        ],
    }


def _latest(project_id: int, user_id: int, task: str) -> int | None:
    return given_by(project_id, user_id).filter(task=task).values_list("id", flat=True).first()


def _later_work(seat: Seat, round: Round) -> QuerySet[Seat]:
    """Answers and drafts in the stages and rounds that followed from this seat's."""
    rounds = Round.objects.filter(sample=round.sample_id, reference=None, pk__gt=round.pk)
    later = Q(round=round, stage__gt=seat.stage) | Q(round__in=rounds)
    begun = Q(answered_at__isnull=False) | Q(draft_version__gt=0)
    # A flag stays in force whatever is answered, so the admin would be shown different marks unawares.
    begun |= Q(round__is_flagged=True, user__isnull=False)
    # A dismissed flag says nothing about the answers.
    return Seat.objects.filter(later, begun).exclude(ruling=Ruling.RESUME)


def _can_be_rewound(round: Round) -> bool:
    if round.is_scored and round.tallies is None:
        return False  # nothing records what it added to the statistics
    if round.outcome == Round.Outcome.REJECTED:
        return round.sample.rounds.filter(closed_at=None, reference=None, attempt=round.attempt + 1).exists()
    return round.outcome != Round.Outcome.CANCELLED


def _why_gold_is_final(round: Round) -> Message | None:
    label = Label.objects.filter(pk=round.sample.label_id or 0, round=round)
    if round.sample.state != Sample.State.GOLD or not label.exists():
        return BUILT_ON
    if label.filter(release_items__isnull=False).exists():
        return RELEASED
    was_used = Q(checks__isnull=False) | Q(confirmation__isnull=False) | Q(flags__isnull=False)
    return BUILT_ON if label.filter(was_used).exists() else None


def _marks(source: Seat | Label | None) -> Marks | None:
    return {"shapes": source.shapes or {}, "attributes": source.attributes} if source else None
