"""Opening rounds, and bringing a round's rows in line with what `decide` says that it needs."""

import random
from collections.abc import Sequence
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from annotation.bulk import in_turns
from annotation.jobs.run import Run
from annotation.learning.services import bias
from annotation.line.services import webhooks
from annotation.models import Label, Prediction, Project, Round, Sample, Seat, User
from annotation.projects.services.notices import notify, withdraw
from annotation.workflow.queries.rounds import answers_among, people_left, progress_of, seats_of
from annotation.workflow.services import samples
from labeling.shapes import Shapes, from_json
from labeling.workflow import notes
from labeling.workflow.consensus import compare, gold_attributes
from labeling.workflow.decision import (
    Adjudicate,
    Collect,
    Gold,
    Impasse,
    Relabel,
    Route,
    Source,
    decide,
    panel_size,
)


def draw_route(project: Project, prediction: Prediction | None) -> Route:
    if prediction is None or random.random() < bias.audit_share(project, prediction):
        return Route.BLIND
    return Route.CONFIDENT if prediction.is_confident else Route.UNCERTAIN


def open_round(
    project: Project,
    sample: Sample,
    route: Route,
    attempt: int = 1,
    note: str = "",
    user: User | None = None,
    start_label: Label | None = None,
) -> Seat:
    """The first of the new round's empty seats. The caller holds the sample's lock.

    The first expert gets a seat even if too few others exist, so that a team can start while it is being
    set up. The shortage surfaces with that first answer or skip.
    """
    round = Round(project=project, sample=sample, route=route, attempt=attempt, start_label=start_label)
    round.prediction = None if start_label else sample.prediction
    if round.prediction and route != Route.BLIND:
        bias.correct(project, sample)
    round.save()
    samples.move([sample], Sample.State.LABELING, note or notes.ROUTES[route], user)
    return _add_seats(round, Seat.Task.LABEL, 0, range(panel_size(project.policy, route)))[0]


def open_check(project: Project, gold: Sample) -> Seat:
    """The one seat of a round on known gold, which looks like any other."""
    route = draw_route(project, gold.prediction)
    round = project.rounds.create(sample=gold, route=route, prediction=gold.prediction, reference=gold.label)
    return _add_seats(round, Seat.Task.LABEL, 0, [0])[0]


def lock_round(project: Project, round: Round) -> Round:
    """The round as it stands once its sample is locked.

    Without the lock, two last answers that arrive together each see the other missing, and the round
    stays open for ever.
    """
    lean = Sample._base_manager.only("name", "state", "label", "prediction")
    try:
        sample = lean.select_for_update(no_key=True).get(pk=round.sample_id)
    except Sample.DoesNotExist:
        raise Http404 from None  # purged a moment ago
    round = Round.objects.get(pk=round.pk)
    round.project, round.sample = project, sample
    return round


def advance(round: Round) -> None:
    """Safe to call at any time, on a round from `lock_round`."""
    if round.closed_at:
        return
    project, seats = round.project, seats_of(round.pk)
    revised = next((seat for seat in seats if seat.is_being_revised), None)
    if revised and (round.reference_id or revised.task == Seat.Task.ADJUDICATE):
        return  # nobody else has a part in it
    if round.reference_id:
        close(round, Round.Outcome.CHECKED, seats)
        return
    if ruling := next((seat for seat in seats if seat.is_a_standing_gold_ruling), None):
        shapes = project.kind.ordered(ruling.marks)
        close_as_gold(round, shapes, ruling.attributes, Source.ADJUDICATION, [ruling], ruling.user)
        return
    match decide(project.kind, project.policy, progress_of(round, seats), people_left(round, seats)):
        case Collect(stage=0, seats=size):
            _set_seats(round, seats, Seat.Task.LABEL, 0, size)
            _enter(round, Sample.State.LABELING)
        case Collect(stage, size):
            _set_seats(round, seats, Seat.Task.VOTE, stage, size)
            _enter(round, Sample.State.VOTING, notes.vote_opened(stage), depth=stage)
        case Adjudicate(impasse):
            _set_seats(round, seats, Seat.Task.ADJUDICATE, Seat.ADJUDICATION_STAGE, 1)
            _enter(round, Sample.State.ADJUDICATION, notes.IMPASSES[impasse], impasse=impasse)
        case Gold(shapes, source, winners):
            answers = answers_among(seats)
            attributes = gold_attributes(project.kind, [answer.attributes for answer in answers], winners)
            made_of = [answers[number] for number in winners]
            if len(made_of) > 1 and round.route != Route.BLIND and round.prediction:
                comparison = compare(project.kind, project.policy, [answer.marks for answer in made_of])
                shapes = comparison.agreed_apart_from(from_json(round.prediction.shapes))
            close_as_gold(round, shapes, attributes, source, made_of, seats=seats)
        case Relabel():
            relabel(round, notes.REJECTED)


def close_as_gold(
    round: Round,
    shapes: Shapes,
    attributes: Sequence[str],
    source: Source,
    made_of: Sequence[Seat],
    author: User | None = None,
    seats: Sequence[Seat] | None = None,
) -> Label:
    close(round, Round.Outcome.GOLD, seats)
    gold = samples.NewGold(round.sample, shapes, attributes, round, [seat.pk for seat in made_of])
    [label] = samples.make_gold(round.project, [gold], source, author)
    bias.measure_on_round(round, label)
    return label


def relabel(round: Round, note: str, user: User | None = None) -> None:
    """Start again from nothing: whatever the last round began with did not lead to gold."""
    close(round, Round.Outcome.REJECTED)
    open_round(round.project, round.sample, Route.BLIND, round.attempt + 1, note, user)


def return_to_pool(round: Round) -> None:
    """Undo the opening of a round in which nobody has done anything, if the team could not finish it."""
    if round.closed_at or round.attempt > 1 or round.is_flagged or round.start_label_id:
        return
    seats = seats_of(round.pk)
    is_touched = any(seat.status in Seat.TAKEN or seat.draft_version for seat in seats)
    panel = panel_size(round.project.policy, Route(round.route))
    if not is_touched and people_left(round, seats).labelers < panel:
        close(round, Round.Outcome.CANCELLED)
        samples.move([round.sample], Sample.State.POOL, notes.NOT_STARTED)


def close(round: Round, outcome: Round.Outcome, seats: Sequence[Seat] | None = None) -> None:
    """A caller that has just read the round's `seats` saves a query by passing them."""
    if seats is None or any(seat.status in Seat.WAITING for seat in seats):
        samples.close_seats(Seat.objects.filter(round=round.pk))
    round.outcome, round.closed_at = outcome, timezone.now()
    round.save(update_fields=["outcome", "closed_at"])


@transaction.atomic
def reopen(
    project: Project, gold: QuerySet[Sample], reason: str, user: User | None, from_gold: bool = False
) -> int:
    """Give gold to a new panel, which starts from nothing or from that gold."""
    found = gold.filter(project=project, state=Sample.State.GOLD)
    locked = samples.lock(found.prefetch_related("label" if from_gold else "prediction"))
    starts = [sample.label if from_gold else None for sample in locked]
    samples.supersede_labels(locked)
    note = notes.sent_to_panel(reason) if from_gold else notes.reopened(reason)
    for sample, start in zip(locked, starts, strict=True):
        route = Route.UNCERTAIN if start else Route.BLIND
        open_round(project, sample, route, note=note, user=user, start_label=start)
    return len(locked)


def review_open_rounds(run: Run) -> None:
    """After the team or the policy changed: some rounds can now go on, and others no longer can."""
    started = Seat.objects.filter(project=run.project, status__in=(Seat.Status.OPEN, Seat.Status.HELD))
    rounds = list(run.project.rounds.filter(pk__in=started.values("round"), reference=None))
    for number, [round] in enumerate(in_turns(rounds, 1)):
        run.progress(number, len(rounds))
        with run.transaction():
            advance(lock_round(run.project, round))


def _set_seats(round: Round, seats: Sequence[Seat], task: Seat.Task, stage: int, size: int) -> None:
    """Leave exactly the empty seats that the stage needs, and close those of other stages."""
    in_stage = [seat for seat in seats if seat.stage == stage and seat.slot is not None]
    empty = [seat for seat in in_stage if seat.status == Seat.Status.OPEN]
    surplus = empty[: max(len(in_stage) - size, 0)]
    # An admin's ruling may send the round back, so those at work keep their seats until then.
    closable = [Seat.Status.OPEN] if task == Seat.Task.ADJUDICATE else [Seat.Status.OPEN, Seat.Status.HELD]
    surplus += [seat for seat in seats if seat.stage != stage and seat.status in closable]
    if surplus:
        samples.close_seats(Seat.objects.filter(pk__in=[seat.pk for seat in surplus]))
    free_slots = sorted(set(range(size)) - {seat.slot for seat in in_stage})
    _add_seats(round, task, stage, free_slots[: max(size - len(in_stage), 0)])


def _add_seats(round: Round, task: Seat.Task, stage: int, slots: Sequence[int]) -> list[Seat]:
    place = {"project_id": round.project_id, "round": round, "task": task, "stage": stage}
    sees_answers = task == Seat.Task.ADJUDICATE
    return Seat.objects.bulk_create([Seat(slot=slot, saw_answers=sees_answers, **place) for slot in slots])


def _enter(
    round: Round, state: Sample.State, note: str = "", depth: int | None = None, impasse: str = ""
) -> None:
    depth = round.depth if depth is None else depth
    if (round.sample.state, round.depth, round.impasse) == (state, depth, impasse):
        return
    round.depth, round.impasse = depth, impasse
    round.save(update_fields=["depth", "impasse"])
    samples.move([round.sample], state, note)
    if impasse == Impasse.TOO_FEW_PEOPLE:
        # All rounds share one notice, so it is written once no sample is locked.
        transaction.on_commit(partial(_report_shortage, round), robust=True)


@transaction.atomic
def _report_shortage(round: Round) -> None:
    """Only the first round to be held up is news."""
    project = round.project
    held_up = project.rounds.filter(is_scored=False, closed_at=None, impasse=Impasse.TOO_FEW_PEOPLE)
    if not held_up.exclude(pk=round.pk).exists():
        withdraw(project, "blocked")
        notify(project, notes.BLOCKED, link="/overview", key="blocked")
        webhooks.announce(project, "work.blocked", {"detail": notes.BLOCKED})
