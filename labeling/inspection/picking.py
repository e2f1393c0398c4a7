"""Which of a line's frames are worth labeling."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field

DOUBTED, RANDOM = "doubted", "random"
# This share of a day's cap is kept for random frames, which alone can show the line's true error rates.
RANDOM_SHARE_OF_CAP = 0.2
# Once half of the room for doubted frames is used, one sort of doubt may hold no more than this share of it.
SHARE_OF_ONE_SORT = 0.1


@dataclass
class DaysPicks:
    """The frames that have been picked today.

    Places open as the day passes, or a busy line would fill them all just after midnight. Half of those for
    doubted frames are open at once, so that a new fault comes back quickly.
    """

    cap: int
    share_of_day: float = 1.0
    random: int = 0
    doubted: Counter[Hashable] = field(default_factory=Counter)
    views: set[tuple[str, str]] = field(default_factory=set)

    def has_room(self, pick: str, sort: Hashable, serial: str, view: str) -> bool:
        """`sort` is equal for frames that went wrong in the same way."""
        for_random = int(self.cap * RANDOM_SHARE_OF_CAP)
        if pick == RANDOM:
            return self.random < for_random * self.share_of_day
        room, taken = self.cap - for_random, self.doubted.total()
        is_common = taken >= room / 2 and self.doubted[sort] >= room * SHARE_OF_ONE_SORT
        is_open = taken < room * (1 + self.share_of_day) / 2
        return is_open and not is_common and not (serial and (serial, view) in self.views)

    def add(self, pick: str, sort: Hashable, serial: str, view: str) -> None:
        if pick == RANDOM:
            self.random += 1
        else:
            self.doubted[sort] += 1
            self.views.add((serial, view))
