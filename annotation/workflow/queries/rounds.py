"""A round's rows, as `labeling.workflow.decision` wants them."""

from collections.abc import Sequence

from annotation.models import Membership, Role, Round, Seat
from labeling.workflow.decision import People, Progress, Route


def seats_of(round_id: int) -> list[Seat]:
    """Without what only a seat's own holder needs."""
    seats = Seat.objects.filter(round=round_id).order_by("id")
    return list(seats.defer("draft", "assists", "edits", "active_seconds", "lease_until"))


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
    skipped = any(seat.status == Seat.Status.SKIPPED and seat.task == Seat.Task.LABEL for seat in seats)
    return Progress(
        route=Route(round.route),
        attempt=round.attempt,
        answers=[answer.marks for answer in answers],
        ballots=ballots,
        flagged=round.is_flagged,
        is_untouched=not (answers or skipped),
        revised_stage=next((seat.stage for seat in seats if seat.is_being_revised), None),
    )


def people_left(round: Round, seats: Sequence[Seat]) -> People:
    """Members who have not had their turn, and whoever holds a seat now."""
    turns = [seat for seat in seats if seat.task != Seat.Task.ADJUDICATE]
    finished = {seat.user_id for seat in turns if seat.status in (Seat.Status.ANSWERED, Seat.Status.SKIPPED)}
    finished |= {seat.user_id for seat in seats if seat.saw_answers}
    members = Membership.objects.filter(project=round.project_id, user__is_active=True)
    roles = {user: role for user, role in members.values_list("user", "role") if user not in finished}

    def holders(task: Seat.Task) -> set[int | None]:
        return {seat.user_id for seat in seats if seat.task == task and seat.status == Seat.Status.HELD}

    reviewers = {user for user, role in roles.items() if role != Role.ANNOTATOR}
    return People(len(holders(Seat.Task.LABEL) | set(roles)), len(holders(Seat.Task.VOTE) | reviewers))
