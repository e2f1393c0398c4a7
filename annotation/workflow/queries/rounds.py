"""A round's rows, as `labeling.workflow.decision` wants them."""

from collections.abc import Sequence

from django.db.models import QuerySet

from annotation.models import Membership, Role, Round, Seat
from annotation.prepared import prepared
from labeling.shapes import from_json
from labeling.workflow.decision import People, Progress, Route


@prepared
def seats_of(round_id: int) -> QuerySet[Seat]:
    return Seat.objects.filter(round=round_id).defer("draft", "assists").order_by("id")


def answers_among(seats: Sequence[Seat]) -> list[Seat]:
    return [seat for seat in seats if seat.task == Seat.Task.LABEL and seat.status == Seat.Status.ANSWERED]


def progress_of(round: Round, seats: Sequence[Seat]) -> Progress:
    answers = answers_among(seats)
    number_of: dict[int | None, int] = {answer.pk: number for number, answer in enumerate(answers)}
    ballots = [
        [
            number_of.get(seat.choice_id)
            for seat in seats
            if seat.stage == depth and seat.status == Seat.Status.ANSWERED
        ]
        for depth in range(1, round.depth + 1)
    ]
    shapes = [from_json(answer.shapes or {}) for answer in answers]
    skipped = any(seat.status == Seat.Status.SKIPPED and seat.task == Seat.Task.LABEL for seat in seats)
    return Progress(
        Route(round.route), round.attempt, shapes, ballots, round.is_flagged, not (answers or skipped)
    )


def people_left(round: Round, seats: Sequence[Seat]) -> People:
    """Members who have not had their turn, and whoever holds a seat now."""
    turns = [seat for seat in seats if seat.task != Seat.Task.ADJUDICATE]
    finished = {seat.user_id for seat in turns if seat.status in (Seat.Status.ANSWERED, Seat.Status.SKIPPED)}
    finished |= {seat.user_id for seat in seats if seat.saw_answers}
    roles = {user: role for user, role in _active_members(round.project_id) if user not in finished}

    def holders(task: Seat.Task) -> set[int | None]:
        return {seat.user_id for seat in seats if seat.task == task and seat.status == Seat.Status.HELD}

    reviewers = {user for user, role in roles.items() if role != Role.ANNOTATOR}
    return People(len(holders(Seat.Task.LABEL) | set(roles)), len(holders(Seat.Task.VOTE) | reviewers))


@prepared
def _active_members(project_id: int) -> QuerySet[Membership, tuple[int, str]]:
    return Membership.objects.filter(project=project_id, user__is_active=True).values_list("user", "role")
