from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from annotation.projects.models import Project
from annotation.workflow.models.rounds import Seat
from annotation.workflow.models.samples import Label, Sample


def _sum() -> "models.FloatField[float, float]":
    return models.FloatField(default=0)


class DayTally(models.Model):
    """Sums over the rounds that closed on one day. The float fields are the names in a `Tally`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()

    class Meta:
        abstract = True

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in cls._meta.fields if isinstance(field, models.FloatField)]


class RouteDay(DayTally):
    route = models.CharField(max_length=10)

    # Decided rounds, and how they went.
    rounds = _sum()
    disputed = _sum()
    reworked = _sum()
    compared = _sum()
    deviation = _sum()
    answers = _sum()
    answer_seconds = _sum()
    # Under the route on which the image began, so that a route answers for the rework that it causes.
    gold = _sum()
    all_seconds = _sum()
    # Predictions of this route that were shown, and those that the blind audit hid.
    prelabels = _sum()
    prelabels_wrong = _sum()
    audits = _sum()
    audits_wrong = _sum()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "route", "day"], name="one_tally_per_route")
        ]


class PersonDay(DayTally):
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)

    answers = _sum()
    answer_seconds = _sum()
    counts = _sum()
    miscounts = _sum()
    # Answers with marks that others had too, and each answer's mean offset in pixels.
    compared = _sum()
    distance = _sum()
    outward = _sum()
    outward_squares = _sum()
    rightward = _sum()
    rightward_squares = _sum()
    downward = _sum()
    downward_squares = _sum()
    # Answers that were voted on.
    contests = _sum()
    contests_won = _sum()
    uncertain_shown = _sum()
    confident_shown = _sum()
    prelabels_corrected = _sum()
    prelabels_wrong = _sum()
    prelabels_left = _sum()
    checks = _sum()
    checks_passed = _sum()
    # As a voter.
    votes = _sum()
    votes_upheld = _sum()
    vote_seconds = _sum()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user", "day"], name="one_tally_per_person")
        ]


class ScoredAnswer(models.Model):
    """Who answered which image. Only closed rounds are here, so filtering by it gives no author away."""

    seat = models.OneToOneField(Seat, models.CASCADE, primary_key=True, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="+")
    is_mistake = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["user", "sample", "is_mistake"], name="answers_by_person")]


class Confirmation(models.Model):
    """An admin looked at suspect gold and found it right."""

    label = models.OneToOneField(Label, models.CASCADE, primary_key=True, related_name="confirmation")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
