"""What a person may be given, and what they are shown with it."""

from collections.abc import Collection
from datetime import timedelta
from hashlib import sha256

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.models import Job, PickedFrame, Prediction, Project, Round, Sample, Seat, User
from annotation.workflow.queries.answers import given_by
from annotation.workflow.queries.rounds import answers_among, seats_of
from labeling.inspection.picking import RANDOM

# How long labeling waits for a prediction job that no worker has picked up.
PRELABEL_PATIENCE = timedelta(minutes=1)
ANSWERS_BACK = 10
# What a task shows. Django spends more time on each column of a query than the database does on all of it.
SAMPLE_FIELDS = ("name", "width", "height", "region")
PREDICTION_FIELDS = ("shapes", "scores", "attributes", "region")
TASK_FIELDS = (
    *("task", "draft", "draft_version", "shapes", "round__route", "round__start_label", "round__impasse"),
    *(f"round__sample__{name}" for name in SAMPLE_FIELDS),
    *(f"round__prediction__{name}" for name in PREDICTION_FIELDS),
)


def open_seats_for(project_id: int, user_id: int, task: str) -> QuerySet[Seat]:
    """Oldest first, so started rounds are finished before new ones."""
    seats = Seat.objects.filter(status=Seat.Status.OPEN, project=project_id, task=task).order_by("id")
    if task == Seat.Task.ADJUDICATE:
        return seats
    had_a_turn = Q(status__in=Seat.TAKEN, stage__lt=Seat.ADJUDICATION_STAGE) | Q(saw_answers=True)
    return seats.filter(~Exists(Seat.objects.filter(had_a_turn, user=user_id, round=OuterRef("round"))))


def pool_of(project_id: int) -> QuerySet[Sample]:
    pool = Sample.objects.filter(project=project_id, state=Sample.State.POOL)
    return pool.order_by("-priority", "rank", "id")


def own_seats(project_id: int, user_id: int, task: str) -> list[tuple[int, str]]:
    """The id and status of those that the person holds, or can perhaps have back."""
    statuses = (Seat.Status.HELD, Seat.Status.LAPSED)
    seats = Seat.objects.filter(user=user_id, status__in=statuses, project=project_id, task=task)
    return sorted(seats.values_list("id", "status"))


def place_in_queue(project_id: int, user_id: int) -> int:
    """The seat id from which to look for the person's next image.

    Seats are given oldest first, so the open ones behind a person are in rounds that they have done, and a
    fast annotator leaves thousands of those. The search starts some answers back, since a claim passes over
    a seat that is locked just then.
    """
    recent = given_by(project_id, user_id).filter(task=Seat.Task.LABEL).values_list("id", flat=True)
    ids = list(recent[: ANSWERS_BACK + 1])
    return min(ids) if len(ids) > ANSWERS_BACK else 0


def seats_to_claim(project_id: int, user_id: int, task: str) -> QuerySet[Seat]:
    """Reading one locks it and its sample. Seats whose sample is locked already are passed over."""
    seats = open_seats_for(project_id, user_id, task)
    whole = seats.select_related("round__sample", "round__prediction").only(*TASK_FIELDS)
    return whole.select_for_update(skip_locked=True, no_key=True, of=["self", "round__sample"])


def lock_next_sample(project_id: int) -> Sample | None:
    prediction = (f"prediction__{name}" for name in (*PREDICTION_FIELDS, "is_confident", "model", "signals"))
    pool = pool_of(project_id).select_related("prediction").only(*SAMPLE_FIELDS, *prediction)
    return pool.select_for_update(skip_locked=True, no_key=True, of=["self"]).first()


def must_be_blind(sample: Sample) -> bool:
    """People who accept a pre-label accept its errors too.

    On an image that was reopened or rejected, they would repeat the mistake. On a random frame from the line,
    they would hide the errors that it is there to count.
    """
    tried = Q(labels__isnull=False) | Q(rounds__outcome=Round.Outcome.REJECTED)
    is_random = Exists(PickedFrame.objects.filter(sample=sample.pk, why=RANDOM))
    return Sample.objects.filter(tried | is_random, pk=sample.pk).exists()


def prelabel_for_admin(sample: Sample) -> Prediction | None:
    """What an admin who labels an image outside the queue starts from. An open round hides its prediction."""
    return None if sample.state in Sample.IN_ROUND or must_be_blind(sample) else sample.prediction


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

    def lot(answer: Seat) -> bytes:
        # The time of an answer is known to the microsecond here, and not at all to the voter.
        return sha256(f"{seat.pk} {answer.pk} {answer.answered_at}".encode()).digest()

    return sorted(answers_among(seats_of(seat.round_id)), key=lot)
