"""Whatever people and admins do, in whatever order, every round stays sound and can be finished."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from annotation.access import ROLE_FOR_TASK, role_in
from annotation.errors import Conflict
from annotation.exchange.services import prelabels, undo
from annotation.exchange.services.imports import Options, import_labels
from annotation.files.integrity import workflow_faults
from annotation.jobs.execution import run_job
from annotation.learning.services import learning
from annotation.models import Job, Label, PersonDay, Role, Round, Sample, Seat
from annotation.quality.services import curation
from annotation.quality.services.statistics import request_scoring
from annotation.trash.services import images as trash
from annotation.trash.services import purging
from annotation.workflow.queries.rounds import answers_among
from annotation.workflow.services import answers, flags, gold, leases, revisions
from labeling.shapes import from_json
from labeling.workflow.consensus import compare
from tests.exchange.test_imports import table
from tests.support.cast import ANNOTATORS, REVIEWERS, plates, run_jobs
from tests.support.images.small_files import entries

NAMES = ("admin", *ANNOTATORS, *REVIEWERS)
names, numbers = st.sampled_from(NAMES), st.integers(0, 11)
shapes = st.sampled_from([plates(), plates(shift=15), plates(7)])
policies = st.fixed_dictionaries(
    {},
    optional={
        "experts": st.integers(1, 3),
        "voters": st.integers(0, 3),
        "max_depth": st.integers(1, 2),
        "max_rounds": st.integers(1, 2),
        "along_tolerance": st.sampled_from([0.6, 2]),
    },
)


class Workflow(RuleBasedStateMachine):
    def __init__(self, cast):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.cast, self.project = cast, cast.project
        self.project.refresh_from_db()
        self.users = {name: cast.user(name) for name in NAMES}
        self.images = list(self.project.samples.order_by("id").values_list("id", flat=True))
        self.labels = {}

    def run_jobs(self):
        """Screening is slow, and has tests of its own."""
        Job.objects.filter(kind="screen").delete()
        run_jobs()

    def take(self, name, task):
        user = self.users[name]
        role = role_in(user, self.project)
        if role and role.includes(ROLE_FOR_TASK[task]):
            return leases.take_seat(self.project, user, task)
        return None

    def finish(self, seat, marks, number):
        if seat.task == Seat.Task.VOTE:
            candidates = [None, *range(len(answers_among(list(seat.round.seats.all()))))]
            answers.vote(seat, candidates[number % len(candidates)])
        else:
            answers.submit(seat, answers.Work(marks))

    def held(self, number):
        seats = Seat.objects.filter(status__in=("held", "lapsed"), user__memberships__project=self.project)
        seats = list(seats.order_by("id"))
        return seats[number % len(seats)] if seats else None

    @rule(team=st.lists(st.tuples(names, shapes, numbers), min_size=2, max_size=5))
    def work(self, team):
        for name, marks, number in team:
            if seat := self.take(name, "vote") or self.take(name, "label"):
                self.finish(seat, marks, number)

    @rule(name=names, task=st.sampled_from(Seat.Task.values))
    def open_an_image(self, name, task):
        self.take(name, task)

    @rule(number=numbers, marks=shapes, verb=st.sampled_from(["finish", "draft", "skip", "flag", "release"]))
    def act_on_an_open_image(self, number, marks, verb):
        if (seat := self.held(number)) is None:
            return
        with suppress(Conflict):
            if verb == "finish":
                self.finish(seat, marks, number)
            elif verb == "draft" and seat.task != Seat.Task.VOTE:
                answers.save_draft(seat, answers.Work(marks), seat.draft_version)
            elif verb == "flag" and seat.task != Seat.Task.ADJUDICATE:
                flags.flag(seat, "Look")
            else:
                (answers.skip if verb == "skip" else leases.release)(seat)

    @rule(action=st.sampled_from(["resume", "relabel", "set_aside"]))
    def give_a_ruling(self, action):
        if (seat := self.take("admin", "adjudicate")) and (action != "resume" or seat.round.is_flagged):
            answers.rule(seat, action)

    @rule(number=numbers, verb=st.sampled_from(["reopen", "reopen", "revise", "flag", "final"]), marks=shapes)
    def return_to_an_answer(self, number, verb, marks):
        given = Seat.objects.filter(status="answered", user__memberships__project=self.project)
        if not (recent := list(given.order_by("-answered_at")[:3])):
            return
        seat = recent[number % len(recent)]
        if not role_in(seat.user, self.project).includes(ROLE_FOR_TASK[seat.task]):
            return
        with suppress(Conflict):
            if verb == "flag":
                flags.flag(seat, f"Note {number}")
            elif verb == "final":
                revisions.make_final(seat)
            else:
                revisions.reopen(seat)
                if verb == "revise":
                    self.finish(seat, marks, number)

    @rule(number=numbers, marks=shapes, goes_back=st.booleans())
    def change_the_gold(self, number, marks, goes_back):
        sample = self.project.samples.filter(pk=self.images[number % len(self.images)]).first()
        if sample is None:
            return
        earlier = sample.labels.exclude(superseded_at=None).first()
        with suppress(Conflict):
            if goes_back and earlier:
                gold.revert(sample, earlier.pk, sample.label_id, "Why", self.users["admin"])
            else:
                gold.save(sample, answers.Work(marks), sample.label_id, "Why", self.users["admin"])

    @rule(number=numbers)
    def delete(self, number):
        trash.delete_images(self.project, [self.images[number % len(self.images)]], self.users["admin"])

    @rule(purges=st.sampled_from([False, False, True]))
    def empty_the_trash(self, purges):
        for deletion in self.project.deletions.all():
            if purges:
                purging.begin_purge(deletion, None)
                purging.purge(deletion)
                self.labels = {}
            else:
                trash.restore_images(deletion, None)

    @rule(number=numbers, marks=shapes, kind=st.sampled_from(["gold", "prelabel"]))
    def import_a_label(self, number, marks, kind):
        if sample := self.project.samples.filter(pk=self.images[number % len(self.images)]).first():
            files = entries({"labels.csv": table({sample.name: marks})})
            import_labels(self.project, files, Options(kind, replace=True))

    @rule(number=numbers)
    def undo_an_import(self, number):
        if batches := list(self.project.batches.order_by("id")):
            run_job(undo.start_undo(batches[number % len(batches)]).pk)

    @rule(number=numbers)
    def withdraw_prelabels(self, number):
        chosen = self.project.samples.filter(pk__in=self.images[number % len(self.images) :])
        prelabels.withdraw(self.project, chosen)
        assert not chosen.filter(state="pool", prediction__source="import").exists()

    @rule()
    def let_leases_run_out(self):
        Seat.objects.filter(status="held").update(lease_until=timezone.now() - timedelta(seconds=1))
        leases.expire_leases()

    @rule(changes=policies, is_reviewed=st.booleans())
    def change_the_policy(self, changes, is_reviewed):
        self.cast.set_policy(**changes)
        if is_reviewed:
            self.review()

    @rule(who=st.sets(st.sampled_from(NAMES[1:]), min_size=1), role=st.sampled_from([None, *Role]))
    def change_the_team(self, who, role):
        for name in sorted(who):
            self.cast.join(name, role)

    @rule(number=numbers, action=st.sampled_from(["reopen", "review", "set_aside", "restore", "tag"]))
    def curate(self, number, action):
        image = self.images[number % len(self.images)]
        curation.act(self.project, [image], action, "Why", self.users["admin"], tags="lot=1")

    @rule()
    def review(self):
        """Once the jobs have run, nothing waits for a needless vote, or for people whom nobody expects."""
        request_scoring()
        self.run_jobs()
        if not Round.objects.filter(closed_at=None, tallies__isnull=False).exists():
            counted = PersonDay.objects.aggregate(n=Sum("answers", default=0))["n"]
            assert (
                counted == Seat.objects.filter(task="label", status="answered", round__is_scored=True).count()
            )
        policy = self.project.policy
        for round in Round.objects.filter(closed_at=None, is_flagged=False):
            seats = list(round.seats.all())
            if any(seat.is_being_revised for seat in seats):
                continue
            given = [from_json(seat.shapes) for seat in answers_among(seats)]
            is_unopposed = not any(
                s.task == "vote" and s.status == "answered" and not s.choice_id for s in seats
            )
            if round.sample.state != Sample.State.LABELING and round.depth and is_unopposed:
                is_refinement = round.route == "confident" and policy.voters
                assert is_refinement or not compare(self.project.kind, policy, given).unanimous
            if round.sample.state == Sample.State.ADJUDICATION:
                assert given or any(seat.status == "skipped" for seat in seats)

    @invariant()
    def verify_finds_nothing(self):
        assert not list(workflow_faults())

    @invariant()
    def labels_are_never_edited_or_lost(self):
        stored = dict(Label.objects.values_list("id", "shapes"))
        assert self.labels.items() <= stored.items()
        self.labels = stored

    def teardown(self):
        try:
            self.run_jobs()
            for _ in range(20):
                seats = (self.take(name, task) for name in NAMES for task in Seat.Task.values)
                if not [self.finish(seat, plates(), 1) for seat in seats if seat]:
                    break
            assert set(self.project.samples.values_list("state", flat=True)) <= {"gold", "set_aside"}
        finally:
            transaction.savepoint_rollback(self.savepoint)


def test_any_sequence_of_actions_leaves_rounds_that_can_be_finished(cast):
    learning.configure(cast.project, uses_starter=False)
    cast.sample()
    cast.sample(prelabel=plates(), confident=True)
    cast.gold(prelabel=plates())
    run_state_machine_as_test(
        lambda: Workflow(cast), settings=settings(max_examples=15, stateful_step_count=25)
    )
