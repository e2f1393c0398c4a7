from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from annotation.models.fields import MessageField
from labeling.kinds import KIND_NAMES, kind_named
from labeling.kinds.base import Attribute, Kind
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
    # [{"key", "name", "group", "retired"}]: added to the kind's attributes.
    own_attributes = models.JSONField(default=list, blank=True)
    policy_values = models.JSONField()
    # Of `reasons.RULES`. They hold for verdicts, the editor's warnings and suspect gold alike.
    ignored_rules = models.JSONField(default=list, blank=True)
    # Markdown: the text of the latest `GuidelinesVersion`, whose number follows.
    guidelines = MessageField(blank=True)
    guidelines_version = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True, blank=True)
    deleted_at = models.DateTimeField(null=True, blank=True)

    objects = ProjectManager()
    with_trashed = models.Manager["Project"]()

    @property
    def kind(self) -> Kind:
        kind = kind_named(self.kind_name)
        own = [
            Attribute(entry["key"], entry["name"], entry["group"] or None, is_retired=entry["retired"])
            for entry in self.own_attributes
        ]
        return kind.with_attributes(own) if own else kind

    @property
    def policy(self) -> Policy:
        return Policy(**self.policy_values)

    @property
    def class_names(self) -> dict[str, str]:
        """Key -> name, retired classes included."""
        return {entry["key"]: entry["name"] for entry in self.classes}

    @property
    def shown_class_names(self) -> dict[str, str]:
        """As `class_names`, but those still named as the kind names them are messages, and get translated."""
        built_in = self.kind.default_classes
        return {
            key: built_in[key] if built_in.get(key) == name else name
            for key, name in self.class_names.items()
        }


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]


class GuidelinesVersion(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="guidelines_versions")
    number = models.PositiveIntegerField()
    text = MessageField(blank=True)
    # Nobody, for the guidelines that a project starts with.
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_guidelines_version")]


class GuidelinesPicture(models.Model):
    """Kept for as long as its project is, since any older version of the guidelines may show it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="guidelines_pictures")
    file = models.CharField(max_length=200)


class PinnedExample(models.Model):
    """A gold image whose marks the guidelines have shown to everyone, so that it cannot check anyone."""

    sample = models.OneToOneField("Sample", models.CASCADE, primary_key=True, related_name="pinned_example")


class Onboarding(models.Model):
    """What a person has been shown in a project. A site admin has one without being a member."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="onboardings")
    guidelines_seen = models.PositiveIntegerField(default=0)
    practice_done = models.BooleanField(default=False)
    first_steps_hidden = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_onboarding_per_project")]


class Notice(models.Model):
    """An entry under one person's bell."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="notices")
    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    text = MessageField()
    # The page that it leads to, under /p/SLUG.
    link = models.CharField(max_length=200, blank=True)
    # A notice replaces the earlier one with the same key.
    key = models.CharField(max_length=100, blank=True)
    is_read = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)


class Preferences(models.Model):
    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    # Blank follows the browser.
    language = models.CharField(max_length=20, blank=True)
