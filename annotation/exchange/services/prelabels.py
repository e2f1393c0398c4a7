"""Withdrawing imported pre-labels, which no model would otherwise replace."""

from django.db import transaction
from django.db.models import QuerySet

from annotation.audit import services as audit
from annotation.bulk import in_turns
from annotation.exchange.queries.undo import with_imported_prelabel
from annotation.learning.services import predictions
from annotation.models import Action, ImportItem, Project, Sample, User
from annotation.workflow.models.samples import UNRANKED
from annotation.workflow.services import samples


def withdraw(project: Project, chosen: QuerySet[Sample], user: User | None = None) -> int:
    """Those of the chosen images that nobody has opened yet get the model's pre-label instead, or none."""
    count = 0
    for ids in in_turns(list(with_imported_prelabel(chosen).order_by("id").values_list("id", flat=True))):
        with transaction.atomic():
            predictions.lock_learning(project)
            samples.lock(Sample.objects.filter(pk__in=ids).values_list("id"))
            own = with_imported_prelabel(Sample.objects.filter(pk__in=ids))
            ImportItem.objects.filter(sample__in=own, prelabel__isnull=False).update(is_undone=True)
            count += own.update(prediction=None, rank=UNRANKED)
    if count:
        audit.record(Action.PRELABELS_WITHDRAWN, user, project, after={"images": count})
        predictions.request_predictions(project)
    return count
