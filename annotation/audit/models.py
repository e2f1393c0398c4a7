from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from annotation.projects.models import Project
from labeling.messages import phrase


class Action(models.TextChoices):
    ACCOUNT_CREATED = "account_created", phrase("Account created")
    ACCOUNT_CHANGED = "account_changed", phrase("Account changed")
    PASSWORD_CHANGED = "password_changed", phrase("Password changed")
    PASSWORD_RESET = "password_reset", phrase("Password reset")
    TOKEN_CREATED = "token_created", phrase("Token created")
    TOKEN_REVOKED = "token_revoked", phrase("Token revoked")

    PROJECT_CREATED = "project_created", phrase("Project created")
    PROJECT_CHANGED = "project_changed", phrase("Project changed")
    GUIDELINES_CHANGED = "guidelines_changed", phrase("Guidelines changed")
    CLASSES_CHANGED = "classes_changed", phrase("Classes changed")
    POLICY_CHANGED = "policy_changed", phrase("Policy changed")
    ROLE_CHANGED = "role_changed", phrase("Role changed")

    LIMITS_CHANGED = "limits_changed", phrase("Limits changed")
    MODEL_IN_USE_CHANGED = "model_in_use_changed", phrase("Model in use changed")
    MODEL_UPLOADED = "model_uploaded", phrase("Model uploaded")
    LEARNING_CHANGED = "learning_changed", phrase("Training settings changed")

    GOLD_EDITED = "gold_edited", phrase("Gold edited")
    GOLD_REVERTED = "gold_reverted", phrase("Earlier gold brought back")
    IMAGES_REOPENED = "images_reopened", phrase("Images reopened")
    IMAGES_SET_ASIDE = "images_set_aside", phrase("Images set aside")
    IMAGES_RESTORED = "images_restored", phrase("Set-aside images restored")
    TAGS_CHANGED = "tags_changed", phrase("Tags changed")

    EXPORTED = "exported", phrase("Exported")
    RELEASE_MADE = "release_made", phrase("Release made")
    RELEASE_WITHDRAWN = "release_withdrawn", phrase("Release withdrawn")
    LABELS_IMPORTED = "labels_imported", phrase("Labels imported")
    BATCH_UNDONE = "batch_undone", phrase("Batch undone")
    PRELABELS_WITHDRAWN = "prelabels_withdrawn", phrase("Pre-labels withdrawn")
    SPLITS_CHANGED = "splits_changed", phrase("Splits changed")
    SERIAL_PATTERN_CHANGED = "serial_pattern_changed", phrase("Serial pattern changed")
    WATCH_ADDED = "watch_added", phrase("Watched folder added")
    WATCH_REMOVED = "watch_removed", phrase("Watched folder removed")

    LINE_CHANGED = "line_changed", phrase("Line settings changed")
    MODEL_PUBLISHED = "model_published", phrase("Model published to stations")
    STATION_ADDED = "station_added", phrase("Station added")
    STATION_REVOKED = "station_revoked", phrase("Station revoked")
    WEBHOOK_ADDED = "webhook_added", phrase("Webhook added")
    WEBHOOK_REMOVED = "webhook_removed", phrase("Webhook removed")

    DELETED = "deleted", phrase("Moved to the trash")
    UNDELETED = "undeleted", phrase("Restored from the trash")
    PURGED = "purged", phrase("Purged")


class AuditEntry(models.Model):
    """Never changed or deleted, not even with its project."""

    at = models.DateTimeField(default=timezone.now)
    # None for the command line, the directory, and what Platemark does by itself.
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="audit_entries")
    project_slug = models.CharField(max_length=64, blank=True)
    action = models.CharField(max_length=30)
    subject = models.TextField(blank=True)
    before = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    after = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
