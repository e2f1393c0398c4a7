from django.db import models
from django.utils import timezone

from annotation.models.projects import Project
from annotation.models.samples import Sample


class SerialPattern(models.Model):
    """A regular expression whose first group finds a cell's serial number in an image's name."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    expression = models.CharField(max_length=200)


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
    checked_at = models.DateTimeField(null=True)
    # Why the last look at it failed.
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "location"], name="one_watch_per_location")]


class WatchedFile(models.Model):
    watch = models.ForeignKey(Watch, models.CASCADE, related_name="files")
    name = models.TextField()
    # Size and time of last change. The file is taken once this has held still, and again if it changes.
    stamp = models.CharField(max_length=100)
    stamped_at = models.DateTimeField(default=timezone.now)
    is_taken = models.BooleanField(default=False)
    error = models.TextField(blank=True)
