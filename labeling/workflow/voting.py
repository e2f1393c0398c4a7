"""Counting one panel's votes."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import combinations

# The number of an answer, or None for "none of these".
Choice = int | None
Winners = tuple[int, ...]


class Undecided(Enum):
    OPEN = auto()
    REJECTED = auto()
    SPLIT = auto()


def majority(panel: int) -> int:
    return panel // 2 + 1


def tally(votes: Sequence[Choice], panel: int, agree: Callable[[Winners], bool]) -> Winners | Undecided:
    """The winning answers, as soon as a majority of the panel is reached.

    Answers that agree with each other win together: two right answers must not split the vote.
    """
    needed = majority(panel)
    if votes.count(None) >= needed:
        return Undecided.REJECTED
    chosen = sorted({vote for vote in votes if vote is not None})
    for size in range(1, len(chosen) + 1):
        backed = [
            group for group in combinations(chosen, size) if sum(vote in group for vote in votes) >= needed
        ]
        winners = [group for group in backed if size == 1 or agree(group)]
        if len(winners) == 1:
            return winners[0]
        if winners:
            break  # rival groups: picking one would depend on the order of the answers
    return Undecided.OPEN if len(votes) < panel else Undecided.SPLIT
