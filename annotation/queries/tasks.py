"""What a person may be given, and what they are shown with it."""

from collections.abc import Collection
from datetime import timedelta
from hashlib import sha256

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.models import Job, Project, Sample, Seat, User
from annotation.prepared import prepared
from annotation.queries.rounds import answers_among, seats_of

# How long labeling waits for a prediction job that no worker has picked up.
PRELABEL_PATIENCE = timedelta(minutes=1)


def open_seats_for(project_id: int, user_id: int, task: str) -> QuerySet[Seat]:
    """Oldest first, so started rounds are finished before new ones."""
    own = Seat.objects.filter(user=user_id, round=OuterRef("round"))
    had_a_turn = Exists(own.filter(status__in=Seat.TAKEN))
    saw_the_answers = Exists(own.filter(stage=Seat.ADJUDICATION_STAGE))
    seats = Seat.objects.filter(status=Seat.Status.OPEN, project=project_id, task=task).order_by("id")
    return seats.filter(Q(task=Seat.Task.ADJUDICATE) | (~had_a_turn & ~saw_the_answers))


def pool_of(project_id: int) -> QuerySet[Sample]:
    pool = Sample.objects.filter(project=project_id, state=Sample.State.POOL)
    return pool.order_by("-priority", "rank", "id")


@prepared
def own_seats(project_id: int, user_id: int, task: str) -> QuerySet[Seat]:
    """Those that the person holds, or can perhaps have back."""
    seats = Seat.objects.filter(user=user_id, status__in=(Seat.Status.HELD, Seat.Status.LAPSED))
    return seats.filter(project=project_id, task=task).select_related("round__sample").order_by("id")


@prepared
def lock_next_seat(project_id: int, user_id: int, task: str) -> QuerySet[Seat]:
    seats = open_seats_for(project_id, user_id, task).select_related("round__sample", "round__prediction")
    return seats.select_for_update(skip_locked=True, no_key=True, of=["self", "round__sample"])[:1]


@prepared
def lock_next_sample(project_id: int) -> QuerySet[Sample]:
    pool = pool_of(project_id).select_related("prediction")
    return pool.select_for_update(skip_locked=True, no_key=True, of=["self"])[:1]


def prelabels_are_coming(project: Project) -> bool:
    recent = Q(status=Job.Status.QUEUED, created_at__gt=timezone.now() - PRELABEL_PATIENCE)
    return project.jobs.filter(Q(status=Job.Status.RUNNING) | recent, kind="predict").exists()


def waiting_for(project: Project, user: User, tasks: Collection[str]) -> dict[str, int]:
    """How many images this person could take now, by task."""
    counts = {}
    for task in tasks:
        held = Seat.objects.filter(status=Seat.Status.HELD, project=project, task=task, user=user).count()
        rounds = open_seats_for(project.pk, user.pk, task).order_by().values("round").distinct()
        counts[task] = held + rounds.count()
    counts[Seat.Task.LABEL] += pool_of(project.pk).count()
    return counts


def candidates_for(seat: Seat) -> list[Seat]:
    """The answers that a voter or adjudicator sees, in an order that is theirs alone and says nothing."""
    if seat.task == Seat.Task.LABEL:
        return []
    answers = answers_among(seats_of(seat.round_id))
    # The time of an answer is known to the microsecond here, and not at all to the voter.
    return sorted(
        answers, key=lambda answer: sha256(f"{seat.pk} {answer.pk} {answer.answered_at}".encode()).digest()
    )
