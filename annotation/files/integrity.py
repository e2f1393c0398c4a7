"""What must be true of any installation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import Count, Exists, F, IntegerField, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from annotation.files import storage
from annotation.files.references import awaited_files, stored_files
from annotation.models import (
    Deletion,
    GuidelinesPicture,
    ImportItem,
    Label,
    Project,
    Release,
    Round,
    Sample,
    Seat,
    TrainedModel,
    TrashedImage,
)
from labeling.workflow.decision import Source


@dataclass(frozen=True)
class Fault:
    subject: str
    problem: str


def file_faults(names: Iterable[str]) -> Iterator[Fault]:
    damaged = {name: damage for name in names if (damage := storage.damage_to(name))}
    # On a live system, a file may have gone with its row since it was listed.
    for name in sorted(damaged.keys() & {*stored_files(), *awaited_files()}) if damaged else ():
        yield file_fault(name, damaged[name])


def file_fault(name: str, damage: storage.Damage) -> Fault:
    problem = "The file is missing" if damage is storage.Damage.MISSING else "The file's content has changed"
    if sample := Sample.with_trashed.filter(file=name).select_related("project").first():
        return Fault(name, f"{problem}: {sample.name} in {sample.project.slug}.")
    if (
        model := TrainedModel.objects.filter(Q(file=name) | Q(station_file=name))
        .select_related("project")
        .first()
    ):
        return Fault(name, f"{problem}: {model.name} in {model.project.slug}.")
    if picture := GuidelinesPicture.objects.filter(file=name).select_related("project").first():
        return Fault(name, f"{problem}: a picture in the guidelines of {picture.project.slug}.")
    return Fault(name, f"{problem}: an upload that was waiting for its turn.")


def workflow_faults() -> Iterator[Fault]:
    """Each rule is one query, so it sees a live system in a consistent state."""
    for problem, rows in _broken_rules().items():
        for pk in rows.values_list("pk", flat=True):
            yield Fault(f"{rows.model._meta.model_name} {pk}", problem)


def _broken_rules() -> dict[str, QuerySet]:
    samples, open_rounds = Sample.with_trashed.all(), Round.objects.filter(closed_at=None)
    has_open_round = Exists(open_rounds.filter(sample=OuterRef("pk"), reference=None))
    waiting = Seat.objects.filter(status__in=(Seat.Status.OPEN, Seat.Status.HELD))
    may_have_label = Q(state__in=(Sample.State.GOLD, Sample.State.SET_ASIDE, Sample.State.TRASHED))
    current_labels = Label.objects.filter(superseded_at=None)
    return {
        "It is gold, but has no label.": samples.filter(state=Sample.State.GOLD, label=None),
        "It has a label, but is not gold.": samples.filter(~may_have_label, label__isnull=False),
        "Its label is superseded.": samples.filter(label__superseded_at__isnull=False),
        "Its label is another image's.": samples.filter(~Q(label__sample=F("pk")), label__isnull=False),
        "It is current, but not its image's label.": current_labels.filter(
            ~Exists(samples.filter(label=OuterRef("pk")))
        ),
        "It is staged, but for no import.": Label.with_staged.filter(is_staged=True).exclude(
            pk__in=ImportItem.objects.filter(batch__is_pending=True, label__isnull=False).values("label")
        ),
        "Its import was undone, but it is still the gold.": current_labels.filter(
            pk__in=ImportItem.objects.filter(is_undone=True).values("label")
        ),
        "It is in a round that does not exist.": samples.filter(~has_open_round, state__in=Sample.IN_ROUND),
        "It has a round open, but is not in one.": samples.filter(has_open_round).exclude(
            state__in=Sample.IN_ROUND
        ),
        "It is open, with no seat left to fill.": open_rounds.filter(
            ~Exists(waiting.filter(round=OuterRef("pk")))
        ),
        "It waits in a round that is closed.": waiting.filter(round__closed_at__isnull=False),
        "It was edited or copied from another image's label.": Label.objects.filter(
            ~Q(based_on__sample=F("sample")), based_on__isnull=False
        ),
        "It is an admin's change, but names no author.": Label.objects.filter(
            source__in=(Source.EDIT, Source.REVERT), author=None
        ),
        "It is current, but its round is open.": current_labels.filter(round__in=open_rounds),
        "It starts from another image's gold.": Round.objects.filter(
            ~Q(start_label__sample=F("sample")), start_label__isnull=False
        ),
        "It has lost the answer that was given in it.": Seat.objects.filter(
            answered_at__isnull=False
        ).exclude(status__in=(Seat.Status.HELD, Seat.Status.ANSWERED)),
        "It is deleted, but has no entry in the trash.": samples.filter(
            ~Q(batch__is_pending=True), state=Sample.State.TRASHED, trashed=None
        ),
        "It has an entry in the trash, but is not deleted.": TrashedImage.objects.exclude(
            sample__state=Sample.State.TRASHED
        ),
        "It is open on a deleted image.": open_rounds.filter(sample__state=Sample.State.TRASHED),
        "It is deleted, but cannot be restored or purged.": Project.with_trashed.exclude(
            deleted_at=None
        ).exclude(deletions__kind=Deletion.Kind.PROJECT),
        "It is deleted, but is in use.": TrainedModel.objects.filter(
            deleted_at__isnull=False, project__learning__active=F("pk")
        ),
        "It has lost images, but is not withdrawn.": Release.objects.annotate(held=Count("items")).filter(
            withdrawn_at=None, project__deleted_at=None, held__lt=Cast(KT("facts__images"), IntegerField())
        ),
        "It is answered, but has no shapes.": Seat.objects.filter(
            task=Seat.Task.LABEL, status=Seat.Status.ANSWERED, shapes__isnull=True
        ),
    }
