"""What the splits are, and what would change them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from django.db.models import Count, Q

from annotation.models import Project, Sample, SplitShares, TrainedModel
from labeling.evaluation import splits
from labeling.evaluation.splits import TEST, TRAIN, VALIDATION


@dataclass(frozen=True)
class Exposure:
    """How many of the held-out images a model has been trained on."""

    model: str
    validation: int
    test: int


def shares_of(project: Project) -> SplitShares:
    default = SplitShares(
        project=project, test=project.kind.test_share, validation=project.kind.validation_share
    )
    return SplitShares.objects.filter(project=project).first() or default


def gold_by_split(project: Project) -> dict[str, int]:
    counts = dict(project.samples.filter(state=Sample.State.GOLD).values_list("split").annotate(Count("id")))
    return {split or "unassigned": counts.get(split, 0) for split in (*splits.SPLITS, "")}


def members(
    project: Project, only: Collection[int] | None = None, serials: Mapping[int, str] | None = None
) -> Iterator[splits.Member]:
    """The gold, and every other image that could tie two gold ones together."""
    relevant = project.samples.filter(Q(state=Sample.State.GOLD) | ~Q(split="", serial="", duplicate_of=None))
    # Where the classes are the project's own, the splits are balanced over them.
    basis = "label__shapes" if project.kind.classes_editable else "label__attributes"
    rows = relevant.values_list("id", "state", "split", "serial", "duplicate_of", basis)
    for id, state, split, serial, twin, traits in rows.iterator():
        is_counted = state == Sample.State.GOLD and (only is None or id in only)
        ties = tuple(tie for tie in (id, twin, serial if serials is None else serials.get(id)) if tie)
        yield splits.Member(id, ties, tuple(traits or ()), split, is_counted)


def held_out_moves(project: Project, serials: Mapping[int, str] | None = None) -> int:
    """How many test and validation images would lose their split if images had these serial numbers."""
    own = list(members(project, serials=serials))
    return count_moves(own, splits.assign(own, splits.shares(0, 0)))


def count_moves(images: Collection[splits.Member], changes: Mapping[int, str]) -> int:
    """How many of the changes are to an image that has a split already."""
    return sum(bool(image.split) and image.id in changes for image in images)


def about_to_move(project: Project) -> int:
    """Held-out gold that has a view of the same cell, or a copy, in a split that is less held out."""
    tied = Q()
    for split, lower in ((VALIDATION, [TRAIN]), (TEST, [TRAIN, VALIDATION])):
        seen = project.samples.filter(split__in=lower)
        tied |= Q(split=split) & (
            Q(serial__in=seen.exclude(serial="").values("serial"))
            | Q(duplicate_of__in=seen.values("id"))
            | Q(pk__in=seen.exclude(duplicate_of=None).values("duplicate_of"))
        )
    # The full count, which follows chains of ties, takes seconds in a large project.
    return held_out_moves(project) if project.samples.filter(tied, state=Sample.State.GOLD).exists() else 0


def exposures(project: Project, by_sample: Mapping[int, str]) -> list[Exposure]:
    """For each model that has seen some of these splits' held-out images, itself or through a parent."""
    held_out = {id for id, split in by_sample.items() if split != TRAIN}
    seen: dict[int | None, set[int]] = {}
    found = []
    for model in project.trained_models.filter(origin=TrainedModel.Origin.TRAINED).order_by("number"):
        own = held_out.intersection(model.labels.values_list("sample", flat=True))
        seen[model.pk] = own | seen.get(model.parent_id, set())
        if seen[model.pk] and model.is_finished:
            counts = Counter(by_sample[id] for id in seen[model.pk])
            found.append(Exposure(model.name, counts[VALIDATION], counts[TEST]))
    return found
