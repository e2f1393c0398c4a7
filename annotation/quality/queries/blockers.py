"""What holds a project up."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Literal, TypedDict

from django.db.models import Count, Max, Q
from django.utils import timezone

from annotation.learning.queries.learning import learning_of
from annotation.models import Job, Project, Round, Sample
from annotation.quality.queries.people import FAILING, standings
from annotation.quality.queries.suspects import suspect_gold
from labeling.messages import phrase
from labeling.workflow.decision import Impasse

STALLED_AFTER = timedelta(days=1)
WORKER_PATIENCE = timedelta(minutes=2)
FAILURES_SHOWN_FOR = timedelta(days=1)

Cause = Literal[
    "impasse",
    "stalled_labeling",
    "stalled_voting",
    "flagged_gold",
    "failing_checks",
    "no_worker",
    "failed_job",
    "unscreened",
    "learning_paused",
]


class Blocker(TypedDict):
    cause: Cause
    # Of images, people or jobs.
    count: int
    # The impasse, the people's names, or the failed job's kind and error.
    detail: str


def blockers(project: Project, stages: Mapping[str, int]) -> list[Blocker]:
    found = [*_rounds(project), *_checks(project), *_jobs(project, stages[Sample.State.SCREENING])]
    if (learning := learning_of(project)).is_automatic and learning.is_paused:
        found.append(("learning_paused", learning.stalled_runs, ""))
    return [{"cause": cause, "count": count, "detail": detail} for cause, count, detail in found if count]


def _rounds(project: Project) -> Iterator[tuple[Cause, int, str]]:
    rounds = Round.objects.filter(project=project, is_scored=False, closed_at=None, reference=None)
    old = Q(opened_at__lt=timezone.now() - STALLED_AFTER)
    groups = rounds.values_list("impasse").annotate(
        images=Count("*"),
        labeling=Count("id", filter=old & Q(depth=0)),
        voting=Count("id", filter=old & Q(depth__gt=0)),
    )
    for impasse, images, labeling, voting in groups.order_by("-impasse"):
        if impasse == Impasse.NO_VOTERS:
            continue  # in a small team, that is simply the admin's part of the work
        if impasse:
            yield "impasse", images, impasse
        else:
            yield "stalled_voting", voting, ""
            yield "stalled_labeling", labeling, ""


def _checks(project: Project) -> Iterator[tuple[Cause, int, str]]:
    yield "flagged_gold", project.samples.filter(suspect_gold(project, "flagged")).count(), ""
    if project.policy.check_share:
        failing = [user for user, standing in standings(project).items() if standing in FAILING]
        members = project.memberships.filter(user__in=failing, user__is_active=True)
        names = sorted(members.values_list("user__username", flat=True))
        yield "failing_checks", len(names), ", ".join(names)


def _jobs(project: Project, screening: int) -> Iterator[tuple[Cause, int, str]]:
    now = timezone.now()
    active = list(project.jobs.filter(status__in=Job.ACTIVE).values_list("kind", "created_at"))
    overdue = sum(created_at < now - WORKER_PATIENCE for _, created_at in active)
    # Workers are shared, so a job of any project that runs shows that they are only busy.
    if overdue and not Job.objects.filter(status=Job.Status.RUNNING).exists():
        yield "no_worker", overdue, ""
    if not any(kind in ("ingest", "screen") for kind, _ in active):
        yield "unscreened", screening, ""
    latest = project.jobs.values("kind").annotate(last=Max("id")).values("last")
    failed = Job.objects.filter(
        pk__in=latest, status=Job.Status.FAILED, finished_at__gt=now - FAILURES_SHOWN_FOR
    )
    for kind, error in failed.order_by("id").values_list("kind", "error"):
        yield "failed_job", 1, phrase("{job}: {error}", job=kind, error=error)
