"""Figures that carry the number of cases behind them, and the advice that follows from them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import Literal, TypedDict

from labeling.quality.tallies import Tally

# Fewer cases than this are a small sample, on which no advice is given.
ENOUGH_CASES = 20
ENOUGH_CHECKS = 5
# Intervals are too narrow for a share that rests on fewer.
ENOUGH_FAULTS = 3
PASS_SHARE = 0.8
# Someone stands out when their share of faults is surely above the others', and this many times as high.
STANDS_OUT = 1.5
NOTICEABLE_BIAS_PX = 1.0
DIRECTIONS = ("outward", "rightward", "downward")

Standing = Literal["unchecked", "qualifying", "qualified", "failing", "drifting"]


class Figure(TypedDict):
    """A mean or a share. It has no value without cases."""

    value: float | None
    cases: int
    is_small: bool


def total(tallies: Iterable[Mapping[str, float]]) -> Tally:
    """A name that none of them has reads as 0."""
    summed: Tally = defaultdict(float)
    for tally in tallies:
        for name, value in tally.items():
            summed[name] += value
    return summed


def figure(value: float | None, cases: float) -> Figure:
    return {"value": value, "cases": math.ceil(cases), "is_small": cases < ENOUGH_CASES}


def ratio(amount: float, cases: float) -> Figure:
    return figure(amount / cases if cases else None, cases)


def share_interval(hits: float, cases: float) -> tuple[float, float]:
    """Wilson's 95% interval."""
    z = 1.96
    centre, spread = hits + z**2 / 2, z * math.sqrt(hits * (cases - hits) / cases + z**2 / 4)
    return (centre - spread) / (cases + z**2), (centre + spread) / (cases + z**2)


def stands_out(person: Tally, team: Tally, faults: str, cases: str) -> bool:
    """Whether the person's share of these faults is clearly above that of the rest of the team."""
    if min(person[cases], team[cases] - person[cases]) < ENOUGH_CASES or person[faults] < ENOUGH_FAULTS:
        return False
    own, rest = (person[faults], person[cases]), (team[faults] - person[faults], team[cases] - person[cases])
    own_share, rest_share = own[0] / own[1], rest[0] / rest[1]
    (own_lowest, _), (_, rest_highest) = share_interval(*own), share_interval(*rest)
    # Newcombe's interval for the difference of two shares.
    margin = math.hypot(own_share - own_lowest, rest_highest - rest_share)
    return own_share - rest_share > margin and own_share >= STANDS_OUT * rest_share


def is_biased(person: Tally, people: Sequence[Tally], direction: str) -> bool:
    """Whether marks lean one way by more than chance.

    One person's lean shows as the opposite lean in their colleagues, so it must also stand apart from
    the team's median.
    """
    cases = person["compared"]
    if cases < ENOUGH_CASES:
        return False
    lean = person[direction] / cases
    error = math.sqrt(max(person[f"{direction}_squares"] / cases - lean**2, 0) / cases)
    leans = [other[direction] / other["compared"] for other in people if other["compared"]]
    usual = median(leans) if len(leans) > 2 else 0
    return abs(lean) > 3 * error and min(abs(lean), abs(lean - usual)) >= NOTICEABLE_BIAS_PX


def left_by_audit(person: Tally, routes: Mapping[str, Tally]) -> Figure:
    """The share of wrong pre-labels that a person let stand, estimated from the blind audit.

    The audit says how many of those shown should have needed correcting, even where a whole panel was
    swayed and the gold hides it. `routes` has the tallies of the routes that show pre-labels.
    """
    shown = {route: person[f"{route}_shown"] for route in routes if person[f"{route}_shown"]}
    audits = min((routes[route]["audits"] for route in shown), default=0)
    if not audits:
        return ratio(0, 0)
    expected = sum(n * routes[route]["audits_wrong"] / routes[route]["audits"] for route, n in shown.items())
    left = max(1 - person["prelabels_corrected"] / expected, 0) if expected else None
    return figure(left, min(expected, audits))


def standing(ever: Tally, lately: Tally) -> Standing:
    """Where a person stands on known gold. Recent checks decide, once there are enough of them."""
    if ever["checks"] < ENOUGH_CHECKS:
        return "qualifying" if ever["checks"] else "unchecked"
    deciding = lately if lately["checks"] >= ENOUGH_CHECKS else ever
    if deciding["checks_passed"] >= PASS_SHARE * deciding["checks"]:
        return "qualified"
    earlier, passed = (ever[name] - deciding[name] for name in ("checks", "checks_passed"))
    return "drifting" if earlier >= ENOUGH_CHECKS and passed >= PASS_SHARE * earlier else "failing"
