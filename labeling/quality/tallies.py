"""What one closed round says about its route, and about each person who worked on it."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labeling.geometry.stack import nearest_stacks
from labeling.kinds.base import Kind
from labeling.kinds.endpoints import stacks_in
from labeling.shapes import Coordinates, Shapes, centres, count, rows_of
from labeling.workflow.consensus import align, compare
from labeling.workflow.decision import Route
from labeling.workflow.policy import Policy
from labeling.workflow.voting import Choice

# Counts and sums by name. They add up over rounds, and every figure is a ratio of two.
Tally = dict[str, float]


def _beyond_the_tips(marks: Coordinates, offsets: Coordinates, answer: Shapes) -> Coordinates:
    stacks = stacks_in(answer)
    return (offsets * np.array([stack.along for stack in stacks])[nearest_stacks(marks, stacks)]).sum(1)


def _beyond_the_edges(marks: Coordinates, offsets: Coordinates, answer: Shapes) -> Coordinates:
    return offsets @ np.array([-1, -1, 1, 1]) / 4


# By geometry: how far outwards each mark lies from the other people's.
REACH: dict[str, Callable[[Coordinates, Coordinates, Shapes], Coordinates]] = {
    "point": _beyond_the_tips,
    "box": _beyond_the_edges,
}


@dataclass(frozen=True)
class ClosedRound:
    kind: Kind
    policy: Policy
    route: Route
    answers: Sequence[Shapes]
    # Shown to the experts, unless the route is blind.
    prediction: Shapes | None = None
    votes: Sequence[Choice] = ()
    # A round ends with gold or is rejected, unless it is cancelled or only a check.
    gold: Shapes | None = None
    winners: Collection[int] = ()
    is_rejected: bool = False
    # The known gold of a check.
    reference: Shapes | None = None

    @property
    def is_decided(self) -> bool:
        return self.gold is not None or self.is_rejected

    def route_tally(self) -> Tally:
        if not self.is_decided:
            return {}
        tally: Tally = {"rounds": 1, "reworked": self.is_rejected}
        if len(self.answers) < 2:
            return tally | {"disputed": None in self.votes}
        comparison = compare(self.kind, self.policy, self.answers)
        if comparison.deviation is not None:
            tally |= {"compared": 1, "deviation": comparison.deviation}
        return tally | {"disputed": not comparison.unanimous}

    def prediction_was_wrong(self) -> bool | None:
        """Judged by the round's end. A rejected round tells only if people started from the prediction."""
        if self.prediction is None or not self.is_decided:
            return None
        if self.gold is None:
            return None if self.route == Route.BLIND else True
        return not self._agree(self.prediction, self.gold)

    def answer_tally(self, number: int) -> Tally:
        answer = self.answers[number]
        others = [other for index, other in enumerate(self.answers) if index != number]
        tally: Tally = {"answers": 1}
        if self.reference is not None:
            others = [self.reference]
            tally |= {"checks": 1, "checks_passed": self._agree(answer, self.reference)}
        if self.votes and self.is_decided:
            tally |= {"contests": 1, "contests_won": self._upheld[number]}
        if others:
            tally |= _count_tally(answer, others) | self._distance_tally(answer, others)
        return tally | self._prelabel_tally(number)

    def vote_tally(self, choice: Choice) -> Tally:
        if not self.is_decided:
            return {}
        return {"votes": 1, "votes_upheld": not any(self._upheld) if choice is None else self._upheld[choice]}

    @cached_property
    def _upheld(self) -> list[bool]:
        """An answer that agrees with the gold has not lost, though the voters chose its twin."""
        return [
            self.gold is not None and (number in self.winners or self._agree(answer, self.gold))
            for number, answer in enumerate(self.answers)
        ]

    @cached_property
    def _kept_prelabel(self) -> list[bool]:
        return [
            self.prediction is not None and self._agree(answer, self.prediction) for answer in self.answers
        ]

    def _agree(self, ours: Shapes, theirs: Shapes) -> bool:
        return compare(self.kind, self.policy, [ours, theirs]).unanimous

    def _distance_tally(self, answer: Shapes, others: Sequence[Shapes]) -> Tally:
        """Each mark against the mean of the others' marks on the same object."""
        gauge, width = self.kind.gauge(others, self.policy), self.kind.row_width
        by_class = [np.empty((0, len(others) + 1, width))]
        for key in answer:
            marks = align(gauge, [rows_of(shapes, key, width) for shapes in (*others, answer)])
            present = ~np.isnan(marks[..., 0])
            by_class.append(marks[present[:, -1] & present[:, :-1].any(1)])
        shared = np.concatenate(by_class)
        offsets = shared[:, -1] - np.nanmean(shared[:, :-1], axis=1)
        if not len(offsets):
            return {}
        rightward, downward = centres(offsets).mean(0)
        outward = REACH[self.kind.geometry](shared[:, -1], offsets, max(others, key=count)).mean()
        # A box is as far off as its two corners are.
        tally = {"compared": 1, "distance": float(np.linalg.norm(offsets.reshape(-1, 2), axis=1).mean())}
        for name, pixels in (("outward", outward), ("rightward", rightward), ("downward", downward)):
            tally |= {name: float(pixels), f"{name}_squares": float(pixels**2)}
        return tally

    def _prelabel_tally(self, number: int) -> Tally:
        if self.prediction is None or self.route == Route.BLIND:
            return {}
        is_kept = self._kept_prelabel[number]
        tally: Tally = {f"{self.route}_shown": 1, "prelabels_corrected": not is_kept}
        if self.reference is not None:
            is_wrong = not self._agree(self.reference, self.prediction)
        elif others := [kept for index, kept in enumerate(self._kept_prelabel) if index != number]:
            is_wrong = 2 * others.count(False) > len(others)
        else:
            is_wrong = bool(self.votes and self.prediction_was_wrong())
        return tally | {"prelabels_wrong": is_wrong, "prelabels_left": is_wrong and is_kept}


def is_mistake(tally: Tally) -> bool:
    """Whether an answer miscounted, lost a vote or failed a check."""
    return bool(tally.get("miscounts")) or 0 in (tally.get("contests_won"), tally.get("checks_passed"))


def _count_tally(answer: Shapes, others: Sequence[Shapes]) -> Tally:
    """Judged only where most of the others found the same numbers."""
    [(usual, backers)] = Counter(map(_counts, others)).most_common(1)
    return {"counts": 1, "miscounts": _counts(answer) != usual} if 2 * backers > len(others) else {}


def _counts(shapes: Shapes) -> frozenset[tuple[str, int]]:
    return frozenset((key, len(rows)) for key, rows in shapes.items())
