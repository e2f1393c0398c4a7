from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from labeling.kinds import KIND_NAMES, kind_named
from labeling.kinds.base import Kind
from labeling.workflow.policy import Policy


class Role(models.TextChoices):
    """Each role may do all that the one before it may."""

    ANNOTATOR = "annotator"  # labels
    REVIEWER = "reviewer"  # votes
    ADMIN = "admin"  # adjudicates and manages

    def includes(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)


class ProjectManager(models.Manager["Project"]):
    def get_queryset(self) -> "models.QuerySet[Project]":
        """A project in the trash does not exist for anything but the trash."""
        return super().get_queryset().filter(deleted_at=None)

    def unarchived(self) -> "models.QuerySet[Project]":
        return self.filter(archived_at=None)


class Project(models.Model):
    slug = models.SlugField(max_length=64, unique=True)
    name = models.CharField(max_length=200)
    kind_name = models.CharField(max_length=20, choices=[(name, name) for name in KIND_NAMES])
    # [{"key", "name", "retired"}]. Shapes hold the key, which never changes; a removed class is only
    # retired, so work that uses it can still be saved and read.
    classes = models.JSONField()
    policy_values = models.JSONField()
    # Of `reasons.RULES`. They hold for verdicts, the editor's warnings and suspect gold alike.
    ignored_rules = models.JSONField(default=list, blank=True)
    guidelines = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True, blank=True)
    deleted_at = models.DateTimeField(null=True, blank=True)

    objects = ProjectManager()
    with_trashed = models.Manager["Project"]()

    @property
    def kind(self) -> Kind:
        return kind_named(self.kind_name)

    @property
    def policy(self) -> Policy:
        return Policy(**self.policy_values)

    @property
    def class_names(self) -> dict[str, str]:
        """Key -> name, retired classes included."""
        return {entry["key"]: entry["name"] for entry in self.classes}


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]
