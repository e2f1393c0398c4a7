from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.accounts.models import User
from annotation.models.fields import NumbersField
from annotation.projects.models import Project
from annotation.workflow.models.samples import Label, Prediction, Sample
from labeling.shapes import Shapes, from_json
from labeling.workflow.decision import Route, Ruling

RULINGS = [(ruling.value, ruling.value) for ruling in Ruling]


class Round(models.Model):
    """One attempt at a sample."""

    class Outcome(models.TextChoices):
        GOLD = "gold"
        REJECTED = "rejected"
        CANCELLED = "cancelled"
        CHECKED = "checked"

    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds", db_index=False)
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="rounds")
    attempt = models.PositiveSmallIntegerField(default=1)
    route = models.CharField(max_length=10, choices=[(route.value, route.value) for route in Route])
    # Kept on the blind route too, where nobody sees it: that is the audit.
    prediction = models.ForeignKey(Prediction, models.RESTRICT, null=True, related_name="rounds")
    # Set when the round only checks an annotator against known gold. It then never changes the sample.
    reference = models.ForeignKey(Label, models.CASCADE, null=True, related_name="checks")
    # Set when the panel starts from earlier gold, in place of a prediction.
    start_label = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="+")
    # The deepest vote opened so far.
    depth = models.PositiveSmallIntegerField(default=0)
    is_flagged = models.BooleanField(default=False)
    # Why it needs, or needed, an admin.
    impasse = models.CharField(max_length=20, blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    opened_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    # Whether its answers have been counted into the statistics.
    is_scored = models.BooleanField(default=False)
    # What it added to them, to be taken out if it is reopened and counted again.
    tallies = NumbersField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["sample"], condition=Q(closed_at=None, reference=None), name="one_open_round"
            )
        ]
        indexes = [
            models.Index(fields=["project", "closed_at"], condition=Q(is_scored=False), name="round_progress")
        ]


class Seat(models.Model):
    """One person's place in a round. Capacity is rows: seats are made empty, and there is no fourth."""

    class Task(models.TextChoices):
        LABEL = "label"
        VOTE = "vote"
        ADJUDICATE = "adjudicate"

    class Status(models.TextChoices):
        OPEN = "open"
        HELD = "held"
        ANSWERED = "answered"
        # These three have given up their slot, and stay as a record.
        SKIPPED = "skipped"
        LAPSED = "lapsed"  # any draft waits here until its owner resumes it, or is told that they cannot
        CLOSED = "closed"  # no longer needed

    ADJUDICATION_STAGE = 100
    # With one of these, a person cannot take another seat in the round.
    TAKEN = (Status.HELD, Status.ANSWERED, Status.SKIPPED)
    # These can still be answered.
    WAITING = (Status.OPEN, Status.HELD, Status.LAPSED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="seats", db_index=False)
    round = models.ForeignKey(Round, models.CASCADE, related_name="seats", db_index=False)
    task = models.CharField(max_length=10, choices=Task)
    # 0 is labeling; later stages are voting depths.
    stage = models.PositiveSmallIntegerField()
    slot = models.PositiveSmallIntegerField(null=True)
    status = models.CharField(max_length=8, choices=Status, default=Status.OPEN)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="seats", db_index=False)
    lease_until = models.DateTimeField(null=True)
    # It stays set while the seat is held again, as does the answer.
    answered_at = models.DateTimeField(null=True)
    # A vote's chosen answer; none for "none of these".
    choice = models.ForeignKey("self", models.CASCADE, null=True, related_name="votes", db_index=False)
    ruling = models.CharField(max_length=10, choices=RULINGS, blank=True, default="", db_default="")
    # Its holder may have seen others' answers, and so can give or change no answer in the round.
    saw_answers = models.BooleanField(default=False, db_default=False)
    active_seconds = models.FloatField(default=0)
    edits = models.PositiveIntegerField(default=0)
    attributes = models.JSONField(default=list)
    # Class key -> for each shape, what helped to place it: "", "snap" or "stroke".
    assists = models.JSONField(default=dict)
    draft_version = models.PositiveIntegerField(default=0)
    draft = NumbersField(null=True)
    shapes = NumbersField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["round", "stage", "slot"], name="one_seat_per_slot"),
            # An admin may adjudicate a round that they labeled: in a small team nobody else can.
            models.UniqueConstraint(
                fields=["round", "user"],
                condition=Q(status__in=["held", "answered", "skipped"]) & ~Q(task="adjudicate"),
                name="one_seat_per_person",
            ),
        ]
        indexes = [
            models.Index(fields=["status", "project", "task", "id"], name="seat_queue"),
            models.Index(fields=["user", "status", "round"], name="seat_holder"),
            models.Index(fields=["choice"], condition=Q(choice__isnull=False), name="seat_votes"),
            models.Index(
                fields=["user", "project", "answered_at"],
                condition=Q(answered_at__isnull=False),
                name="seat_answers",
            ),
        ]

    @property
    def marks(self) -> Shapes:
        return from_json(self.shapes or {})

    @property
    def is_being_revised(self) -> bool:
        return self.status == self.Status.HELD and self.answered_at is not None

    @property
    def can_suggest(self) -> bool:
        """Whether its holder may ask the model for the points in a box."""
        is_blind = self.round.route == Route.BLIND
        return not is_blind and self.task != self.Task.VOTE and self.project.kind.network.has_starter

    @property
    def is_a_standing_gold_ruling(self) -> bool:
        return self.status == self.Status.ANSWERED and self.ruling == Ruling.GOLD

    @property
    def work_so_far(self) -> dict[str, Any] | None:
        """The draft or, until a revision has one, the answer that it starts from."""
        if self.draft is not None or self.shapes is None or not self.is_being_revised:
            return self.draft
        return {
            name: getattr(self, name)
            for name in ("shapes", "attributes", "active_seconds", "edits", "assists")
        }


class Flag(models.Model):
    """A note for the admins, pinned to a place in the image."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="flags")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    # The gold that it casts doubt on, if the image had any.
    label = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="flags")
    note = models.TextField()
    at = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    # The adjudication that dealt with it, and what the admin wrote back.
    answered_by = models.ForeignKey(Seat, models.SET_NULL, null=True, related_name="+")
    reply = models.TextField(blank=True, default="")
