"""Moving samples between states. Every move appends an event."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from django.db import transaction
from django.db.models import Case, QuerySet, Value, When
from django.utils import timezone

from annotation.bulk import BATCH_SIZE, batched
from annotation.jobs.table import enqueue
from annotation.models import Event, Label, Project, Round, Sample, Seat, User
from labeling.kinds.base import Summary
from labeling.shapes import Shapes, to_json
from labeling.workflow import notes
from labeling.workflow.decision import Source

Row = TypeVar("Row")

GOLD_FIELDS = ("state", "label", "count", "overhang", "attribute_bits", "is_odd", "verdict", "reason")


@dataclass(frozen=True)
class NewGold:
    sample: Sample
    shapes: Shapes
    attributes: Collection[str] = ()
    round: Round | None = None
    seat_ids: list[int] = field(default_factory=list)
    # A caller with many works it out before taking any lock.
    summary: Summary | None = None
    based_on: Label | None = None
    reason: str = ""


def lock(samples: QuerySet[Sample, Row]) -> list[Row]:
    """Lock rows until the transaction ends, always in one order so that two callers cannot deadlock."""
    return list(_locking(samples))


@transaction.atomic
def update(samples: QuerySet[Sample], **fields: object) -> int:
    """Set fields other than the state. A plain UPDATE would lock the rows in any order."""
    return Sample.objects.filter(pk__in=_locking(samples).values("id")).update(**fields)


def move(
    samples: Sequence[Sample], state: Sample.State, note: str = "", user: User | None = None, **fields: object
) -> None:
    """The caller holds the samples' locks."""
    for batch in batched([sample.pk for sample in samples]):
        Sample.with_trashed.filter(pk__in=batch).update(state=state, **fields)
    for sample in samples:
        sample.state = state
    _record(samples, state, note, user)


def make_gold(
    project: Project, golds: Sequence[NewGold], source: Source, author: User | None = None
) -> list[Label]:
    """Give each sample its label, superseding any that it had. The caller holds the samples' locks."""
    kind = project.kind
    samples = [gold.sample for gold in golds]
    supersede_labels(samples)
    cancel_rounds([gold.sample for gold in golds if gold.round is None])
    labels = Label.objects.bulk_create(
        Label(
            sample=gold.sample,
            shapes=to_json(gold.shapes),
            attributes=list(gold.attributes),
            source=source,
            round=gold.round,
            seat_ids=gold.seat_ids,
            based_on=gold.based_on,
            reason=gold.reason,
            author=author,
        )
        for gold in golds
    )
    for gold, label in zip(golds, labels, strict=True):
        sample, summary = gold.sample, gold.summary or kind.summary(gold.shapes, project.ignored_rules)
        sample.state, sample.label = Sample.State.GOLD, label
        sample.count, sample.overhang, sample.is_odd = summary.count, summary.overhang, summary.is_odd
        sample.attribute_bits = kind.attribute_bits(gold.attributes)
        sample.verdict = sample.reason = ""
        sample.save(update_fields=GOLD_FIELDS)
        _record([sample], Sample.State.GOLD, notes.with_reason(notes.SOURCES[source], gold.reason), author)
    return labels


def supersede_labels(samples: Sequence[Sample]) -> None:
    """The caller holds the samples' locks, and moves them out of gold or gives them new labels."""
    labeled = [sample for sample in samples if sample.label_id]
    for batch in batched(labeled):
        labels = Label.objects.filter(pk__in=[sample.label_id for sample in batch if sample.label_id])
        labels.update(superseded_at=timezone.now())
        Sample.objects.filter(pk__in=[sample.pk for sample in batch]).update(
            label=None, count=None, overhang=None, attribute_bits=0, is_odd=False
        )
    for sample in labeled:
        sample.label = None


def cancel_rounds(samples: Sequence[Sample]) -> None:
    """The caller holds the samples' locks."""
    busy = [sample.pk for sample in samples if sample.state in Sample.IN_ROUND]
    for batch in batched(busy):
        rounds = Round.objects.filter(sample__in=batch, closed_at=None, reference=None)
        close_seats(Seat.objects.filter(round__in=rounds))
        rounds.update(outcome=Round.Outcome.CANCELLED, closed_at=timezone.now())


def close_seats(seats: QuerySet[Seat]) -> None:
    """One with a draft only lapses, so that its owner is told when they come back for it.

    In one that was being revised, the earlier answer stands.
    """
    status = Case(
        When(answered_at__isnull=False, then=Value(Seat.Status.ANSWERED)),
        When(draft_version=0, then=Value(Seat.Status.CLOSED)),
        default=Value(Seat.Status.LAPSED),
    )
    slot = Case(When(answered_at__isnull=False, then="slot"))
    seats.filter(status__in=Seat.WAITING).update(status=status, slot=slot, lease_until=None)


@transaction.atomic
def set_aside(
    samples: QuerySet[Sample],
    verdict: str,
    reason: str,
    user: User | None = None,
    duplicate_of: Sample | None = None,
) -> int:
    """Take images out of the work. Nothing is deleted, and a gold image keeps its label for `restore`."""
    locked = lock(samples.exclude(state=Sample.State.SET_ASIDE))
    cancel_rounds(locked)
    # A copy that is already tied to its twin stays so: the tie keeps a cluster in one split.
    tie = {"duplicate_of": duplicate_of} if duplicate_of else {}
    move(locked, Sample.State.SET_ASIDE, reason, user, verdict=verdict, reason=reason, **tie)
    if verdict == "manual" and (copy := Sample.objects.filter(duplicate_of__in=locked).first()):
        # Screening brings back an image that gave way to one of these.
        enqueue("screen", copy.project, coalesce=True)
    return len(locked)


@transaction.atomic
def restore(samples: QuerySet[Sample], user: User | None = None) -> int:
    """`duplicate_of` stays, so that a restored copy still shares its twin's split."""
    locked = lock(samples.filter(state=Sample.State.SET_ASIDE))
    for state, had_label in ((Sample.State.GOLD, True), (Sample.State.POOL, False)):
        own = [sample for sample in locked if bool(sample.label_id) == had_label]
        move(own, state, notes.RESTORED, user, verdict="", reason="")
    return len(locked)


@transaction.atomic
def admit(samples: QuerySet[Sample]) -> int:
    """Move images that passed screening into the pool."""
    locked = lock(samples.filter(state=Sample.State.SCREENING))
    move(locked, Sample.State.POOL)
    return len(locked)


def _locking(samples: QuerySet[Sample, Row]) -> QuerySet[Sample, Row]:
    return samples.select_for_update(of=["self"], no_key=True).order_by("id")


def _record(samples: Iterable[Sample], state: Sample.State, note: str, user: User | None) -> None:
    entry = {"state": state, "note": note, "user": user, "at": timezone.now()}
    Event.objects.bulk_create((Event(sample_id=one.pk, **entry) for one in samples), batch_size=BATCH_SIZE)
