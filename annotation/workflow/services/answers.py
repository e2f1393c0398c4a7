"""What a person does with a seat: draft, answer, vote, rule or skip."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotation.errors import Conflict
from annotation.models import Project, Round, Sample, Seat
from annotation.workflow.queries.rounds import answers_among, seats_of
from annotation.workflow.queries.tasks import candidates_for
from annotation.workflow.services import flags, leases, rounds, samples
from labeling.errors import InputError
from labeling.shapes import Shapes, count, from_json, to_json
from labeling.workflow import notes
from labeling.workflow.consensus import SLOW_TO_COMPARE, compare
from labeling.workflow.decision import Ruling

# All that a draft or an answer usually needs, apart from what is read under the lock.
FIELDS_FOR_WORK = (
    *("project__kind_name", "project__classes", "project__own_attributes"),
    *("project__policy_values", "project__ignored_rules", "round__sample__width", "round__sample__height"),
)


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


def checked(project: Project, sample: Sample, work: Work) -> tuple[Shapes, dict[str, Any]]:
    """The work's shapes, and the fields in which a seat stores it."""
    shapes = project.kind.validate(work.shapes, project.class_names, sample.width, sample.height)
    return shapes, {
        "shapes": to_json(shapes),
        "attributes": project.kind.validate_attributes(work.attributes),
        "active_seconds": work.active_seconds,
        "edits": work.edits,
        "assists": {key: list(work.assists[key]) for key in shapes if key in work.assists},
    }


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
    stored = {"draft": seat.work_so_far, "draft_version": seat.draft_version}
    raise Conflict("draft_conflict", "This image was edited in another tab.", **stored)


def submit(seat: Seat, work: Work) -> None:
    """An expert's answer, or an adjudicator's: that one becomes gold."""
    shapes, answer = _checked(seat, work)
    is_ruling = seat.task == Seat.Task.ADJUDICATE
    if is_ruling:
        answer["ruling"] = Ruling.GOLD
    elif count(shapes) >= SLOW_TO_COMPARE:
        _compare_ahead(seat, from_json(answer["shapes"]))
    with transaction.atomic():
        if (round := _record(seat, answer, same=("shapes", "attributes"))) is None:
            return
        if is_ruling:
            if work.answers_seen is not None and work.answers_seen < len(candidates_for(seat)):
                raise Conflict("new_answers", "Another answer has arrived. Look at it before you make gold.")
            flags.answer(round, seat, Ruling.GOLD)
        rounds.advance(round)


def vote(seat: Seat, candidate: int | None, active_seconds: float = 0) -> None:
    """`candidate` counts from 0 in the order shown. None rejects them all."""
    if seat.task != Seat.Task.VOTE:
        raise InputError("wrong_task", "This seat is not for voting.")
    candidates = candidates_for(seat)
    if candidate is not None and not 0 <= candidate < len(candidates):
        last = len(candidates) - 1
        raise InputError("no_such_candidate", "Choose a candidate from 0 to {last}, or none.", last=last)
    if sum(count(one.marks) for one in candidates) >= SLOW_TO_COMPARE:
        _compare_ahead(seat)
    choice_id = None if candidate is None else candidates[candidate].pk
    # After going back, the first look counts too.
    answer = {"choice_id": choice_id, "active_seconds": seat.active_seconds + active_seconds}
    with transaction.atomic():
        if round := _record(seat, answer, same=("choice_id",)):
            rounds.advance(round)


@transaction.atomic
def rule(seat: Seat, action: str, note: str = "", active_seconds: float = 0) -> None:
    """An adjudicator's other choices: `set_aside`, `relabel`, or `resume` after a flag."""
    if seat.task != Seat.Task.ADJUDICATE:
        raise InputError("wrong_task", "This seat is not for adjudication.")
    ruling = {"ruling": action, "active_seconds": active_seconds, "shapes": None}
    if (round := _record(seat, ruling, same=("ruling",))) is None:
        return
    # Without its slot, the seat leaves room for another should the round need an admin again.
    Seat.objects.filter(pk=seat.pk).update(slot=None)
    if action == Ruling.SET_ASIDE:
        image = Sample.objects.filter(pk=round.sample_id)
        samples.set_aside(image, "manual", note or notes.SET_ASIDE, seat.user)
    elif action == Ruling.RELABEL:
        rounds.relabel(round, note or notes.SENT_BACK, seat.user)
    else:
        flags.dismiss(round, seat, note)
    flags.answer(round, seat, action, note)


def skip(seat: Seat) -> None:
    """The person is not offered this round again. An adjudication goes to the back of its queue."""
    if leases.resume(seat):
        leases.give_up(seat, Seat.Status.SKIPPED)


def _checked(seat: Seat, work: Work) -> tuple[Shapes, dict[str, Any]]:
    if seat.task == Seat.Task.VOTE:
        raise InputError("wrong_task", "This seat is for voting.")
    return checked(seat.project, seat.round.sample, work)


def _compare_ahead(seat: Seat, *new: Shapes) -> None:
    """`compare` remembers its latest results, so that others need not wait for it inside the transaction."""
    project = seat.project
    answers = [answer.marks for answer in answers_among(seats_of(seat.round_id))] + list(new)
    if len(answers) >= max(project.policy.experts, 2):
        compare(project.kind, project.policy, answers)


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
