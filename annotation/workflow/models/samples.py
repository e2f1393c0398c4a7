from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from annotation.models.fields import MessageField, NumbersField
from annotation.projects.models import Project
from labeling.workflow.decision import Source

UNRANKED = 2**30


class SampleManager(models.Manager["Sample"]):
    def get_queryset(self) -> "models.QuerySet[Sample]":
        """An image in the trash does not exist for anything but the trash. Joins from other tables see it."""
        return super().get_queryset().exclude(state=Sample.State.TRASHED)


class Sample(models.Model):
    """One image in one project. Its row is the lock for everything about it."""

    class State(models.TextChoices):
        SCREENING = "screening"
        POOL = "pool"
        LABELING = "labeling"
        VOTING = "voting"
        ADJUDICATION = "adjudication"
        GOLD = "gold"
        SET_ASIDE = "set_aside"
        TRASHED = "trashed"

    VISIBLE_STATES = [state for state in State.values if state != "trashed"]
    IN_ROUND = (State.LABELING, State.VOTING, State.ADJUDICATION)

    project = models.ForeignKey(Project, models.CASCADE, related_name="samples", db_index=False)
    # As the user knows it, folders included. Not unique.
    name = models.CharField(max_length=500)
    # The original bytes: their name in storage, their hash, and the page of them that is this image.
    file = models.CharField(max_length=200)
    sha256 = models.CharField(max_length=64)
    page = models.PositiveIntegerField(default=0)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    serial = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    batch = models.ForeignKey("Batch", models.SET_NULL, null=True, related_name="samples")

    state = models.CharField(max_length=12, choices=State, default=State.SCREENING)
    # Why it is set aside: a screening verdict, or "manual", and the same in words.
    verdict = models.CharField(max_length=20, blank=True)
    reason = MessageField(blank=True)
    duplicate_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="duplicates")
    # The endpoint zone, as screening found it.
    region = models.JSONField(null=True)

    # The pool opens by highest priority, then lowest rank.
    priority = models.IntegerField(default=0)
    rank = models.IntegerField(default=UNRANKED)
    prediction = models.ForeignKey("Prediction", models.SET_NULL, null=True, related_name="+")
    # A set-aside image keeps its label, so the gold set is the state, not this.
    label = models.ForeignKey("Label", models.SET_NULL, null=True, related_name="+")
    # train, validation or test; given once and kept.
    split = models.CharField(max_length=10, blank=True)

    # Copies from the prediction and the label, so that filters need no join.
    uncertainty = models.FloatField(null=True)
    count = models.PositiveIntegerField(null=True)
    overhang = models.FloatField(null=True)
    # Bit n is the kind's nth attribute.
    attribute_bits = models.IntegerField(default=0)
    is_odd = models.BooleanField(default=False)

    objects = SampleManager()
    with_trashed = models.Manager["Sample"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "sha256", "page"],
                condition=~models.Q(state="trashed"),
                name="one_sample_per_image",
            )
        ]
        indexes = [
            # The hash first, since a purge asks whether any project still has a file.
            models.Index(fields=["sha256", "project"], name="sample_content"),
            models.Index(fields=["project", "state", "-priority", "rank", "id"], name="sample_queue"),
            # All that the gallery filters and sorts by, so that neither it nor the analysis reads the table.
            models.Index(
                fields=[
                    *("project", "state", "width", "height", "count", "attribute_bits", "overhang"),
                    *("uncertainty", "is_odd", "label", "name", "id"),
                ],
                name="sample_facts",
            ),
        ]

    @property
    def area(self) -> int:
        return self.width * self.height


class Prediction(models.Model):
    """A model's or an imported pre-label."""

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="predictions")
    model = models.ForeignKey("TrainedModel", models.SET_NULL, null=True, related_name="predictions")
    # model, starter or import.
    source = models.CharField(max_length=10, default="model")
    shapes = NumbersField()
    scores = NumbersField(default=dict)
    attributes = models.JSONField(default=list)
    region = models.JSONField(null=True)
    # The number of marks, for kinds that have a usual one, and whether that number is rare in the pool.
    count = models.PositiveIntegerField(null=True)
    is_unusual = models.BooleanField(default=False)
    uncertainty = models.FloatField(null=True)
    signals = models.JSONField(default=dict)
    features = models.BinaryField(null=True)
    is_confident = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=models.Q(is_confident=True), name="confident_predictions")
        ]


class PublishedLabels(models.Manager["Label"]):
    def get_queryset(self) -> models.QuerySet["Label"]:
        return super().get_queryset().filter(is_staged=False)


class Label(models.Model):
    """Gold. Never edited, only superseded."""

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="labels")
    shapes = NumbersField()
    attributes = models.JSONField(default=list)
    source = models.CharField(max_length=12, choices=[(source.value, source.value) for source in Source])
    # The round leads to every answer and vote, and to the prediction; these are the seats it was made of.
    round = models.ForeignKey("Round", models.CASCADE, null=True, related_name="labels")
    seat_ids = models.JSONField(default=list)
    # The label that an admin edited or went back to, and why.
    based_on = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    reason = models.TextField(blank=True, default="", db_default="")
    # The adjudicator, editor or importer.
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    superseded_at = models.DateTimeField(null=True)
    # Written ahead by an import that has not ended.
    is_staged = models.BooleanField(default=False, db_default=False)

    objects = PublishedLabels()
    with_staged = models.Manager["Label"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["sample"], condition=models.Q(superseded_at=None), name="one_current_label"
            )
        ]


class Event(models.Model):
    """A sample entered a state."""

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="events")
    state = models.CharField(max_length=12, choices=Sample.State)
    note = MessageField(blank=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
