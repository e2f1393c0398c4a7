"""Taking a batch back. Each turn looks again under its locks, so work done meanwhile is never lost."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from annotation.audit import services as audit
from annotation.bulk import batched, in_turns
from annotation.errors import Conflict
from annotation.exchange.queries import undo as found
from annotation.intake.services import screening
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.learning.services import predictions
from annotation.models import Action, Batch, ImportItem, Job, Label, Project, Sample, TrainedModel, User
from annotation.projects.services import projects
from annotation.trash.services.images import delete_images
from annotation.workflow.models.samples import UNRANKED
from annotation.workflow.services import samples
from labeling.kinds.base import Summary
from labeling.messages import Message, phrase
from labeling.shapes import from_json

IMAGES_PER_TRANSACTION = 200
RESTORED_PER_TRANSACTION = 100

State = Sample.State
Step = Callable[[Batch, Sequence[int]], int]
UNDONE = Message("import_undone", "The import was undone.")


@transaction.atomic
def start_undo(batch: Batch, user: User | None = None) -> Job:
    """From here on nothing more is added to the batch. It can be undone again, once later work has gone."""
    projects.lock(batch.project)
    if found.running_undo(batch):
        raise Conflict("undo_running", "This batch is being undone already.")
    batch.undone_at, batch.undone_by = timezone.now(), user
    batch.save(update_fields=["undone_at", "undone_by"])
    return enqueue("undo_batch", batch.project, {"batch": batch.pk}, user=user)


def undo_batch(run: Run) -> None:
    batch, counts = run.project.batches.get(pk=run.params["batch"]), Counter[str]()

    def take(name: str, part: Sequence[int], step: Step) -> None:
        with run.transaction():
            projects.lock(run.project)
            predictions.lock_learning(run.project)
            samples.lock(Sample.objects.filter(pk__in=part).values_list("id"))
            counts[name] += step(batch, part)

    def in_transactions(name: str, ids: QuerySet, step: Step) -> None:
        for part in reported(ids, in_turns, IMAGES_PER_TRANSACTION):
            take(name, part, step)

    def reported(ids: QuerySet, divide: Callable, size: int) -> Iterator[Sequence[int]]:
        ordered = sorted(ids)
        for number, part in enumerate(divide(ordered, size)):
            run.progress(number * size, len(ordered), phrase("Taking the batch back"))
            yield part

    labeled = batch.items.filter(is_undone=False).values_list("sample", flat=True)
    # Summing up the gold that comes back takes long enough to leave others their turn.
    for part in reported(labeled.exclude(replaced_label=None), batched, RESTORED_PER_TRANSACTION):
        take("labels", part, partial(_take_labels, summaries=_summaries_of_replaced(batch, part)))
    in_transactions("labels", labeled.filter(replaced_label=None), partial(_take_labels, summaries={}))
    in_transactions("handed_over", found.images_to_hand_over(batch).values_list("id", flat=True), _hand_over)
    # The batch's own images keep their tags, in the trash too.
    tagged = batch.given_tags.exclude(sample__batch=batch).values_list("sample", flat=True)
    in_transactions("tags", tagged.distinct(), _take_tags)

    leaving = found.images_to_remove(batch)
    ids, note = (
        list(leaving.values_list("id", flat=True)),
        phrase("The batch {name} was undone.", name=batch.name),
    )
    if deletion := delete_images(
        run.project, ids, run.job.user, note, run.progress, run.transaction, leaving
    ):
        counts["images"] = deletion.images.count()
    for part in in_turns(_stranded_copies(batch)):
        with run.transaction():
            counts["displaced"] += screening.reinstate(Sample.objects.filter(duplicate_of__in=part))

    with run.transaction():
        projects.lock(run.project)
        _restore_classes(batch)
        batch.undo_counts = dict(counts + Counter(batch.undo_counts))
        batch.save(update_fields=["undo_counts"])
        audit.record(Action.BATCH_UNDONE, run.job.user, run.project, batch.name, after=dict(counts))
        if counts["displaced"]:
            enqueue("screen", run.project, coalesce=True)
        predictions.request_predictions(run.project)
        run.finish(dict(counts))


def _summaries_of_replaced(batch: Batch, ids: Sequence[int]) -> dict[int, Summary]:
    labels = Label.objects.filter(pk__in=batch.items.filter(sample__in=ids).values("replaced_label"))
    return {label.pk: _summary_of(batch.project, label) for label in labels.only("shapes")}


def _summary_of(project: Project, label: Label) -> Summary:
    return project.kind.summary(from_json(label.shapes), project.ignored_rules)


def _take_labels(batch: Batch, ids: Sequence[int], summaries: Mapping[int, Summary]) -> int:
    items = batch.items.filter(sample__in=ids, is_undone=False)
    gold = list(found.gold_to_take(batch).filter(sample__in=ids))
    prelabels = list(found.prelabels_to_take(batch).filter(sample__in=ids))
    _take_gold(batch, gold, summaries)
    earlier = Subquery(items.filter(sample=OuterRef("pk")).values("replaced_prelabel"))
    Sample.objects.filter(pk__in=[item.sample_id for item in prelabels]).update(
        prediction=earlier, rank=UNRANKED
    )
    _forget_splits([item.sample_id for item in gold + prelabels if not item.had_split])
    overtaken = _leave_out_of_later_imports(items)
    items.filter(pk__in=[item.pk for item in gold + prelabels] + overtaken).update(is_undone=True)
    return len(gold) + len(prelabels)


def _take_gold(batch: Batch, items: Sequence[ImportItem], summaries: Mapping[int, Summary]) -> None:
    """The gold that the import superseded becomes current again, with its provenance."""
    if not items:
        return
    project, user = batch.project, batch.undone_by
    own = list(Sample.objects.filter(pk__in=[item.sample_id for item in items]).only("state", "label"))
    samples.supersede_labels(own)
    earlier = Label.objects.filter(
        pk__in=[item.replaced_label_id for item in items if item.replaced_label_id]
    )
    earlier.update(superseded_at=None)
    labels = {label.sample_id: label for label in earlier.defer("shapes")}
    restoring = [item for item in items if item.sample_id in labels]
    for item in restoring:
        label = labels[item.sample_id]
        summary = summaries.get(label.pk) or _summary_of(project, label)
        item.set_summary(summary, project.kind.attribute_bits(label.attributes))
    # An upsert, because `bulk_update` takes ten times as long.
    fields = ImportItem.SUMMARY_FIELDS
    ImportItem.objects.bulk_create(
        restoring, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )
    own_item = batch.items.filter(sample=OuterRef("pk"))
    copied = {name: Subquery(own_item.values(name)) for name in fields}
    Sample.objects.filter(pk__in=labels).update(label=Subquery(own_item.values("replaced_label")), **copied)
    in_use = [sample for sample in own if sample.state == State.GOLD]
    samples.move([sample for sample in in_use if sample.pk in labels], State.GOLD, UNDONE, user)
    samples.move([sample for sample in in_use if sample.pk not in labels], State.POOL, UNDONE, user)


def _leave_out_of_later_imports(items: QuerySet[ImportItem]) -> list[int]:
    """An import that replaced these labels will, if it is undone too, bring back what they had replaced."""
    overtaken: list[int] = []
    for name in ("label", "prelabel"):
        replaced = f"replaced_{name}"
        later = ImportItem.objects.filter(is_undone=False, **{f"{replaced}__in": items.values(name)})
        overtaken += items.filter(**{f"{name}__in": later.values(replaced)}).values_list("id", flat=True)
        later.update(**{replaced: Subquery(items.filter(**{name: OuterRef(replaced)}).values(replaced))})
    return overtaken


def _forget_splits(ids: Sequence[int]) -> None:
    """An image that a model has trained on must never be drawn for testing."""
    was_trained_on = Exists(TrainedModel.labels.through.objects.filter(label__sample=OuterRef("pk")))
    Sample.objects.filter(~was_trained_on, pk__in=ids, label=None).exclude(split="").update(split="")


def _take_tags(batch: Batch, ids: Sequence[int]) -> int:
    return batch.given_tags.filter(sample__in=ids).delete()[0]


def _hand_over(batch: Batch, ids: Sequence[int]) -> int:
    """Undoing the other batch as well then removes the image."""
    heir = Subquery(found.other_deliveries(batch).values("batch")[:1])
    return found.images_to_hand_over(batch).filter(pk__in=ids).update(batch=heir)


def _stranded_copies(batch: Batch) -> list[int]:
    """The batch's deleted images for which others are still set aside."""
    copies = Sample.objects.filter(
        verdict="duplicate", duplicate_of__batch=batch, duplicate_of__state=State.TRASHED
    )
    return sorted(set(copies.values_list("duplicate_of", flat=True)))


def _restore_classes(batch: Batch) -> None:
    """Only while nothing has been drawn with the classes that the import brought."""
    project, classes = batch.project, batch.details.get("classes")
    project.refresh_from_db(fields=["classes"])
    if not classes or classes["before"] == classes["after"] or project.classes != classes["after"]:
        return
    later_labels = Label.objects.filter(
        sample__project=project, superseded_at=None, created_at__gt=batch.created_at
    )
    is_in_use = (
        batch.items.filter(is_undone=False).exists()
        or later_labels.exists()
        or project.rounds.filter(closed_at=None).exists()
        or project.batches.filter(source=Batch.Source.IMPORT, undone_at=None, pk__gt=batch.pk).exists()
    )
    if not is_in_use:
        projects.set_classes(
            project, [entry for entry in classes["before"] if not entry["retired"]], batch.undone_by
        )
