"""Flags: a note that sends an image to an admin, and the admin's answer to it."""

from collections.abc import Sequence

from django.db import transaction

from annotation.models import Confirmation, Round, Sample, Seat
from annotation.projects.services.notices import notify, withdraw
from annotation.workflow.services import leases, rounds, samples
from labeling.errors import InputError
from labeling.messages import Message
from labeling.workflow import notes
from labeling.workflow.decision import Impasse, Ruling, Source

OUTCOMES: dict[str, Message] = {
    Ruling.GOLD: notes.SOURCES[Source.ADJUDICATION],
    Ruling.SET_ASIDE: notes.SET_ASIDE,
    Ruling.RELABEL: notes.SENT_BACK,
    Ruling.RESUME: notes.FLAG_DISMISSED,
}


@transaction.atomic
def flag(seat: Seat, note: str, at: Sequence[float] | None = None) -> None:
    """An image in a round goes to an admin, and gold becomes suspect. A seat in hand is skipped."""
    assert seat.user
    own = rounds.lock_round(seat.project, seat.round)
    sample = own.sample
    seat.refresh_from_db(fields=["status", "answered_at"])
    is_in_hand = seat.status not in (Seat.Status.ANSWERED, Seat.Status.SKIPPED)
    if not is_in_hand and sample.rounds.filter(flags__user=seat.user, flags__note=note).exists():
        return  # a retry, after the reply was lost
    if seat.status != Seat.Status.ANSWERED:
        leases.hold(seat, own)
    # The image may have moved on to another round since this answer.
    current = sample.rounds.filter(closed_at=None, reference=None).first() if own.closed_at else None
    round = rounds.lock_round(seat.project, current) if current else own
    label_id = round.reference_id or sample.label_id
    round.flags.create(user=seat.user, note=note, at=at, label_id=label_id)
    if label_id:
        Confirmation.objects.filter(label=label_id).delete()
    if not round.closed_at:
        round.is_flagged = True
        round.save(update_fields=["is_flagged"])
    if is_in_hand:
        leases.give_up(seat, Seat.Status.SKIPPED)
    else:
        rounds.advance(round)
    news = Message("flagged", "{name} was flagged: {note}", name=sample.name, note=note)
    link = f"/images/{sample.pk}" if label_id or round.closed_at else "/adjudicate"
    notify(seat.project, news, link=link, key=_notice_key(sample))


def dismiss(round: Round, ruling: Seat, note: str) -> None:
    """Let a flagged round go on. The caller has it from `lock_round`."""
    if round.impasse != Impasse.FLAGGED:
        raise InputError("not_flagged", "Only a flagged image can be sent back to where it was.")
    panel = round.seats.exclude(task=Seat.Task.ADJUDICATE)
    # Those who flagged it get their seats back, with their drafts.
    flaggers = round.flags.filter(answered_by=None).values("user")
    panel.filter(user__in=flaggers, status=Seat.Status.SKIPPED).update(status=Seat.Status.LAPSED)
    if panel.filter(answered_at__isnull=False).exists():
        # Having seen the answers, an admin cannot finish one of their own.
        admins = round.seats.filter(saw_answers=True).values("user")
        samples.close_seats(panel.filter(user__in=admins, task=Seat.Task.LABEL))
    else:
        round.seats.update(saw_answers=False)
    round.is_flagged, round.impasse = False, ""
    round.save(update_fields=["is_flagged", "impasse"])
    state = Sample.State.VOTING if round.depth else Sample.State.LABELING
    samples.move([round.sample], state, notes.with_reason(notes.FLAG_DISMISSED, note), ruling.user)
    rounds.advance(round)


def answer(round: Round, ruling: Seat, action: str, reply: str = "") -> None:
    """Tell those who flagged the round what the admin did. The caller holds the sample's lock."""
    flags = round.flags.filter(answered_by=None)
    if flaggers := list({flag.user for flag in flags.select_related("user")}):
        flags.update(answered_by=ruling, reply=reply)
        withdraw(round.project, _notice_key(round.sample))
        outcome = notes.with_reason(OUTCOMES[action], reply)
        news = Message(
            "flag_answered", "Your flag on {name}. {outcome}", name=round.sample.name, outcome=outcome
        )
        notify(round.project, news, link="/answers", to=flaggers, key=f"reply {round.sample_id}")


def _notice_key(sample: Sample) -> str:
    return f"flag {sample.pk}"
