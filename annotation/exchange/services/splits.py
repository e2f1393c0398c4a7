"""Giving gold its splits."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import Count

from annotation.audit import services as audit
from annotation.bulk import batched
from annotation.errors import Conflict
from annotation.exchange.queries.splits import (
    Exposure,
    count_moves,
    exposures,
    gold_by_split,
    members,
    shares_of,
)
from annotation.learning.queries.learning import MODEL_JOBS
from annotation.models import Action, Job, Project, Sample, SplitShares, User
from annotation.projects.services import projects
from annotation.projects.services.notices import notify
from annotation.workflow.services import samples
from labeling.errors import InputError
from labeling.evaluation import splits
from labeling.messages import Message

MAX_SHARE = 0.9


@dataclass(frozen=True)
class Redraw:
    """What drawing all splits afresh does. The same seed and the same gold give the same draw."""

    seed: int
    gold: dict[str, int]
    moved: int
    exposures: list[Exposure]


@transaction.atomic
def set_shares(project: Project, test: float, validation: float, user: User | None = None) -> None:
    """Images keep their splits; new gold goes where it brings the whole closest to the new shares."""
    if not (0 <= test <= MAX_SHARE and 0 < validation <= MAX_SHARE):
        raise InputError(
            "bad_share",
            "A share is at most {most}, and training needs some validation images.",
            most=MAX_SHARE,
        )
    old, new = shares_of(project), {"test": test, "validation": validation}
    SplitShares.objects.update_or_create(project=project, defaults=new)
    audit.record(
        Action.SPLITS_CHANGED, user, project, before={name: getattr(old, name) for name in new}, after=new
    )


def assign_splits(
    project: Project, *, only: Collection[int] | None = None, test: float | None = None
) -> None:
    """Give a split to all gold that lacks one, or to `only` these samples with another `test` share."""
    own = shares_of(project)
    wanted = splits.shares(own.test if test is None else test, own.validation)
    while True:
        # Worked out without a lock, since on a large project it takes seconds.
        before = _sizes(project)
        images = list(members(project, only))
        if not (changes := splits.assign(images, wanted)):
            return
        moved = count_moves(images, changes)
        with transaction.atomic():
            projects.lock(project)
            # Otherwise another caller came between, and two images of one cell could end in different splits.
            if _sizes(project) == before:
                store_splits(changes)
                if moved:
                    _tell_of_moves(project, moved)
                return


def _tell_of_moves(project: Project, count: int) -> None:
    news = Message(
        "left_held_out",
        (
            "{count:,} held-out image has joined the split of another view of its cell, or of a copy.",
            "{count:,} held-out images have joined the split of another view of their cell, or of a copy.",
        ),
        count=count,
    )
    notify(project, news, link="/export")
    audit.record(Action.SPLITS_CHANGED, None, project, after={"moved": count})


def redraw(project: Project, seed: int, dry_run: bool = False, user: User | None = None) -> Redraw:
    """Forget every image's split and draw them all again. Releases keep the splits that they froze."""
    before, shares, own = _sizes(project), shares_of(project), list(members(project))
    blank = [replace(member, split="") for member in own]
    drawn = splits.assign(blank, splits.shares(shares.test, shares.validation), seed)
    counts = Counter(drawn.values())
    outcome = Redraw(
        seed,
        gold={split: counts[split] for split in splits.SPLITS},
        moved=sum(member.is_counted and member.split not in ("", drawn[member.id]) for member in own),
        exposures=exposures(project, drawn),
    )
    if dry_run:
        return outcome
    changes = {member.id: new for member in own if (new := drawn.get(member.id, "")) != member.split}
    with transaction.atomic():
        projects.lock(project)
        if project.jobs.filter(kind__in=(*MODEL_JOBS, "release"), status__in=Job.ACTIVE).exists():
            raise Conflict(
                "splits_in_use", "A training run or a release is using the splits. Wait until it ends."
            )
        if _sizes(project) != before:
            raise Conflict("splits_changed", "The splits have changed meanwhile. Try again.")
        earlier = gold_by_split(project)
        store_splits(changes)
        after = gold_by_split(project) | {"moved": outcome.moved}
        audit.record(Action.SPLITS_CHANGED, user, project, before=earlier, after=after)
    return outcome


def store_splits(by_sample: Mapping[int, str]) -> None:
    """The caller holds the project's lock."""
    for part in batched(sorted(by_sample)):
        samples.lock(Sample.objects.filter(pk__in=part).values_list("id"))
        for split in {by_sample[id] for id in part}:
            Sample.objects.filter(pk__in=[id for id in part if by_sample[id] == split]).update(split=split)


def _sizes(project: Project) -> dict[str, int]:
    return dict(project.samples.exclude(split="").values_list("split").annotate(images=Count("*")))
