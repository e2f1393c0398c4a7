from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from annotation.intake.models import Batch
from annotation.projects.models import Project
from annotation.workflow.models.samples import Label, Prediction, Sample
from labeling.kinds.base import Summary


class SplitShares(models.Model):
    """A project's own shares, in place of its kind's."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="split_shares")
    test = models.FloatField()
    # A share of what testing leaves.
    validation = models.FloatField()


class FinishedReleases(models.Manager["Release"]):
    def get_queryset(self) -> models.QuerySet["Release"]:
        return super().get_queryset().filter(is_pending=False)


class Release(models.Model):
    """A named set of labels. Nothing in it, or in its export, is read from a row that can change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=64)
    note = models.TextField(blank=True)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    # [[key, exported label]]: a list, because PostgreSQL would reorder a mapping.
    classes = models.JSONField()
    # Counts, policy, agreement and provenance, and the dataset card written from them.
    facts = models.JSONField()
    card = models.TextField()
    # Some of its images were purged. It can no longer be exported, and its name stays taken.
    withdrawn_at = models.DateTimeField(null=True)
    # Its items are still being written. Nothing shows it.
    is_pending = models.BooleanField(default=False, db_default=False)

    objects = FinishedReleases()
    with_pending = models.Manager["Release"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_release_per_name")]


class ReleaseItem(models.Model):
    release = models.ForeignKey(Release, models.CASCADE, related_name="items", db_index=False)
    sample = models.ForeignKey(Sample, models.RESTRICT, related_name="release_items")
    label = models.ForeignKey(Label, models.RESTRICT, related_name="release_items")
    split = models.CharField(max_length=10)
    # For test images only.
    grade = models.CharField(max_length=10, blank=True)
    region = models.JSONField(null=True)
    # As text, and null if there are none.
    tags = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["release", "sample"], name="one_label_per_released_image")
        ]


class LabelUpload(models.Model):
    """Files kept for a day, so that an import can be checked, adjusted and then applied."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="label_uploads")
    # [{"name": as the user knows it, "file": its name in storage, "bytes"}]
    files = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)


class ImportItem(models.Model):
    """What an import did to one image: the gold or the pre-label that it gave, and what that replaced."""

    SUMMARY_FIELDS = ("count", "overhang", "attribute_bits", "is_odd")

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="items", db_index=False)
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="import_items")
    label = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="+")
    replaced_label = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="+")
    prelabel = models.ForeignKey(Prediction, models.SET_NULL, null=True, related_name="+")
    replaced_prelabel = models.ForeignKey(Prediction, models.SET_NULL, null=True, related_name="+")
    is_undone = models.BooleanField(default=False)
    # The split that the files name, which the image takes unless it had one.
    split = models.CharField(max_length=10, blank=True)
    had_split = models.BooleanField(default=False)
    # For the sample's columns of the same names: of the gold that the import, or its undo, is about to give.
    count = models.PositiveIntegerField(null=True)
    overhang = models.FloatField(null=True)
    attribute_bits = models.IntegerField(default=0)
    is_odd = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["batch", "sample"], name="one_item_per_imported_image")
        ]

    def set_summary(self, summary: Summary, attribute_bits: int) -> None:
        self.count, self.overhang, self.is_odd = summary.count, summary.overhang, summary.is_odd
        self.attribute_bits = attribute_bits
