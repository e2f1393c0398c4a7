"""What a person may be given, and what they are shown with it."""

from collections.abc import Collection
from datetime import timedelta
from hashlib import sha256

from django.db.models import BigIntegerField, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.models import Job, Project, Round, Sample, Seat, User
from annotation.prepared import prepared
from annotation.workflow.queries.rounds import answers_among, seats_of

# How long labeling waits for a prediction job that no worker has picked up.
PRELABEL_PATIENCE = timedelta(minutes=1)
ANSWERS_BACK = 10


def open_seats_for(project_id: int, user_id: int, task: str) -> QuerySet[Seat]:
    """Oldest first, so started rounds are finished before new ones."""
    had_a_turn = Q(status__in=Seat.TAKEN, stage__lt=Seat.ADJUDICATION_STAGE) | Q(saw_answers=True)
    own = Seat.objects.filter(had_a_turn, user=user_id, round=OuterRef("round"))
    seats = Seat.objects.filter(status=Seat.Status.OPEN, project=project_id, task=task).order_by("id")
    return seats.filter(Q(task=Seat.Task.ADJUDICATE) | ~Exists(own))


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
    return _lock_first(open_seats_for(project_id, user_id, task))


@prepared
def lock_seat_ahead(project_id: int, user_id: int) -> QuerySet[Seat]:
    """The next seat to label, without reading again the open ones of rounds that the person did long ago.

    Seats are given oldest first, so none older than one that they answered is for them. The search starts
    some answers back, since a claim passes over a seat that is locked just then.
    """
    latest = Seat.objects.filter(user=user_id, status=Seat.Status.ANSWERED).order_by("-round").values("id")
    in_turn = {"project": project_id, "task": Seat.Task.LABEL, "round__reference": None}
    answers = Seat.objects.filter(pk__in=latest[: 2 * ANSWERS_BACK], **in_turn).order_by("-id").values("id")
    start = Coalesce(Subquery(answers[ANSWERS_BACK : ANSWERS_BACK + 1]), 0, output_field=BigIntegerField())
    return _lock_first(open_seats_for(project_id, user_id, Seat.Task.LABEL).filter(pk__gt=start))


@prepared
def lock_next_sample(project_id: int) -> QuerySet[Sample]:
    pool = pool_of(project_id).select_related("prediction")
    return pool.select_for_update(skip_locked=True, no_key=True, of=["self"])[:1]


def is_a_second_try(sample: Sample) -> bool:
    """Whether the image was reopened or rejected. A pre-label would lead people to the same mistake."""
    tried = Q(labels__isnull=False) | Q(rounds__outcome=Round.Outcome.REJECTED)
    return Sample.objects.filter(tried, pk=sample.pk).exists()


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


def _lock_first(seats: QuerySet[Seat]) -> QuerySet[Seat]:
    whole = seats.select_related("round__sample", "round__prediction")
    return whole.select_for_update(skip_locked=True, no_key=True, of=["self", "round__sample"])[:1]
