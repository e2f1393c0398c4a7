from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from annotation.models.fields import MessageField, MessagesJSONField
from annotation.projects.models import Project


class Job(models.Model):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.QUEUED, Status.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=30)
    params = models.JSONField(default=dict)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    is_exclusive = models.BooleanField(default=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    # Raised by each claim. A worker may write only while its attempt is the current one.
    attempt = models.PositiveSmallIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    message = MessageField(blank=True)
    result = MessagesJSONField(null=True)
    error = MessageField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    # The last heartbeat while it runs; the last time it was sent while it waits.
    seen_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind"],
                condition=models.Q(status="running", is_exclusive=True),
                name="one_exclusive_job_running",
            )
        ]
        indexes = [models.Index(fields=["status", "kind"], name="job_queue")]

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE
