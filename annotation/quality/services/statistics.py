"""Counting closed rounds into the statistics, away from the requests that close them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django.utils import timezone

from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.models import Job, Label, PersonDay, Project, Round, RouteDay, Sample, ScoredAnswer, Seat
from annotation.quality.queries.pipeline import unscored_rounds
from annotation.workflow.queries.rounds import answers_among, progress_of
from annotation.workflow.services import samples
from labeling.quality.estimates import total
from labeling.quality.tallies import ClosedRound, Tally, is_mistake
from labeling.shapes import from_json
from labeling.workflow.decision import Route

ROUNDS_A_BATCH = 200


class Entry(NamedTuple):
    """An addition to one day's tally, of a route or of a person."""

    column: str
    subject: str | int
    day: str
    tally: Tally


def request_scoring() -> None:
    """Queue the job for each project that has rounds to score. Only its latest run is kept on record."""
    jobs = Job.objects.filter(kind="score_rounds")
    active = jobs.filter(project=OuterRef("pk"), status__in=Job.ACTIVE)
    for project in Project.objects.filter(Exists(unscored_rounds(OuterRef("pk"))), ~Exists(active)):
        jobs.filter(project=project).exclude(status__in=Job.ACTIVE).delete()
        enqueue("score_rounds", project, coalesce=True)


def score_rounds(run: Run) -> dict[str, int]:
    """The job is exclusive, and a batch is counted and marked in one transaction: each round counts once."""
    waiting, scored = unscored_rounds(run.project), 0
    due = waiting.count()
    while scored < due and (rounds := list(_with_answers(waiting).order_by("closed_at")[:ROUNDS_A_BATCH])):
        ledger = _ledger_of(run.project, rounds)
        with run.transaction():
            lock_tallies(run.project)
            _mark_as_scored(rounds)
            ledger.save()
        scored += len(rounds)
        run.progress(scored, max(due, scored))
    return {"rounds": scored}


def lock_tallies(project: Project) -> None:
    """It is the project's lock, which a purge needs even while the project is in the trash."""
    Project.with_trashed.select_for_update(no_key=True).only("id").get(pk=project.pk)


def unrecorded_tallies(project: Project, sample_ids: Sequence[int]) -> dict[int, list[list[Any]]]:
    """By round. Version 0.1 kept no record of what a round added, so that is worked out again. It is slow."""
    unrecorded = Round.objects.filter(sample__in=sample_ids, is_scored=True, tallies__isnull=True)
    _ledger_of(project, rounds := list(_with_answers(unrecorded)))
    return {round.pk: round.tallies or [] for round in rounds}


def forget_images(
    project: Project, purged: Sequence[Sample], unrecorded: Mapping[int, list[list[Any]]]
) -> None:
    """Take their rounds out of the tallies. The caller holds the tallies' lock and the samples' locks."""
    ledger = Ledger(project)
    for id, tallies in Round.objects.filter(sample__in=purged).values_list("id", "tallies"):
        ledger.take_out(tallies or unrecorded.get(id))
    ledger.save()


def _with_answers(rounds: QuerySet[Round]) -> QuerySet[Round]:
    # Asked for one status, SQLite would read every answer of the site through that column's index.
    others = set(Seat.Status) - {Seat.Status.ANSWERED}
    answered = Seat.objects.exclude(status__in=others).defer("draft", "assists").order_by("id")
    return rounds.select_related("prediction", "reference").prefetch_related(
        Prefetch("seats", answered), "labels"
    )


def _ledger_of(project: Project, rounds: Sequence[Round]) -> "Ledger":
    by_sample = defaultdict(list)
    attempts = Round.objects.filter(sample__in={round.sample_id for round in rounds}, reference=None)
    for attempt in attempts.order_by("id"):
        by_sample[attempt.sample_id].append(attempt)
    ledger = Ledger(project)
    for round in rounds:
        ledger.enter(round, [other for other in by_sample[round.sample_id] if other.pk < round.pk])
    return ledger


def _mark_as_scored(rounds: Sequence[Round]) -> None:
    """One that was reopened since it was read stays due, and keeps the record of what it has just added."""
    samples.lock(Sample.with_trashed.filter(pk__in=[round.sample_id for round in rounds]).only("id"))
    stored = dict(Round.objects.filter(pk__in=[round.pk for round in rounds]).values_list("id", "closed_at"))
    for round in rounds:
        round.is_scored = stored.get(round.pk) == round.closed_at
    Round.objects.bulk_update(rounds, ["is_scored", "tallies"], batch_size=100)


class Ledger:
    """What some rounds add to a project's tallies."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.entries: list[Entry] = []
        self.answers: list[ScoredAnswer] = []

    def enter(self, round: Round, earlier: Sequence[Round]) -> None:
        """`earlier` are the sample's rounds before this one, without checks.

        What the round added before it was reopened is taken out, and `round.tallies` is what it adds now.
        """
        self.take_out(round.tallies)
        first = len(self.entries)
        seats, day = list(round.seats.all()), timezone.localdate(round.closed_at)
        closed = self._closed(round, seats)
        self._enter_people(round, closed, seats, day)
        self._enter_routes(round, closed, seats, day, () if round.reference_id else earlier)
        round.tallies = [list(entry) for entry in self.entries[first:]]

    def take_out(self, tallies: list[list[Any]] | None) -> None:
        for column, subject, when, tally in tallies or ():
            self.entries.append(Entry(column, subject, when, {name: -value for name, value in tally.items()}))

    def save(self) -> None:
        self._add(RouteDay, "route")
        self._add(PersonDay, "user_id")
        ScoredAnswer.objects.bulk_create(
            self.answers, update_conflicts=True, update_fields=["is_mistake"], unique_fields=["seat"]
        )

    def _note(self, column: str, subject: str | int, day: date, tally: Tally) -> None:
        if amounts := {name: float(value) for name, value in tally.items() if value}:
            self.entries.append(Entry(column, subject, day.isoformat(), amounts))

    def _closed(self, round: Round, seats: Sequence[Seat]) -> ClosedRound:
        progress, label = (
            progress_of(round, seats),
            max(round.labels.all(), key=attrgetter("pk"), default=None),
        )
        if round.outcome != Round.Outcome.GOLD:
            label = None  # any that it has was taken back
        made_of = label.seat_ids if label else ()
        # Gold that was reopened or replaced meanwhile is nothing to fail against.
        reference = round.reference if round.reference and not round.reference.superseded_at else None
        return ClosedRound(
            self.project.kind,
            self.project.policy,
            progress.route,
            progress.answers,
            prediction=from_json(round.prediction.shapes) if round.prediction else None,
            votes=[vote for ballot in progress.ballots for vote in ballot],
            gold=from_json(label.shapes) if label else None,
            winners=[number for number, seat in enumerate(answers_among(seats)) if seat.pk in made_of],
            is_rejected=round.outcome == Round.Outcome.REJECTED,
            reference=from_json(reference.shapes) if reference else None,
        )

    def _enter_people(self, round: Round, closed: ClosedRound, seats: Sequence[Seat], day: date) -> None:
        number_of: dict[int | None, int] = {seat.pk: n for n, seat in enumerate(answers_among(seats))}
        for seat in seats:
            assert seat.user_id
            if seat.task == Seat.Task.LABEL:
                tally = closed.answer_tally(number_of[seat.pk])
                self._note("user_id", seat.user_id, day, tally | {"answer_seconds": seat.active_seconds})
                ids = {"user_id": seat.user_id, "sample_id": round.sample_id}
                self.answers.append(ScoredAnswer(seat=seat, is_mistake=is_mistake(tally), **ids))
            elif seat.task == Seat.Task.VOTE and (tally := closed.vote_tally(number_of.get(seat.choice_id))):
                self._note("user_id", seat.user_id, day, tally | {"vote_seconds": seat.active_seconds})

    def _enter_routes(
        self, round: Round, closed: ClosedRound, seats: Sequence[Seat], day: date, earlier: Sequence[Round]
    ) -> None:
        answers = answers_among(seats)
        speed = {"answers": len(answers), "answer_seconds": sum(seat.active_seconds for seat in answers)}
        self._note("route", round.route, day, closed.route_tally() | speed)

        was_gold = any(other.outcome == Round.Outcome.GOLD for other in earlier)
        cost = {
            "gold": closed.gold is not None and not was_gold,
            "all_seconds": sum(seat.active_seconds for seat in seats),
        }
        self._note("route", (earlier[0] if earlier else round).route, day, cost)
        if earlier and (reopened := earlier[-1]).outcome == Round.Outcome.GOLD:
            self._note("route", reopened.route, timezone.localdate(reopened.closed_at), {"reworked": 1})

        if round.prediction is None or (was_wrong := closed.prediction_was_wrong()) is None:
            return
        if round.route != Route.BLIND:
            self._note("route", round.route, day, {"prelabels": 1, "prelabels_wrong": was_wrong})
        elif not earlier and self._was_drawn_for_audit(round):
            spared = Route.CONFIDENT if round.prediction.is_confident else Route.UNCERTAIN
            self._note("route", spared, day, {"audits": 1, "audits_wrong": was_wrong})

    @staticmethod
    def _was_drawn_for_audit(round: Round) -> bool:
        """Imported gold that is reopened has a blind first round too, but not by chance."""
        return not Label.objects.filter(sample=round.sample_id, created_at__lt=round.opened_at).exists()

    def _add(self, model: type[RouteDay | PersonDay], column: str) -> None:
        parts = defaultdict(list)
        for entry in self.entries:
            if entry.column == column:
                parts[entry.subject, date.fromisoformat(entry.day)].append(entry.tally)
        stored = model.objects.filter(project=self.project, day__in={day for _, day in parts})
        rows = {(getattr(row, column), row.day): row for row in stored}
        for (subject, day), tallies in parts.items():
            row = rows.get((subject, day)) or model(project=self.project, day=day, **{column: subject})
            for name, value in total(tallies).items():
                setattr(row, name, getattr(row, name) + value)
            row.save()
