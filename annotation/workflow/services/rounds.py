"""Opening rounds, and bringing a round's rows in line with what `labeling.workflow.decision` decides."""

import random
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.bulk import in_turns, update_rows
from annotation.jobs.run import Run
from annotation.models import Prediction, Project, Round, Sample, Seat, User
from annotation.prepared import prepared
from annotation.workflow.queries.rounds import answers_among, people_left, progress_of, seats_of
from annotation.workflow.services import samples
from labeling.shapes import Shapes
from labeling.workflow.consensus import gold_attributes
from labeling.workflow.decision import Adjudicate, Collect, Gold, Relabel, Route, Source, decide, panel_size


def draw_route(project: Project, prediction: Prediction | None) -> Route:
    if prediction is None or random.random() < project.policy.audit_share:
        return Route.BLIND
    return Route.CONFIDENT if prediction.is_confident else Route.UNCERTAIN


def open_round(
    project: Project, sample: Sample, route: Route, attempt: int = 1, note: str = "", user: User | None = None
) -> list[Seat]:
    """The new round's empty seats. The caller holds the sample's lock.

    The first expert gets a seat even if too few others exist, so that a team can start while it is being
    set up. The shortage surfaces with that first answer or skip.
    """
    round = Round(project=project, sample=sample, route=route, attempt=attempt, prediction=sample.prediction)
    round.save()
    samples.move([sample], Sample.State.LABELING, note or route, user)
    return _add_seats(round, Seat.Task.LABEL, 0, range(panel_size(project.policy, route)))


def open_check(project: Project, gold: Sample) -> list[Seat]:
    """The one seat of a round on known gold, which looks like any other."""
    route = draw_route(project, gold.prediction)
    round = project.rounds.create(sample=gold, route=route, prediction=gold.prediction, reference=gold.label)
    return _add_seats(round, Seat.Task.LABEL, 0, [0])


def lock_round(project: Project, round: Round) -> Round:
    """The round as it stands once its sample is locked.

    Without the lock, two last answers that arrive together each see the other missing, and the round
    stays open for ever.
    """
    [sample] = _lock_sample(round.sample_id)
    [round] = _round(round.pk)
    round.project, round.sample = project, sample
    return round


def advance(round: Round) -> None:
    """Safe to call at any time, on a round from `lock_round`."""
    if round.closed_at:
        return
    if round.reference_id:
        close(round, Round.Outcome.CHECKED)
        return
    project, seats = round.project, seats_of(round.pk)
    match decide(project.kind, project.policy, progress_of(round, seats), people_left(round, seats)):
        case Collect(stage=0, seats=size):
            _staff(round, seats, Seat.Task.LABEL, 0, size)
            _enter(round, Sample.State.LABELING)
        case Collect(stage, size):
            _staff(round, seats, Seat.Task.VOTE, stage, size)
            _enter(round, Sample.State.VOTING, depth=stage)
        case Adjudicate(impasse):
            _staff(round, seats, Seat.Task.ADJUDICATE, Seat.ADJUDICATION_STAGE, 1)
            _enter(round, Sample.State.ADJUDICATION, impasse=impasse)
        case Gold(shapes, source, winners):
            answers = answers_among(seats)
            attributes = gold_attributes(project.kind, [answer.attributes for answer in answers], winners)
            close_as_gold(round, shapes, attributes, source, [answers[index] for index in winners])
        case Relabel():
            relabel(round, "The vote rejected every answer")


def close_as_gold(
    round: Round,
    shapes: Shapes,
    attributes: Sequence[str],
    source: Source,
    made_of: Sequence[Seat],
    author: User | None = None,
) -> None:
    close(round, Round.Outcome.GOLD)
    gold = samples.NewGold(round.sample, shapes, attributes, round, [seat.pk for seat in made_of])
    samples.make_gold(round.project, [gold], source, author)


def relabel(round: Round, note: str, user: User | None = None) -> None:
    """Start again from nothing: whatever the last round began with did not lead to gold."""
    close(round, Round.Outcome.REJECTED)
    open_round(round.project, round.sample, Route.BLIND, round.attempt + 1, note, user)


def return_to_pool(round: Round) -> None:
    """Undo the opening of a round in which nobody has done anything, if the team could not finish it."""
    if round.closed_at or round.attempt > 1 or round.is_flagged:
        return
    seats = seats_of(round.pk)
    is_touched = any(seat.status in Seat.TAKEN or seat.draft_version for seat in seats)
    panel = panel_size(round.project.policy, Route(round.route))
    if not is_touched and people_left(round, seats).labelers < panel:
        close(round, Round.Outcome.CANCELLED)
        samples.move([round.sample], Sample.State.POOL, "Nobody had started on it")


def close(round: Round, outcome: Round.Outcome) -> None:
    if _unanswered(round.pk):
        samples.close_seats(Seat.objects.filter(round=round.pk))
    round.outcome, round.closed_at = outcome, timezone.now()
    update_rows([round], ["outcome", "closed_at"])


@transaction.atomic
def reopen(project: Project, gold: QuerySet[Sample], reason: str, user: User | None) -> int:
    locked = samples.lock(gold.filter(project=project, state=Sample.State.GOLD))
    samples.supersede_labels(locked)
    for sample in locked:
        open_round(project, sample, Route.BLIND, note=f"Reopened: {reason}", user=user)
    return len(locked)


def review_open_rounds(run: Run) -> None:
    """After the team or the policy changed: some rounds can now go on, and others no longer can."""
    started = Seat.objects.filter(project=run.project, status__in=(Seat.Status.OPEN, Seat.Status.HELD))
    rounds = list(run.project.rounds.filter(pk__in=started.values("round"), reference=None))
    for number, [round] in enumerate(in_turns(rounds, 1)):
        run.progress(number, len(rounds))
        with run.transaction():
            advance(lock_round(run.project, round))


def _staff(round: Round, seats: Sequence[Seat], task: Seat.Task, stage: int, size: int) -> None:
    """Leave exactly the empty seats that the stage needs."""
    in_stage = [seat for seat in seats if seat.stage == stage and seat.slot is not None]
    empty = [seat for seat in in_stage if seat.status == Seat.Status.OPEN]
    surplus = empty[: max(len(in_stage) - size, 0)]
    # An admin's ruling may send the round back, so those at work keep their seats until then.
    outrun = [Seat.Status.OPEN] if task == Seat.Task.ADJUDICATE else [Seat.Status.OPEN, Seat.Status.HELD]
    surplus += [seat for seat in seats if seat.stage != stage and seat.status in outrun]
    if surplus:
        samples.close_seats(Seat.objects.filter(pk__in=[seat.pk for seat in surplus]))
    free_slots = sorted(set(range(size)) - {seat.slot for seat in in_stage})
    _add_seats(round, task, stage, free_slots[: max(size - len(in_stage), 0)])


def _add_seats(round: Round, task: Seat.Task, stage: int, slots: Sequence[int]) -> list[Seat]:
    place = {"project_id": round.project_id, "round": round, "task": task, "stage": stage}
    place["saw_answers"] = task == Seat.Task.ADJUDICATE
    return Seat.objects.bulk_create([Seat(slot=slot, **place) for slot in slots])


def _enter(round: Round, state: Sample.State, depth: int | None = None, impasse: str = "") -> None:
    depth = round.depth if depth is None else depth
    if (round.sample.state, round.depth, round.impasse) != (state, depth, impasse):
        round.depth, round.impasse = depth, impasse
        round.save(update_fields=["depth", "impasse"])
        samples.move([round.sample], state, impasse or (f"Depth {depth}" if depth else ""))


@prepared
def _lock_sample(sample_id: int) -> QuerySet[Sample]:
    return Sample.objects.filter(pk=sample_id).select_for_update(no_key=True)


@prepared
def _round(round_id: int) -> QuerySet[Round]:
    return Round.objects.filter(pk=round_id)


@prepared
def _unanswered(round_id: int) -> QuerySet[Seat, int]:
    return (
        Seat.objects.filter(round=round_id).exclude(status=Seat.Status.ANSWERED).values_list("id", flat=True)
    )
