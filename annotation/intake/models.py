from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from annotation.models.fields import MessageField, MessagesJSONField
from annotation.projects.models import Project
from annotation.workflow.models.samples import Sample
from labeling.quality.tags import MAX_KEY_LENGTH, MAX_VALUE_LENGTH


class SerialPattern(models.Model):
    """The regular expressions by which a project reads its images' names."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    # Its first group is the cell's serial number.
    expression = models.CharField(max_length=200)
    # Each of its named groups is a key of metadata.
    metadata = models.CharField(max_length=200, blank=True, default="")


class Fingerprint(models.Model):
    """An image's entry in the duplicate index. It can always be computed again from the image."""

    sample = models.OneToOneField(Sample, models.CASCADE, primary_key=True, related_name="fingerprint")
    version = models.PositiveSmallIntegerField()
    spectrum = models.BinaryField()
    # VGG's; missing if its weights were.
    features = models.BinaryField(null=True)
    sketch = models.BinaryField()


class Watch(models.Model):
    """A folder or an S3 prefix that feeds a project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="watches", db_index=False)
    location = models.CharField(max_length=500)
    # Given to every image that it brings.
    tags = models.JSONField(default=list)
    checked_at = models.DateTimeField(null=True)
    # Why the last look at it failed.
    error = MessageField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "location"], name="one_watch_per_location")]


class WatchedFile(models.Model):
    watch = models.ForeignKey(Watch, models.CASCADE, related_name="files")
    name = models.TextField()
    # Size and time of last change. The file is taken once this has held still, and again if it changes.
    stamp = models.CharField(max_length=100)
    stamped_at = models.DateTimeField(default=timezone.now)
    is_taken = models.BooleanField(default=False)
    error = MessageField(blank=True)


class Batch(models.Model):
    """One upload, one import, or one day of a watched folder: its report, and the handle for undoing it."""

    class Source(models.TextChoices):
        UPLOAD = "upload"
        WATCH = "watch"
        IMPORT = "import"

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    source = models.CharField(max_length=10, choices=Source)
    # The folder, the zip or the first file; for a watch, its location.
    name = models.CharField(max_length=500)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    tags = models.JSONField(default=list)
    # An import whose rows are still being staged. Nothing shows it.
    is_pending = models.BooleanField(default=False)
    # Images that were new, and images that got labels. Both stay true of the past after a deletion.
    added = models.PositiveIntegerField(default=0)
    labeled = models.PositiveIntegerField(default=0)
    # For an import: its target, its counts, and the project's classes before and after.
    details = MessagesJSONField(default=dict)
    undone_at = models.DateTimeField(null=True)
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    undo_counts = models.JSONField(default=dict)


class BatchFile(models.Model):
    """A file of a batch that did not go in."""

    class Outcome(models.TextChoices):
        REFUSED = "refused"
        KNOWN = "known"  # the project has the same bytes
        SKIPPED = "skipped"  # not an image, or labels that there was nothing to do for

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="files", db_index=False)
    name = models.CharField(max_length=500)
    outcome = models.CharField(max_length=10, choices=Outcome)
    reason = MessageField()
    # The image that it is an exact copy of.
    sample = models.ForeignKey(Sample, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "outcome", "name"], name="one_line_per_file")]


class SampleTag(models.Model):
    """A free tag, whose key is empty, or one key of an image's metadata."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tags", db_index=False)
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="tags", db_index=False)
    key = models.CharField(max_length=MAX_KEY_LENGTH, blank=True)
    value = models.CharField(max_length=MAX_VALUE_LENGTH)
    # Undoing this batch takes the tag away.
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="given_tags")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sample", "key", "value"], name="one_of_each_tag"),
            models.UniqueConstraint(
                fields=["sample", "key"], condition=~models.Q(key=""), name="one_value_per_key"
            ),
        ]
        indexes = [models.Index(fields=["project", "key", "value", "sample"], name="tagged_samples")]
