from django.db import models
from django.utils import timezone

from annotation.learning.models import TrainedModel
from annotation.models.fields import MessageField, NumbersField
from annotation.projects.models import Project
from annotation.workflow.models.samples import Label, Sample
from labeling.inspection.limits import Limits
from labeling.inspection.picking import DOUBTED, RANDOM
from labeling.inspection.reasons import VERDICTS


def three_shifts() -> list[int]:
    return [6, 14, 22]


class Line(models.Model):
    """A project's production line. Its row is the lock for recording inspections and for publishing."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="line")
    # The views that each cell must be seen from.
    views = models.JSONField(default=list)
    # The hours at which shifts begin, in the server's time zone.
    shifts = models.JSONField(default=three_shifts)
    retention_days = models.PositiveIntegerField(default=365)
    # How many frames a day may come back for labeling, and the share of OK and NG frames that is offered.
    daily_cap = models.PositiveIntegerField(default=50)
    random_share = models.FloatField(default=0.01)
    # What stations should run, and what they ran before. None is the starter.
    published = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="+")
    previous = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="+")


class Product(models.Model):
    """One of the things that a line makes, with its own counts, limits and scale."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="products", db_index=False)
    name = models.CharField(max_length=100)
    # A frame with this text in its name is of this product.
    name_contains = models.CharField(max_length=100, blank=True)
    limit_values = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_product_per_name")]

    @property
    def limits(self) -> Limits:
        return Limits(**self.limit_values, ignored_rules=self.project.ignored_rules)


class Station(models.Model):
    """A computer at the line. It is revoked and never deleted, because its inspections name it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="stations", db_index=False)
    name = models.CharField(max_length=100)
    # SHA-256 of its token, which is shown once and never stored. None once it is revoked.
    digest = models.CharField(max_length=64, unique=True, null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(null=True)
    # It has sent results since it was last checked for drift.
    has_news = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_station_per_name")]


class Criteria(models.Model):
    """The model and the limits that inspections were judged with. Never edited, and shared by many."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="criteria", db_index=False)
    digest = models.CharField(max_length=64)
    model = models.CharField(max_length=200)
    product = models.CharField(max_length=100, blank=True)
    limit_values = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="criteria_once")]

    @property
    def limits(self) -> Limits:
        return Limits(**self.limit_values)


class Inspection(models.Model):
    """The result for one frame."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="inspections", db_index=False)
    # Made by the sender, so that a result that is sent twice is stored once.
    key = models.UUIDField()
    # None for those made through the app's own endpoint.
    station = models.ForeignKey(
        Station, models.CASCADE, null=True, related_name="inspections", db_index=False
    )
    criteria = models.ForeignKey(Criteria, models.CASCADE, related_name="+")
    time = models.DateTimeField()
    file = models.CharField(max_length=500)
    page = models.PositiveIntegerField(default=1)
    serial = models.CharField(max_length=200, blank=True)
    view = models.CharField(max_length=50, blank=True)
    tags = models.JSONField(default=list)

    verdict = models.CharField(max_length=7, choices=[(verdict, verdict) for verdict in VERDICTS])
    codes = models.JSONField(default=list)
    uncertainty = models.FloatField(null=True)
    anode_count = models.PositiveIntegerField(null=True)
    cathode_count = models.PositiveIntegerField(null=True)
    defect_count = models.PositiveIntegerField(null=True)
    shortest_px = models.FloatField(null=True)
    longest_px = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="inspection_once")]
        indexes = [
            models.Index(fields=["project", "time", "id"], name="inspections_by_time"),
            models.Index(fields=["project", "verdict", "time", "id"], name="inspections_by_verdict"),
            models.Index(fields=["project", "serial"], name="inspections_by_serial"),
            models.Index(fields=["station", "time", "id"], name="inspections_by_station"),
        ]


class LineHour(models.Model):
    """One station's inspections in one hour, added up, so that no page reads millions of rows."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="line_hours", db_index=False)
    start = models.DateTimeField()
    station = models.ForeignKey(Station, models.CASCADE, null=True, related_name="+")
    criteria = models.ForeignKey(Criteria, models.CASCADE, related_name="+")
    # Counts by verdict, and by reason code.
    verdicts = NumbersField(default=dict)
    codes = NumbersField(default=dict)
    # Name -> the fields of `Moments`, for uncertainty, shortest_px and longest_px.
    moments = NumbersField(default=dict)
    # Counts by the shortest overhang, in whole pixels.
    histogram = NumbersField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["project", "start"], name="line_hours")]


class PickedFrame(models.Model):
    """An inspection whose frame was asked back for labeling."""

    inspection = models.OneToOneField(Inspection, models.CASCADE, primary_key=True, related_name="pick")
    project = models.ForeignKey(Project, models.CASCADE, related_name="picked_frames", db_index=False)
    why = models.CharField(max_length=10, choices=[(why, why) for why in (DOUBTED, RANDOM)])
    picked_at = models.DateTimeField(default=timezone.now)
    has_arrived = models.BooleanField(default=False)
    sample = models.ForeignKey(Sample, models.SET_NULL, null=True, related_name="+")
    # What its gold gets under the inspection's own limits, and the label that this was worked out from.
    true_verdict = models.CharField(max_length=7, blank=True)
    label = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["project", "picked_at"], name="picked_frames")]


class DriftAlert(models.Model):
    station = models.ForeignKey(Station, models.CASCADE, related_name="alerts")
    # A `labeling.inspection.process.Measure`. Only overhang is watched by product.
    measure = models.CharField(max_length=20)
    product = models.CharField(max_length=100, blank=True)
    usual = models.FloatField()
    recent = models.FloatField()
    # How far from `usual` the measure had to move.
    margin = models.FloatField()
    raised_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    is_dismissed = models.BooleanField(default=False)


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=1000)
    # Kept as it is, because each message is signed with it.
    secret = models.CharField(max_length=100)
    events = models.JSONField()
    # Messages that found its queue full.
    dropped = models.PositiveBigIntegerField(default=0)
    # After a failure, nothing is sent to it until then.
    resting_until = models.DateTimeField(default=timezone.now)


class Delivery(models.Model):
    """One message to one webhook: first its place in the queue, and then its line in the log."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    # The same in every attempt, so that the receiver can tell a repeat.
    key = models.UUIDField()
    event = models.CharField(max_length=40)
    body = models.TextField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    # How the last attempt ended.
    outcome = MessageField(blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["webhook", "due_at"], condition=models.Q(status="waiting"), name="waiting_deliveries"
            )
        ]
