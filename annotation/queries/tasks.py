"""What a person may be given, and what they are shown with it."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.models import Job, Project, Sample, Seat, User
from annotation.queries.rounds import answers_among, seats_of

# How long labeling waits for a prediction job that no worker has picked up.
PRELABEL_PATIENCE = timedelta(minutes=1)


def open_seats_for(project: Project, user: User, task: str) -> QuerySet[Seat]:
    """Oldest first, so started rounds are finished before new ones."""
    seats = Seat.objects.filter(status=Seat.Status.OPEN, project=project, task=task).order_by("id")
    if task == Seat.Task.ADJUDICATE:
        return seats
    return seats.filter(
        ~Exists(Seat.objects.filter(user=user, status__in=Seat.TAKEN, round=OuterRef("round")))
    )


def pool_of(project: Project) -> QuerySet[Sample]:
    return project.samples.filter(state=Sample.State.POOL).order_by("-priority", "rank", "id")


def prelabels_are_coming(project: Project) -> bool:
    recent = Q(status=Job.Status.QUEUED, created_at__gt=timezone.now() - PRELABEL_PATIENCE)
    return project.jobs.filter(Q(status=Job.Status.RUNNING) | recent, kind="predict").exists()


def waiting_for(project: Project, user: User, tasks: Collection[str]) -> dict[str, int]:
    """How many images this person could take now, by task."""
    counts = {}
    for task in tasks:
        held = Seat.objects.filter(status=Seat.Status.HELD, project=project, task=task, user=user).count()
        counts[task] = (
            held + open_seats_for(project, user, task).order_by().values("round").distinct().count()
        )
    counts[Seat.Task.LABEL] += pool_of(project).count()
    return counts


def candidates_for(seat: Seat) -> list[Seat]:
    """The answers that a voter or adjudicator sees, in an order that is theirs alone and says nothing."""
    if seat.task == Seat.Task.LABEL:
        return []
    answers = answers_among(seats_of(seat.round))
    return sorted(answers, key=lambda answer: salted_hmac("candidates", f"{seat.pk}:{answer.pk}").digest())
