from django.db import models
from django.utils import timezone

from annotation.jobs.models import Job
from annotation.models.fields import MessageField, MessagesJSONField
from annotation.projects.models import Project
from annotation.workflow.models.samples import Label
from labeling.evaluation.splits import VALIDATION
from labeling.inspection.limits import Limits
from labeling.messages import phrase
from labeling.workflow.routing import DEFAULT_TARGET

# Where there is a starter, a model is trusted until this many validation images speak against it.
ENOUGH_TO_DISTRUST = 10


class TrainedModel(models.Model):
    """One model of a project. A trained one is also the record of the training run that made it."""

    class Origin(models.TextChoices):
        STARTER = "starter"  # a copy, so that an upgrade never changes a calibrated model
        TRAINED = "trained"
        UPLOADED = "uploaded"

    project = models.ForeignKey(Project, models.CASCADE, related_name="trained_models", db_index=False)
    # The first starter is 0.
    number = models.PositiveIntegerField()
    origin = models.CharField(max_length=10, choices=Origin)
    preset = models.CharField(max_length=20, blank=True)
    steps = models.PositiveIntegerField(null=True)
    options = models.JSONField(default=dict)
    # The job that makes it, and the model that it continues from.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    # Names in storage: the finished model, and the uploads or checkpoints kept only while its job is active.
    file = models.CharField(max_length=200, blank=True)
    working_files = models.JSONField(default=list)
    # Its networks in ONNX, once a station has needed them.
    station_file = models.CharField(max_length=200, blank=True, default="")

    # Fixed when the run starts. Once it has a file, `classes` keeps only those that it was taught.
    classes = models.JSONField(default=list)
    labels = models.ManyToManyField(Label, related_name="trained_models")
    gold_count = models.PositiveIntegerField(default=0)
    train_count = models.PositiveIntegerField(default=0)
    # The ids of the samples that it trains on without labels.
    unlabeled = models.JSONField(default=list)
    newest_label_id = models.BigIntegerField(default=0)
    # [step, loss] pairs.
    losses = models.JSONField(default=list)

    # Whether it took over when it was made, and why or why not. None until then.
    was_promoted = models.BooleanField(null=True)
    decision = MessageField(blank=True)
    # Whether an admin has put it in use, whatever it scored.
    was_chosen = models.BooleanField(default=False)
    # It is in the trash or, with no file, purged. The row stays as the record of what it trained on.
    deleted_at = models.DateTimeField(null=True)
    # It was restored from the trash, and is never again deleted for its age.
    is_kept = models.BooleanField(default=False)
    # Split -> {"images", "faults", "metrics"}, from the last time that it was judged.
    scores = models.JSONField(default=dict)
    # See `labeling.evaluation.holdout.breakdown`.
    breakdown = MessagesJSONField(default=dict)
    # See `labeling.evaluation.comparison.Comparison`.
    comparison = MessagesJSONField(null=True)
    # [uncertainty, correct] for each validation image, and the threshold that follows from them.
    calibration = models.JSONField(default=list)
    threshold = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_model_per_number")]

    @property
    def is_finished(self) -> bool:
        return bool(self.file)

    @property
    def name(self) -> str:
        if self.origin != self.Origin.STARTER:
            return phrase("Model {number}", number=self.number)
        return phrase("Starter (model {number})", number=self.number) if self.number else phrase("Starter")

    @property
    def has_skill(self) -> bool:
        """Whether its verdicts count. Without a starter to vouch for it, validation gold must show this."""
        network = self.project.kind.network
        scores = self.scores.get(VALIDATION, {"images": 0, "metrics": {}})
        if network.has_starter and scores["images"] < ENOUGH_TO_DISTRUST:
            return True
        return network.shows_skill(scores["metrics"])

    @property
    def missing_classes(self) -> list[str]:
        """The names of the project's classes that it was not trained to find."""
        current = (entry for entry in self.project.classes if not entry.get("retired"))
        return [entry["name"] for entry in current if self.classes and entry["key"] not in self.classes]

    @property
    def continued_from(self) -> "TrainedModel | None":
        """Its parent, unless that has another size and so gave it no weights."""
        return self.parent if self.parent and self.parent.preset == self.preset else None


class Learning(models.Model):
    """A project's learning settings and state. Its row is the lock for changing models."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="learning")
    active = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="+")
    # Training runs in a row that did no better.
    stalled_runs = models.PositiveSmallIntegerField(default=0)

    uses_starter = models.BooleanField(default=True)
    is_automatic = models.BooleanField(default=True)
    min_new_gold = models.PositiveIntegerField(default=50)
    patience = models.PositiveSmallIntegerField(default=2)
    confident_target = models.FloatField(default=DEFAULT_TARGET)
    preset = models.CharField(max_length=20)
    steps = models.PositiveIntegerField(null=True)
    options = models.JSONField(default=dict)
    limit_values = models.JSONField(default=dict)

    @property
    def is_paused(self) -> bool:
        return self.stalled_runs >= self.patience

    @property
    def can_adapt(self) -> bool:
        """Whether there is a model that can make its own labels for the pool."""
        return self.project.kind.network.has_starter and bool(self.active_id or self.uses_starter)

    @property
    def limits(self) -> Limits:
        return Limits(**self.limit_values, ignored_rules=self.project.ignored_rules)


class SecondOpinion(models.Model):
    """What a model that never trained on an image makes of its gold."""

    label = models.OneToOneField(Label, models.CASCADE, primary_key=True, related_name="second_opinion")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="+")
    shapes = models.JSONField()
    uncertainty = models.FloatField()
    # The marks that one has and the other lacks, or that lie beyond the project's tolerance.
    faults = models.PositiveIntegerField()
    # By the kind's own test, such as equal counts.
    is_correct = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "uncertainty"], condition=models.Q(faults__gt=0), name="doubted_gold"
            )
        ]


class MeasuredBias(models.Model):
    """How far a model's marks lay outwards of gold that was made without them. See `offsets.bias_on`."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="+", db_index=False)
    label = models.ForeignKey(Label, models.CASCADE, related_name="+")
    bias = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "label"], name="one_bias_per_label")]
