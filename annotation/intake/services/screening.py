"""Recording what screening finds, and undoing it."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import F, Q, QuerySet

from annotation.bulk import in_turns
from annotation.intake.queries.screening import displaced_in_vain, with_work
from annotation.intake.services.ingest import request_screening
from annotation.jobs.table import enqueue
from annotation.learning.services.predictions import request_predictions
from annotation.models import Fingerprint, Job, Project, Sample, User
from annotation.workflow.services import samples
from labeling.imaging.verdicts import copy_reason, image_name


def record_copies(project: Project, keepers: Mapping[int, int]) -> None:
    """Set each copy aside for its keeper, in order. The caller holds the locks of both, and of their copies.

    A copy that has work is only tied to its keeper, so that the two share a split.
    """
    for copy_id, keeper_id in keepers.items():
        copy, keeper = project.samples.filter(pk=copy_id), project.samples.get(pk=keeper_id)
        if keeper.state == Sample.State.SET_ASIDE or with_work(copy).exists():
            if keeper.duplicate_of_id != copy_id:
                copy.filter(duplicate_of=None).update(duplicate_of=keeper)
            continue
        reason = copy_reason(image_name(keeper.name, keeper.page))
        samples.set_aside(copy, "duplicate", reason, duplicate_of=keeper)
        project.samples.filter(duplicate_of=copy_id).update(duplicate_of=keeper, reason=reason)
        Fingerprint.objects.filter(sample=copy_id).delete()


def reinstate_displaced(project: Project) -> None:
    """The largest of each such cluster comes back, and the others become its copies."""
    keepers = set(displaced_in_vain(project).values_list("duplicate_of", flat=True))
    copies = project.samples.filter(verdict="duplicate")
    samples.lock(project.samples.filter(Q(pk__in=keepers) | Q(duplicate_of__in=keepers)).values_list("id"))
    for keeper in keepers:
        cluster = displaced_in_vain(project).filter(duplicate_of=keeper)
        if best := cluster.order_by(-(F("width") * F("height")), "id").first():
            samples.restore(project.samples.filter(pk=best.pk))
            reason = copy_reason(image_name(best.name, best.page))
            copies.filter(duplicate_of=keeper).update(duplicate_of=best, reason=reason)


def restore(project: Project, chosen: QuerySet[Sample], user: User) -> int:
    count = 0
    for batch in in_turns(list(chosen.order_by("id").values_list("id", flat=True))):
        with transaction.atomic():
            count += samples.restore(Sample.objects.filter(pk__in=batch), user)
            request_predictions(project)
    return count


def rebuild_index(project: Project, user: User | None = None) -> Job:
    """Compute every fingerprint again."""
    return enqueue("screen", project, {"rebuild": True}, user=user, coalesce=True)


def resume_screening() -> None:
    """No image waits for ever because its job failed or was cancelled."""
    busy = Job.objects.filter(kind="screen", status__in=Job.ACTIVE).values("project")
    for project in Project.objects.exclude(pk__in=busy):
        request_screening(project)
