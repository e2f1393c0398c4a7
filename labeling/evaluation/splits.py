"""Dividing gold into train, validation and test, a few images at a time."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

TRAIN, VALIDATION, TEST = SPLITS = ("train", "validation", "test")

EVERY_IMAGE = "*"
# How much more the overall shares matter than the shares within any one trait.
OVERALL_WEIGHT = 3


@dataclass(frozen=True, slots=True)
class Member:
    id: int
    # Images with a tie in common, such as a serial number or a duplicate cluster, share a split.
    ties: Collection[Hashable] = ()
    # What the splits are balanced over: attributes, classes, a grade.
    traits: Collection[str] = ()
    split: str = ""
    # An image that is not gold is given no split, but can still tie others together.
    is_counted: bool = True


def shares(test: float, validation: float) -> dict[str, float]:
    """Each split's share of the whole, where `validation` is a share of what testing leaves."""
    return {TRAIN: (1 - test) * (1 - validation), VALIDATION: (1 - test) * validation, TEST: test}


def assign(members: Sequence[Member], wanted: dict[str, float], seed: int = 0) -> dict[int, str]:
    """The split of every member that lacks one, by id.

    A member that has a split keeps it, with one exception. When images in different splits turn out to be
    tied, the held-out ones are no longer unseen, so they join the rest in the least held-out of those splits.
    """
    held: dict[str, Counter[Hashable]] = {split: Counter() for split in SPLITS}
    totals: Counter[Hashable] = Counter()
    changes: dict[int, str] = {}
    groups = [group for group in _tied_groups(members) if any(member.is_counted for member in group)]
    # Arrival order follows the production line's rhythms, which a split must not.
    random.Random(seed).shuffle(groups)
    # Groups that have a split come first; large ones go next, so that small ones can even them out.
    groups.sort(key=lambda group: (not any(member.split for member in group), -len(group)))
    for group in groups:
        traits = Counter(trait for member in group if member.is_counted for trait in _strata(member))
        totals.update(traits)
        taken = {member.split for member in group}
        split = next((split for split in SPLITS if split in taken), None) or max(
            (split for split in SPLITS if wanted[split] > 0),
            key=lambda split: _shortfall(traits, held[split], totals, wanted[split]),
        )
        held[split].update(traits)
        changes |= {
            member.id: split
            for member in group
            if member.split != split and (member.split or member.is_counted)
        }
    return changes


def _strata(member: Member) -> tuple[Hashable, ...]:
    return (EVERY_IMAGE, frozenset(member.traits), *member.traits)


def _shortfall(
    traits: Counter[Hashable], held: Counter[Hashable], totals: Counter[Hashable], share: float
) -> float:
    """How far a split is below its share in these traits. The largest lowers the squared error most."""
    return sum(
        number * (share * totals[trait] - held[trait]) * (OVERALL_WEIGHT if trait == EVERY_IMAGE else 1)
        for trait, number in traits.items()
    )


def _tied_groups(members: Sequence[Member]) -> list[list[Member]]:
    from scipy.sparse import coo_array, csgraph

    members = sorted(members, key=lambda member: member.id)
    first: dict[Hashable, int] = {}
    pairs = [(at, first.setdefault(tie, at)) for at, member in enumerate(members) for tie in member.ties]
    edges = tuple(np.array(pairs, np.intp).reshape(-1, 2).T)
    graph = coo_array((np.ones(len(pairs)), edges), shape=(len(members), len(members)))
    groups = defaultdict(list)
    for member, component in zip(members, csgraph.connected_components(graph)[1].tolist(), strict=True):
        groups[component].append(member)
    return list(groups.values())
