from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from annotation.learning.models import TrainedModel
from annotation.models.fields import MessageField
from annotation.projects.models import Project
from annotation.workflow.models.samples import Sample


class Deletion(models.Model):
    """One entry in the trash: the images that were deleted together, a model, or a whole project."""

    class Kind(models.TextChoices):
        IMAGES = "images"
        MODEL = "model"
        PROJECT = "project"

    KEPT_FOR = timedelta(days=30)

    project = models.ForeignKey(Project, models.CASCADE, related_name="deletions")
    kind = models.CharField(max_length=10, choices=Kind)
    model = models.OneToOneField(TrainedModel, models.CASCADE, null=True, related_name="+")
    note = MessageField(blank=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    # From then on it cannot be restored, and a purge that is interrupted starts again by itself.
    is_purging = models.BooleanField(default=False)

    @property
    def name(self) -> str:
        return "" if self.kind == self.Kind.IMAGES else (self.model or self.project).name

    @property
    def purge_at(self) -> datetime:
        return self.at + self.KEPT_FOR


class TrashedImage(models.Model):
    sample = models.OneToOneField(Sample, models.CASCADE, primary_key=True, related_name="trashed")
    deletion = models.ForeignKey(Deletion, models.CASCADE, related_name="images")
    state_before = models.CharField(max_length=12)
