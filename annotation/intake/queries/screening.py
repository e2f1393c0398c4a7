"""What screening has found, and what it may not touch."""

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from annotation.models import Event, Job, Prediction, Project, Round, Sample
from labeling.imaging.verdicts import UNRECOGNISED

State = Sample.State


def with_work(samples: QuerySet[Sample]) -> QuerySet[Sample]:
    """Those that a person has labeled, queued, chosen, restored or imported labels for."""
    own = {"sample": OuterRef("pk")}
    return samples.filter(
        ~Q(state__in=[State.SCREENING, State.POOL])
        | ~Q(priority=0)
        | Exists(Round.objects.filter(**own))
        | Exists(Prediction.objects.filter(**own, source="import"))
        | Exists(Event.objects.filter(**own, state=State.SET_ASIDE))
        # An admin who restored its copy wants both.
        | Exists(Sample.objects.filter(duplicate_of=OuterRef("pk")).exclude(state=State.SET_ASIDE))
    )


def is_searching_gold_for_copies(project: Project) -> bool:
    """Until it is done, two copies of an imported image could be put in different splits."""
    is_screening = project.jobs.filter(kind="screen", status__in=Job.ACTIVE).exists()
    return is_screening and project.samples.filter(state=State.GOLD, fingerprint=None).exists()


def set_aside(project: Project, verdict: str | None = None) -> QuerySet[Sample]:
    samples = project.samples.filter(state=State.SET_ASIDE)
    return samples.filter(verdict=verdict) if verdict else samples


def unrecognised(project: Project) -> QuerySet[Sample]:
    """Images that stay in the work although screening found no endpoint zone in them."""
    return project.samples.filter(verdict=UNRECOGNISED)


def displaced_in_vain(project: Project) -> QuerySet[Sample]:
    """Images that gave way to a later copy, which an admin has since set aside or deleted."""
    is_gone = Q(duplicate_of__verdict="manual") | Q(duplicate_of__state=State.TRASHED)
    return set_aside(project, "duplicate").filter(is_gone, duplicate_of__gt=F("pk"))


def set_aside_counts(project: Project) -> dict[str, int]:
    return dict(set_aside(project).values_list("verdict").annotate(Count("id")))


def cluster_heads(project: Project) -> QuerySet[Sample]:
    """The images kept in place of duplicates that are still set aside, newest first."""
    kept = set_aside(project, "duplicate").values("duplicate_of")
    return Sample.with_trashed.filter(pk__in=kept).order_by("-id")
