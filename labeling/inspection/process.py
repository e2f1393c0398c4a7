"""Statistics of a production line: capability, control limits and drift."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

Measure = Literal["recheck_rate", "uncertainty", "overhang"]

# The newest inspections are compared with those before them, of which there must be as many.
DRIFT_WINDOW = 40
# The comparison is repeated all day, so chance must be ruled out firmly.
DRIFT_STANDARD_ERRORS = 4
# The smallest rise that is worth an alert. For overhang, it is one standard deviation either way.
LEAST_RISE = {"recheck_rate": 0.2, "uncertainty": 0.15}
LEAST_OVERHANG_SHIFT_PX = 1.0


@dataclass(slots=True)
class Moments:
    """What a mean and a deviation are made of. Unlike those, they add up."""

    count: float = 0
    total: float = 0
    squares: float = 0

    @classmethod
    def of(cls, values: Iterable[float | None]) -> "Moments":
        known = [value for value in values if value is not None]
        return cls(len(known), sum(known), sum(value**2 for value in known))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.count + other.count, self.total + other.total, self.squares + other.squares)

    def __sub__(self, other: "Moments") -> "Moments":
        return Moments(self.count - other.count, self.total - other.total, self.squares - other.squares)

    def scaled(self, factor: float) -> "Moments":
        return Moments(self.count, self.total * factor, self.squares * factor**2)

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def squared_deviations(self) -> float:
        return max(self.squares - self.total * self.mean, 0) if self.count else 0


def pooled_deviation(subgroups: Sequence[Moments]) -> float | None:
    """The standard deviation within subgroups, which leaves out any drift between them."""
    freedom = sum(group.count - 1 for group in subgroups if group.count)
    return math.sqrt(sum(group.squared_deviations for group in subgroups) / freedom) if freedom else None


def capability(
    shortest: Sequence[Moments], longest: Sequence[Moments], low: float, high: float | None
) -> tuple[float | None, float | None]:
    """Cp and Cpk from subgroups of each frame's shortest and longest overhang.

    The shortest answers to the lower limit and the longest to the upper. Cp needs both limits.
    """
    low_spread, high_spread = pooled_deviation(shortest), pooled_deviation(longest)
    if not low_spread:
        return None, None
    lower = (sum(shortest, Moments()).mean - low) / (3 * low_spread)
    if high is None or not high_spread:
        return None, lower
    upper = (high - sum(longest, Moments()).mean) / (3 * high_spread)
    return (high - low) / (3 * (low_spread + high_spread)), min(lower, upper)


def control_limits(subgroups: Sequence[Moments]) -> list[tuple[float, float] | None]:
    """For each subgroup's mean, three standard errors either side of the grand mean."""
    deviation = pooled_deviation(subgroups)
    if deviation is None:
        return [None] * len(subgroups)
    centre = sum(subgroups, Moments()).mean
    reaches = [3 * deviation / math.sqrt(group.count) for group in subgroups]
    return [(centre - reach, centre + reach) for reach in reaches]


def drift_margin(measure: Measure, usual: Moments) -> float:
    """How far the mean must move to matter."""
    return LEAST_RISE.get(measure) or max(pooled_deviation([usual]) or 0, LEAST_OVERHANG_SHIFT_PX)


def departure(measure: Measure, usual: float, recent: float) -> float:
    """Less doubt is no cause for alarm, but any change of overhang is."""
    return abs(recent - usual) if measure == "overhang" else recent - usual


def has_drifted(measure: Measure, usual: Moments, recent: Moments) -> bool:
    """Whether the change is both large enough to matter and too large for chance."""
    if usual.count < DRIFT_WINDOW or recent.count < DRIFT_WINDOW / 2:
        return False
    error = (pooled_deviation([usual, recent]) or 0) * math.sqrt(1 / usual.count + 1 / recent.count)
    change = departure(measure, usual.mean, recent.mean)
    return change >= max(drift_margin(measure, usual), DRIFT_STANDARD_ERRORS * error)
