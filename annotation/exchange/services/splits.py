"""Giving gold its splits."""

from collections.abc import Collection, Iterator, Mapping

from django.db import transaction
from django.db.models import Count, Q

from annotation.bulk import batched
from annotation.models import Project, Sample, SplitShares
from annotation.projects.services import projects
from annotation.workflow.services import samples
from labeling.errors import InputError
from labeling.evaluation import splits

MAX_SHARE = 0.9


def shares_of(project: Project) -> SplitShares:
    default = SplitShares(
        project=project, test=project.kind.test_share, validation=project.kind.validation_share
    )
    return SplitShares.objects.filter(project=project).first() or default


def set_shares(project: Project, test: float, validation: float) -> None:
    """Images keep their splits; new gold goes where it brings the whole closest to the new shares."""
    if not (0 <= test <= MAX_SHARE and 0 < validation <= MAX_SHARE):
        raise InputError(f"A share is at most {MAX_SHARE}, and rounds need some validation images.")
    SplitShares.objects.update_or_create(project=project, defaults={"test": test, "validation": validation})


def assign_splits(
    project: Project, *, only: Collection[int] | None = None, test: float | None = None
) -> None:
    """Give a split to all gold that lacks one, or to `only` these samples with another `test` share."""
    own = shares_of(project)
    wanted = splits.shares(own.test if test is None else test, own.validation)
    while True:
        # Worked out without a lock, since on a large project it takes seconds.
        before = _sizes(project)
        if not (changes := splits.assign(list(_members(project, only)), wanted)):
            return
        with transaction.atomic():
            projects.lock(project)
            # Otherwise another caller came between, and two images of one cell could end in different splits.
            if _sizes(project) == before:
                store_splits(changes)
                return


def held_out_moves(project: Project, serials: Mapping[int, str]) -> int:
    """How many test and validation images would lose their split if images had these serial numbers."""
    members = list(_members(project, None, serials))
    changes = splits.assign(members, splits.shares(0, 0))
    return sum(bool(member.split) and member.id in changes for member in members)


def store_splits(by_sample: Mapping[int, str]) -> None:
    """The caller holds the project's lock."""
    for batch in batched(sorted(by_sample)):
        samples.lock(Sample.objects.filter(pk__in=batch).values_list("id"))
        for split in splits.SPLITS:
            Sample.objects.filter(pk__in=[id for id in batch if by_sample[id] == split]).update(split=split)


def _sizes(project: Project) -> dict[str, int]:
    return dict(project.samples.exclude(split="").values_list("split").annotate(images=Count("*")))


def _members(
    project: Project, only: Collection[int] | None, serials: Mapping[int, str] | None = None
) -> Iterator[splits.Member]:
    """The gold, and every other image that could tie two gold ones together."""
    relevant = project.samples.filter(Q(state=Sample.State.GOLD) | ~Q(split="", serial="", duplicate_of=None))
    # A kind without attributes is balanced over its classes.
    basis = "label__attributes" if project.kind.attributes else "label__shapes"
    rows = relevant.values_list("id", "state", "split", "serial", "duplicate_of", basis)
    for id, state, split, serial, twin, traits in rows.iterator():
        is_counted = state == Sample.State.GOLD and (only is None or id in only)
        ties = tuple(tie for tie in (id, twin, serial if serials is None else serials.get(id)) if tie)
        yield splits.Member(id, ties, tuple(traits or ()), split, is_counted)
