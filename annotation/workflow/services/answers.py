"""What a person does with a seat: draft, answer, vote, rule, skip or flag."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotation.errors import Conflict
from annotation.models import Confirmation, Round, Sample, Seat
from annotation.workflow.queries.tasks import candidates_for
from annotation.workflow.services import leases, rounds, samples
from labeling.errors import InputError
from labeling.shapes import Shapes, to_json
from labeling.workflow.decision import Impasse, Ruling, Source


@dataclass(frozen=True)
class Work:
    """One person's marks on one image, as they were sent."""

    shapes: object
    attributes: Collection[str] = ()
    active_seconds: float = 0
    edits: int = 0
    assists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The conflicts that an adjudicator settled with no mark. Only a draft keeps them.
    left_out: Sequence[str] = ()
    # When it was last changed, by the sender's clock. Only a draft keeps it.
    edited_at: datetime | None = None
    # How many answers an adjudicator had before them. More can arrive while an image is flagged.
    answers_seen: int | None = None


def save_draft(seat: Seat, work: Work, version: int) -> int:
    """Replace the draft that the client last saw, and return the new version."""
    _, draft = _checked(seat, replace(work, attributes=seat.project.kind.without_denied(work.attributes)))
    extras = {
        "left_out": work.left_out or None,
        "edited_at": work.edited_at and work.edited_at.isoformat(),
        "answers_seen": work.answers_seen,
    }
    draft |= {name: value for name, value in extras.items() if value is not None}
    with transaction.atomic():
        leases.hold(seat, rounds.lock_round(seat.project, seat.round))
        unchanged = Seat.objects.filter(pk=seat.pk, draft_version=version)
        if unchanged.update(draft=draft, draft_version=version + 1):
            return version + 1
        seat.refresh_from_db(fields=["draft", "draft_version"])
    if seat.draft == draft:
        return seat.draft_version  # a retry, after the reply was lost
    message = "This image was edited in another tab."
    raise Conflict("draft_conflict", message, draft=seat.draft, draft_version=seat.draft_version)


def submit(seat: Seat, work: Work) -> None:
    """An expert's answer, or an adjudicator's: that one becomes gold."""
    shapes, answer = _checked(seat, work)
    if seat.task == Seat.Task.ADJUDICATE:
        answer["ruling"] = Ruling.GOLD
    with transaction.atomic():
        if (round := _record(seat, answer, same=("shapes", "attributes"))) is None:
            return
        if seat.task == Seat.Task.LABEL:
            rounds.advance(round)
        else:
            if work.answers_seen is not None and work.answers_seen < len(candidates_for(seat)):
                raise Conflict("new_answers", "Another answer has arrived. Look at it before you make gold.")
            _answer_flags(round, seat)
            gold = seat.project.kind.ordered(shapes)
            rounds.close_as_gold(round, gold, answer["attributes"], Source.ADJUDICATION, [seat], seat.user)


def vote(seat: Seat, candidate: int | None, active_seconds: float = 0) -> None:
    """`candidate` counts from 0 in the order shown. None rejects them all."""
    if seat.task != Seat.Task.VOTE:
        raise InputError("This seat is not for voting.")
    candidates = candidates_for(seat)
    if candidate is not None and not 0 <= candidate < len(candidates):
        raise InputError(f"Choose a candidate from 0 to {len(candidates) - 1}, or none.")
    choice_id = None if candidate is None else candidates[candidate].pk
    answer = {"choice_id": choice_id, "active_seconds": active_seconds}
    with transaction.atomic():
        if round := _record(seat, answer, same=("choice_id",)):
            rounds.advance(round)


@transaction.atomic
def rule(seat: Seat, action: str, note: str = "", active_seconds: float = 0) -> None:
    """An adjudicator's other choices: `set_aside`, `relabel`, or `resume` after a flag."""
    if seat.task != Seat.Task.ADJUDICATE:
        raise InputError("This seat is not for adjudication.")
    if (round := _record(seat, {"ruling": action, "active_seconds": active_seconds}, ["ruling"])) is None:
        return
    # Without its slot, the seat leaves room for another should the round need an admin again.
    Seat.objects.filter(pk=seat.pk).update(slot=None)
    if action == Ruling.SET_ASIDE:
        image = Sample.objects.filter(pk=round.sample_id)
        samples.set_aside(image, "manual", note or "Set aside by an admin", seat.user)
    elif action == Ruling.RELABEL:
        rounds.relabel(round, note or "Sent back by an admin", seat.user)
    else:
        _dismiss_flags(round, seat, note)
    _answer_flags(round, seat, note)


def _dismiss_flags(round: Round, seat: Seat, note: str) -> None:
    if round.impasse != Impasse.FLAGGED:
        raise InputError("Only a flagged image can be sent back to where it was.")
    panel = round.seats.exclude(task=Seat.Task.ADJUDICATE)
    # Those who flagged it get their seats back, with their drafts.
    flaggers = round.flags.filter(answered_by=None).values("user")
    panel.filter(user__in=flaggers, status=Seat.Status.SKIPPED).update(status=Seat.Status.LAPSED)
    if panel.filter(status=Seat.Status.ANSWERED).exists():
        # Having seen the answers, an admin cannot finish one of their own.
        admins = round.seats.filter(saw_answers=True).values("user")
        samples.close_seats(panel.filter(user__in=admins, task=Seat.Task.LABEL))
    else:
        round.seats.update(saw_answers=False)
    _set_flagged(round, False)
    round.impasse = ""
    round.save(update_fields=["impasse"])
    state = Sample.State.VOTING if round.depth else Sample.State.LABELING
    samples.move([round.sample], state, f"Flag dismissed: {note}" if note else "Flag dismissed", seat.user)
    rounds.advance(round)


def _answer_flags(round: Round, seat: Seat, reply: str = "") -> None:
    round.flags.filter(answered_by=None).update(answered_by=seat, reply=reply)


def skip(seat: Seat) -> None:
    """The person is not offered this round again. An adjudication goes to the back of its queue."""
    if leases.resume(seat):
        leases.give_up(seat, Seat.Status.SKIPPED)


@transaction.atomic
def flag(seat: Seat, note: str, at: Sequence[float] | None = None) -> None:
    """Skip the image, and send it to an admin with a note. Known gold goes to them as a suspect."""
    assert seat.user
    round = rounds.lock_round(seat.project, seat.round)
    is_skipped = Seat.objects.filter(pk=seat.pk, status=Seat.Status.SKIPPED).exists()
    if is_skipped and round.flags.filter(user=seat.user, note=note).exists():
        return  # a retry, after the reply was lost
    leases.hold(seat, round)
    round.flags.create(user=seat.user, note=note, at=at)
    _set_flagged(round, True)
    if round.reference_id:
        Confirmation.objects.filter(label=round.reference_id).delete()
    leases.give_up(seat, Seat.Status.SKIPPED)


def _set_flagged(round: Round, flagged: bool) -> None:
    round.is_flagged = flagged
    round.save(update_fields=["is_flagged"])


def _checked(seat: Seat, work: Work) -> tuple[Shapes, dict[str, Any]]:
    if seat.task == Seat.Task.VOTE:
        raise InputError("This seat is for voting.")
    project, sample = seat.project, seat.round.sample
    shapes = project.kind.validate(work.shapes, project.class_names, sample.width, sample.height)
    return shapes, {
        "shapes": to_json(shapes),
        "attributes": project.kind.validate_attributes(work.attributes),
        "active_seconds": work.active_seconds,
        "edits": work.edits,
        "assists": {key: list(work.assists[key]) for key in shapes if key in work.assists},
    }


def _record(seat: Seat, answer: dict[str, Any], same: Sequence[str]) -> Round | None:
    """Store an answer and return its locked round; or nothing, if this very answer is already in."""
    round = rounds.lock_round(seat.project, seat.round)
    answered = {"status": Seat.Status.ANSWERED, "answered_at": timezone.now(), "draft": None}
    try:
        leases.hold(seat, round, **answered, **answer)
    except Conflict:
        stored = Seat.objects.filter(pk=seat.pk, status=Seat.Status.ANSWERED).values(*same).first()
        if stored == {name: answer[name] for name in same}:
            return None
        raise
    return round
