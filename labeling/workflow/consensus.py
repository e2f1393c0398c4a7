"""Where several answers to one image agree, and where they do not."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from labeling.geometry.matching import match
from labeling.kinds import kind_named
from labeling.kinds.base import Gauge, Kind
from labeling.shapes import Coordinates, Frozen, Shapes, centres, coincide, freeze, rows_of, thaw
from labeling.workflow.policy import Policy

# With this many shapes, a comparison is worth making before a lock is taken.
SLOW_TO_COMPARE = 500


@dataclass(frozen=True)
class Conflict:
    """One object on which the answers differ."""

    # missing: at least half marked it, but not all. extra: fewer did. far: all did, too far apart.
    type: str
    label: str
    at: list[float]
    # Each answer's mark, in the order in which the answers were given; None where it has none.
    marks: list[list[float] | None]


@dataclass(frozen=True)
class Comparison:
    kind: Kind
    # The marks of every object on which all agree, as objects × answers × coordinates.
    marks: dict[str, Coordinates]
    conflicts: list[Conflict]
    # Mean pixels between a mark and the average, over objects marked more than once.
    deviation: float | None

    @property
    def unanimous(self) -> bool:
        return not self.conflicts

    @cached_property
    def agreed(self) -> Shapes:
        """Each object's average, in gold's order, which most callers need not pay for."""
        return self.kind.ordered({key: marks.mean(1) for key, marks in self.marks.items()})

    def agreed_apart_from(self, prelabel: Shapes) -> Shapes:
        """As `agreed`, but where someone moved a mark, those that were left on the pre-label do not count.

        They are the model's opinion, given several times, and would carry its bias into the gold.
        """
        averages, is_changed = {}, False
        for key, marks in self.marks.items():
            rows = marks.reshape(-1, self.kind.row_width)
            left = coincide(rows, rows_of(prelabel, key, self.kind.row_width)).reshape(marks.shape[:2])
            ignored = left & ~left.all(1, keepdims=True)
            averages[key] = _mean_marks(np.where(ignored[..., None], np.nan, marks))
            is_changed |= bool(ignored.any())
        return self.kind.ordered(averages) if is_changed else self.agreed


def compare(kind: Kind, policy: Policy, answers: Sequence[Shapes]) -> Comparison:
    """The result depends neither on the order of the answers nor on the order of their shapes.

    The latest results are remembered and shared, so nobody may change one.
    """
    # A project's own attributes make a new kind object each time, and have no part in this.
    return _compare(kind_named(kind.name), policy, tuple(map(freeze, answers)))


@lru_cache(maxsize=16)
def _compare(kind: Kind, policy: Policy, frozen: tuple[Frozen, ...]) -> Comparison:
    answers = [thaw(answer, kind.row_width) for answer in frozen]
    order = sorted(range(len(answers)), key=frozen.__getitem__)
    gauge = kind.gauge([answers[i] for i in order], policy)
    as_given = np.argsort(order)

    agreed, conflicts, distances = {}, [], []
    for key in sorted({key for answer in answers for key in answer}):
        marks = align(gauge, [rows_of(answers[i], key, kind.row_width) for i in order])
        present = ~np.isnan(marks[..., 0])
        means = _mean_marks(marks)
        sound = np.asarray(present.all(1))
        sound[sound] = _within_tolerance(gauge, marks[sound])
        if sound.any():
            agreed[key] = marks[sound]
        conflicts += [_conflict(key, means[i], marks[i, as_given]) for i in np.flatnonzero(~sound)]
        offsets = np.linalg.norm(centres(marks) - centres(means)[:, None], axis=-1)
        distances += offsets[present & (present.sum(1, keepdims=True) > 1)].tolist()
    conflicts.sort(key=lambda conflict: conflict.at[::-1])
    return Comparison(kind, agreed, conflicts, float(np.mean(distances)) if distances else None)


def align(gauge: Gauge, answers: Sequence[Coordinates]) -> Coordinates:
    """Marks of one class, as objects × answers × coordinates, with NaN where an answer lacks the object."""
    marks = np.full((len(answers[0]), len(answers), answers[0].shape[1]), np.nan)
    marks[:, 0] = answers[0]
    for column, rows in enumerate(answers[1:], 1):
        known, theirs = match(gauge, _mean_marks(marks), rows)
        marks[known, column] = rows[theirs]
        new = np.full((len(rows) - len(theirs), *marks.shape[1:]), np.nan)
        new[:, column] = np.delete(rows, theirs, axis=0)
        marks = np.concatenate([marks, new])
    return marks


def majority_attributes(kind: Kind, answers: Sequence[Collection[str]]) -> list[str]:
    """Attributes chosen by most. In a group, such as the shot, only those who chose any are counted."""
    votes = Counter(key for answer in answers for key in answer)
    group_votes: Counter[str | None] = Counter()
    for attribute in kind.attributes:
        group_votes[attribute.group] += votes[attribute.key]
    chosen = [
        a.key
        for a in kind.attributes
        if 2 * votes[a.key] > (group_votes[a.group] if a.group else len(answers))
    ]
    return kind.without_denied(chosen)


def gold_attributes(kind: Kind, answers: Sequence[Collection[str]], winners: Sequence[int]) -> list[str]:
    """The winning answers' attributes. The other answers only break a tie between them."""
    winning = [answers[number] for number in winners]
    decided = majority_attributes(kind, winning)
    taken = {key for one in kind.attributes if one.key in decided for key in kind.excluded_by(one)}
    tied = {key for answer in winning for key in answer if 2 * sum(key in w for w in winning) == len(winning)}
    chosen = {*decided, *(tied - taken).intersection(majority_attributes(kind, answers))}
    return [attribute.key for attribute in kind.attributes if attribute.key in chosen]


def _mean_marks(marks: Coordinates) -> Coordinates:
    return np.nansum(marks, axis=1) / (~np.isnan(marks)).sum(1)


def _within_tolerance(gauge: Gauge, marks: Coordinates) -> NDArray[np.bool_]:
    """Judged by the worst pair: a mean would hide one wrong answer."""
    close = np.ones(len(marks), bool)
    if len(marks):
        for first, second in combinations(range(marks.shape[1]), 2):
            close &= gauge.cost(marks[:, first], marks[:, second]).diagonal() <= 1
    return close


def _conflict(label: str, mean: Coordinates, marks: Coordinates) -> Conflict:
    listed = [None if np.isnan(mark[0]) else mark.tolist() for mark in marks]
    absent = listed.count(None)
    name = "far" if not absent else "missing" if 2 * absent <= len(listed) else "extra"
    return Conflict(name, label, centres(mean).tolist(), listed)
