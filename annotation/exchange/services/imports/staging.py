"""An import's rows, written ahead where no sample points to them.

Writing them is most of the work, and holds no lock for long. Publishing is a few statements over the batch.
Until then an image that is new has the state of one in the trash, and no entry there, so nothing shows it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from django.db import connection, transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from annotation.bulk import batched, in_turns
from annotation.exchange.services.imports.images import Content, Image, by_content
from annotation.exchange.services.imports.plan import Match
from annotation.files import sharing
from annotation.models import Batch, Event, ImportItem, Label, Prediction, Sample
from annotation.quality.services import tags
from annotation.workflow.services import samples
from labeling.messages import pack
from labeling.quality.tags import Tag, parse_new
from labeling.shapes import Shapes, to_json
from labeling.workflow import notes
from labeling.workflow.decision import Source

# By then the process that was staging it has surely died.
ABANDONED_AFTER = timedelta(days=1)
DELETED_AT_ONCE = 100


class Draft(NamedTuple):
    """One image's rows, which do not know their sample yet."""

    item: ImportItem
    tags: list[Tag]


@dataclass(frozen=True)
class Stage:
    batch: Batch
    target: Literal["gold", "prelabel"]
    class_keys: Mapping[str, str]
    # The files' own splits that images take, unless they have one.
    splits: Collection[str]

    @property
    def samples(self) -> QuerySet[Sample]:
        return Sample.with_trashed.filter(pk__in=self.batch.items.values("sample"))

    def twins(self) -> dict[Content, Image]:
        """The project's images that have the same bytes as one of the new ones."""
        hidden = _hidden_samples(self.batch).values("sha256")
        return by_content(self.batch.project.samples.filter(sha256__in=hidden, page=0))

    def drafts(self, matches: Sequence[Match]) -> list[Draft]:
        """Slow, so call it outside a transaction."""
        replaced = Label.objects.filter(pk__in=[match.image.label for match in matches if match.image.label])
        attributes_by_label = dict(replaced.values_list("id", "attributes"))
        batch_tags, drafts = parse_new(self.batch.tags), []
        for match in matches:
            record = match.record
            item = ImportItem(batch=self.batch, split=record.split if record.split in self.splits else "")
            shapes = {self.class_keys[target]: rows for target, rows in match.shapes.items()}
            if self.target == "prelabel":
                item.prelabel = Prediction(source="import", shapes=to_json(shapes))
            elif record.attributes is None:
                # Where the files say nothing about attributes, those of the replaced gold carry over.
                self._add_gold(item, shapes, attributes_by_label.get(match.image.label or 0, []))
            else:
                self._add_gold(item, shapes, list(record.attributes))
            drafts.append(Draft(item, [*batch_tags, *record.tags]))
        return drafts

    def save(self, drafts: Mapping[int, Draft]) -> None:
        """By sample id. The caller holds a transaction."""
        items = [draft.item for draft in drafts.values()]
        for id, item in zip(drafts, items, strict=True):
            item.sample_id = id
            if marks := item.label or item.prelabel:
                marks.sample_id = id
        Label.objects.bulk_create(item.label for item in items if item.label)
        Prediction.objects.bulk_create(item.prelabel for item in items if item.prelabel)
        ImportItem.objects.bulk_create(items)
        tags.give(self.batch.project, {id: draft.tags for id, draft in drafts.items()}, self.batch)

    def withdraw(self, sample_ids: Collection[int]) -> None:
        for ids in batched(list(sample_ids)):
            _delete_staged(self.batch, ids)

    def publish(self) -> None:
        """The caller holds the locks of the project and the samples, and for pre-labels the learning lock."""
        items, own_sample = self.batch.items, Sample.objects.filter(pk=OuterRef("sample"))
        if self.target == "gold":
            items.filter(sample__label__isnull=False).update(
                replaced_label=Subquery(own_sample.values("label"))
            )
            self._publish_gold()
        else:
            imported = own_sample.filter(prediction__source="import")
            items.update(replaced_prelabel=Subquery(imported.values("prediction")))
            self._publish_prelabels()
        items.exclude(sample__split="").update(had_split=True)
        for split in self.splits:
            named = items.filter(split=split, had_split=False).values("sample")
            Sample.objects.filter(pk__in=named).update(split=split)

    def remove_replaced_predictions(self) -> None:
        """A model can make its own again. One that a round began from is part of its gold's provenance."""
        replaced = Prediction.objects.filter(
            sample__in=self.samples, sample__prediction__source="import", rounds=None
        )
        for ids in in_turns(list(replaced.exclude(source="import").values_list("id", flat=True))):
            Prediction.objects.filter(pk__in=ids).only("id").delete()

    @staticmethod
    def discard_if_pending(batch: Batch) -> None:
        if Batch.objects.filter(pk=batch.pk, is_pending=True).exists():
            for ids in in_turns(list(batch.items.values_list("sample", flat=True)), DELETED_AT_ONCE):
                _delete_staged(batch, ids)
            Batch.objects.filter(pk=batch.pk).delete()

    def _add_gold(self, item: ImportItem, shapes: Shapes, attributes: list[str]) -> None:
        project = self.batch.project
        item.label = Label(
            shapes=to_json(shapes),
            attributes=attributes,
            source=Source.IMPORT,
            author=self.batch.user,
            is_staged=True,
            # An image may have only one label that is not superseded.
            superseded_at=self.batch.created_at,
        )
        summary = project.kind.summary(shapes, project.ignored_rules)
        item.set_summary(summary, project.kind.attribute_bits(attributes))

    def _publish_gold(self) -> None:
        items, now = self.batch.items, timezone.now()
        samples.cancel_rounds(list(self.samples.filter(state__in=Sample.IN_ROUND)))
        Label.objects.filter(pk__in=items.values("replaced_label")).update(superseded_at=now)
        staged = Label.with_staged.filter(pk__in=items.values("label"))
        staged.update(is_staged=False, superseded_at=None, created_at=now)
        copied = {name: self._of_item(name) for name in ("label", *ImportItem.SUMMARY_FIELDS)}
        self.samples.update(state=Sample.State.GOLD, verdict="", reason="", **copied)
        self._record_events(now)

    def _publish_prelabels(self) -> None:
        _hidden_samples(self.batch).update(state=Sample.State.SCREENING)
        self.samples.update(prediction=self._of_item("prelabel"), uncertainty=None)

    def _record_events(self, at: datetime) -> None:
        """In SQL, since the ORM cannot insert from a query, and `bulk_create` takes twenty times as long."""
        note, moment = pack(notes.SOURCES[Source.IMPORT]), connection.ops.adapt_datetimefield_value(at)
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {Event._meta.db_table} (sample_id, state, note, user_id, at) "
                f"SELECT sample_id, %s, %s, %s, %s FROM {ImportItem._meta.db_table} WHERE batch_id = %s",
                [Sample.State.GOLD.value, note, self.batch.user_id, moment, self.batch.pk],
            )

    def _of_item(self, name: str) -> Subquery:
        return Subquery(self.batch.items.filter(sample=OuterRef("pk")).values(name))


def remove_abandoned_stages() -> None:
    for batch in Batch.objects.filter(is_pending=True, created_at__lt=timezone.now() - ABANDONED_AFTER):
        Stage.discard_if_pending(batch)


@transaction.atomic
def _delete_staged(batch: Batch, sample_ids: Collection[int]) -> None:
    items = batch.items.filter(sample__in=sample_ids)
    Label.with_staged.filter(pk__in=items.values("label")).only("id").delete()
    Prediction.objects.filter(pk__in=items.values("prelabel")).only("id").delete()
    batch.given_tags.filter(sample__in=sample_ids).delete()
    items.delete()
    hidden = _hidden_samples(batch).filter(pk__in=sample_ids)
    sharing.discard(hidden.values_list("file", flat=True))
    hidden.only("id").delete()


def _hidden_samples(batch: Batch) -> QuerySet[Sample]:
    return Sample.with_trashed.filter(batch=batch, state=Sample.State.TRASHED)
