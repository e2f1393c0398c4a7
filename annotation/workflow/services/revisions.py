"""Going back to one's latest answer.

The seat is held again and keeps its answer. If no new one is sent, `leases.give_up` lets the old one stand.
"""

from django.db import transaction

from annotation.errors import Conflict
from annotation.models import Round, Sample, Seat
from annotation.workflow.queries import tasks
from annotation.workflow.queries.answers import NOT_AN_ANSWER, why_final
from annotation.workflow.services import leases, rounds, samples
from labeling.workflow import notes

STATE_FOR_TASK: dict[str, Sample.State] = {
    Seat.Task.LABEL: Sample.State.LABELING,
    Seat.Task.VOTE: Sample.State.VOTING,
    Seat.Task.ADJUDICATE: Sample.State.ADJUDICATION,
}


@transaction.atomic
def reopen(seat: Seat) -> None:
    round = rounds.lock_round(seat.project, seat.round)
    seat.refresh_from_db(fields=["status", "answered_at", "ruling", "draft", "draft_version"])
    round.sample.refresh_from_db(fields=tasks.SAMPLE_FIELDS)
    seat.round = round
    if seat.is_being_revised:
        return  # a retry, after the reply was lost
    if reason := why_final(seat, round) if seat.status == Seat.Status.ANSWERED else NOT_AN_ANSWER:
        raise Conflict("cannot_reopen", "{why}", why=reason)
    seat.status, seat.lease_until = Seat.Status.HELD, leases.lease_end(seat.project)
    if seat.draft is None:
        seat.draft_version = 0
    seat.save(update_fields=["status", "lease_until", "draft_version"])
    _rewind(round, seat)
    rounds.advance(round)


@transaction.atomic
def make_final(seat: Seat) -> None:
    """Give up the chance to change an answer, in order to see the gold."""
    rounds.lock_round(seat.project, seat.round)
    Seat.objects.filter(pk=seat.pk, status=Seat.Status.ANSWERED).update(saw_answers=True)


def _rewind(round: Round, seat: Seat) -> None:
    """Undo what the answer led to. The caller holds the sample's lock."""
    sample, was_closed = round.sample, round.closed_at is not None
    if round.outcome == Round.Outcome.GOLD:
        samples.supersede_labels([sample])
    elif round.outcome == Round.Outcome.REJECTED:
        samples.cancel_rounds([sample])
    round.outcome, round.closed_at, round.is_scored = "", None, False
    if seat.task == Seat.Task.VOTE:
        round.depth = seat.stage
    if not round.is_flagged and seat.task != Seat.Task.ADJUDICATE:
        round.impasse = ""
    round.save(update_fields=["outcome", "closed_at", "is_scored", "depth", "impasse"])
    state = STATE_FOR_TASK[seat.task]
    if not round.reference_id and (was_closed or (sample.state != state and not round.is_flagged)):
        # Without a name: who is in an open round is hidden, even from admins.
        samples.move([sample], state, notes.TAKEN_BACK)
