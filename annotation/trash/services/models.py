"""Moving models to the trash and back.

Purging a model removes its file. Its row stays, so that its number is not used again, and so that the
models that continue from it are never judged on gold that it trained on.
"""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.errors import Conflict
from annotation.learning.services.predictions import lock_learning
from annotation.models import Action, Deletion, Job, Learning, Line, TrainedModel, User
from annotation.trash.services import entries
from labeling.messages import Message

REJECTED_KEPT_FOR = timedelta(days=30)
OLD_AND_REJECTED = Message("old_and_rejected", "It was never put in use, and newer models have been trained.")


@transaction.atomic
def delete_model(model: TrainedModel, user: User | None, note: str = "") -> Deletion:
    project = model.project
    is_in_use = lock_learning(project).active_id == model.pk
    model.refresh_from_db()
    if model.deleted_at:
        raise Conflict("model_deleted", "{name} has been deleted.", name=model.name)
    if is_in_use:
        raise Conflict("model_in_use", "{name} is in use. Choose another model first.", name=model.name)
    if Line.objects.filter(Q(published=model) | Q(previous=model)).exists():
        raise Conflict(
            "model_published",
            "Stations run {name}, or can go back to it. Publish another model first.",
            name=model.name,
        )
    if model.origin == TrainedModel.Origin.STARTER:
        raise Conflict(
            "starter", "The starter cannot be deleted. You can turn it off in the training settings."
        )
    # Such a job may be reading this model, or be about to put it in use.
    if project.jobs.filter(kind__in=("train", "assess_model"), status__in=Job.ACTIVE).exists():
        raise Conflict("busy", "A model is being trained or judged. Wait for it, or cancel it.")
    model.deleted_at = timezone.now()
    model.save(update_fields=["deleted_at"])
    deletion = project.deletions.create(kind=Deletion.Kind.MODEL, model=model, user=user, note=note)
    entries.record(Action.DELETED, deletion, user)
    return deletion


@transaction.atomic
def restore_model(deletion: Deletion, user: User | None) -> None:
    lock_learning(deletion.project)
    entries.lock_restorable(deletion)
    # Someone wants it, so it is never again deleted for its age.
    TrainedModel.objects.filter(pk=deletion.model_id or 0).update(deleted_at=None, is_kept=True)
    entries.record(Action.UNDELETED, deletion, user)
    deletion.delete()


def delete_old_rejected() -> None:
    """They too wait in the trash before they are purged."""
    newer = TrainedModel.objects.filter(
        project=OuterRef("project"), number__gt=OuterRef("number"), deleted_at=None
    )
    rejected = TrainedModel.objects.filter(
        Exists(newer.exclude(file="")),
        ~Exists(Learning.objects.filter(active=OuterRef("pk"))),
        origin=TrainedModel.Origin.TRAINED,
        was_promoted=False,
        was_chosen=False,
        is_kept=False,
        deleted_at=None,
        created_at__lt=timezone.now() - REJECTED_KEPT_FOR,
        project__deleted_at=None,
        project__archived_at=None,
    )
    for model in rejected.exclude(file="").select_related("project"):
        with suppress(Conflict):
            delete_model(model, None, OLD_AND_REJECTED)
