"""What must be true of any installation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.files import storage
from annotation.models import Job, Label, LabelUpload, Round, Sample, Seat, TrainedModel
from labeling.workflow.decision import Source


@dataclass(frozen=True)
class Fault:
    subject: str
    problem: str


def stored_files() -> list[str]:
    """Every file that a row names for good. Each is named after its SHA-256."""
    columns = ((Sample, "file"), (TrainedModel, "file"), (TrainedModel, "station_file"))
    named = (model.objects.exclude(**{field: ""}).values_list(field, flat=True) for model, field in columns)
    return sorted({name for names in named for name in names})


def awaited_files() -> list[str]:
    """Uploads that were acknowledged and that no job has taken in yet."""
    active = Job.objects.filter(status__in=Job.ACTIVE)
    bundles = active.filter(kind="ingest").values_list("params__bundle", flat=True)
    labels = LabelUpload.objects.values_list("files", flat=True)
    models = TrainedModel.objects.filter(job__in=active, origin=TrainedModel.Origin.UPLOADED, file="")
    return [
        *bundles,
        *(file["file"] for files in labels for file in files),
        *chain.from_iterable(models.values_list("working_files", flat=True)),
    ]


def checkpoint_files() -> list[str]:
    """Those of training runs under way. A run that lacks them starts again, so none is ever a fault."""
    models = TrainedModel.objects.filter(job__status__in=Job.ACTIVE, origin=TrainedModel.Origin.TRAINED)
    return list(chain.from_iterable(models.values_list("working_files", flat=True)))


def file_faults(names: Iterable[str]) -> Iterator[Fault]:
    damaged = {name: damage for name in names if (damage := storage.damage_to(name))}
    # On a live system, a file may have gone with its row since it was listed.
    for name in sorted(damaged.keys() & {*stored_files(), *awaited_files()}) if damaged else ():
        yield file_fault(name, damaged[name])


def file_fault(name: str, damage: storage.Damage) -> Fault:
    problem = "The file is missing" if damage is storage.Damage.MISSING else "The file's content has changed"
    if sample := Sample.objects.filter(file=name).select_related("project").first():
        return Fault(name, f"{problem}: {sample.name} in {sample.project.slug}.")
    if (
        model := TrainedModel.objects.filter(Q(file=name) | Q(station_file=name))
        .select_related("project")
        .first()
    ):
        return Fault(name, f"{problem}: {model.name} in {model.project.slug}.")
    return Fault(name, f"{problem}: an upload that was waiting for its turn.")


def workflow_faults() -> Iterator[Fault]:
    """Each rule is one query, so it sees a live system in a consistent state."""
    for problem, rows in _broken_rules().items():
        for pk in rows.values_list("pk", flat=True):
            yield Fault(f"{rows.model._meta.model_name} {pk}", problem)


def _broken_rules() -> dict[str, QuerySet]:
    samples, open_rounds = Sample.objects.all(), Round.objects.filter(closed_at=None)
    has_open_round = Exists(open_rounds.filter(sample=OuterRef("pk"), reference=None))
    waiting = Seat.objects.filter(status__in=(Seat.Status.OPEN, Seat.Status.HELD))
    may_have_label = Q(state__in=(Sample.State.GOLD, Sample.State.SET_ASIDE))
    current_labels = Label.objects.filter(superseded_at=None)
    return {
        "It is gold, but has no label.": samples.filter(state=Sample.State.GOLD, label=None),
        "It has a label, but is not gold.": samples.filter(~may_have_label, label__isnull=False),
        "Its label is superseded.": samples.filter(label__superseded_at__isnull=False),
        "Its label is another image's.": samples.filter(~Q(label__sample=F("pk")), label__isnull=False),
        "It is current, but not its image's label.": current_labels.filter(
            ~Exists(samples.filter(label=OuterRef("pk")))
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
        "It is answered, but has no shapes.": Seat.objects.filter(
            task=Seat.Task.LABEL, status=Seat.Status.ANSWERED, shapes__isnull=True
        ),
    }
