"""Recording what screening finds, and undoing it."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, QuerySet

from annotation.bulk import in_turns
from annotation.intake.queries.screening import with_work
from annotation.intake.services.ingest import request_screening
from annotation.jobs.table import enqueue
from annotation.learning.services.predictions import request_predictions
from annotation.models import Fingerprint, Job, Project, Sample, User
from annotation.workflow.services import samples
from labeling.imaging.verdicts import UNRECOGNISED, UNRECOGNISED_REASON, copy_reason, image_name
from labeling.shapes import Region


@dataclass(frozen=True)
class Screened:
    """What screening found about one image."""

    verdict: str
    reason: str
    region: Region | None
    # Its row for the duplicate index, if it is sound.
    fingerprint: Fingerprint | None


def record(project: Project, found: Mapping[int, Screened], keepers: Mapping[int, int]) -> None:
    """Store the findings by sample id, and each copy's keeper. The caller holds a transaction."""
    earlier_copies = Sample.objects.filter(duplicate_of__in=keepers).values_list("id", flat=True)
    touched = {*found, *keepers, *keepers.values(), *earlier_copies}
    states = dict(samples.lock(project.samples.filter(pk__in=touched).values_list("id", "state")))
    # An image may have been deleted in the meantime, or made gold by an import.
    found = {id: finding for id, finding in found.items() if id in states}

    Fingerprint.objects.filter(sample__in=found).delete()
    Fingerprint.objects.bulk_create(finding.fingerprint for finding in found.values() if finding.fingerprint)
    for id, finding in found.items():
        if states[id] == Sample.State.SCREENING:
            _record_verdict(project.samples.filter(pk=id), finding)
    _record_copies(project, {copy: kept for copy, kept in keepers.items() if kept in states})
    samples.admit(project.samples.filter(pk__in=found))


def _record_verdict(sample: QuerySet[Sample], finding: Screened) -> None:
    if finding.verdict == UNRECOGNISED:
        sample.update(region=finding.region, verdict=UNRECOGNISED, reason=UNRECOGNISED_REASON)
        return
    sample.update(region=finding.region)
    if finding.verdict != "ok" and not with_work(sample).exists():
        samples.set_aside(sample, finding.verdict, finding.reason)


def _record_copies(project: Project, keepers: Mapping[int, int]) -> None:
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


def reinstate(copies: QuerySet[Sample]) -> int:
    """Bring back the largest of these copies of each kept image; the other copies become its own.

    The caller holds a transaction, and no sample's lock.
    """
    copies = copies.filter(verdict="duplicate")
    keepers = set(copies.values_list("duplicate_of", flat=True))
    samples.lock(Sample.objects.filter(duplicate_of__in=keepers).values_list("id"))
    for keeper in keepers:
        if best := copies.filter(duplicate_of=keeper).order_by(-(F("width") * F("height")), "id").first():
            samples.restore(Sample.objects.filter(pk=best.pk))
            others = Sample.objects.filter(duplicate_of=keeper, verdict="duplicate")
            others.update(duplicate_of=best, reason=copy_reason(image_name(best.name, best.page)))
    return len(keepers)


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
