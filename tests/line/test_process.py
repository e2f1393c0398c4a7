import numpy as np
import pytest

from labeling.inspection.cells import cell_verdict
from labeling.inspection.picking import DOUBTED, RANDOM, DaysPicks
from labeling.inspection.process import DRIFT_WINDOW, Moments, capability, control_limits, has_drifted


def test_capability_matches_the_worked_example():
    """Limits of 8 and 20 with a mean of 16 and a deviation of 2 give Cp 12 / 12 and Cpk 4 / 6."""
    group = [Moments.of([14, 16, 18])]
    assert capability(group, group, 8, 20) == pytest.approx((1, 2 / 3))
    assert capability(group, group, 8, None) == (None, pytest.approx(4 / 3))
    assert capability([Moments.of([16])], [Moments.of([16])], 8, 20) == (None, None)


def test_control_limits_use_the_spread_within_subgroups():
    groups = [Moments.of([14, 16, 18]), Moments.of([24, 26, 28])]
    assert control_limits(groups) == [pytest.approx((21 - 6 / 3**0.5, 21 + 6 / 3**0.5))] * 2


@pytest.mark.parametrize(
    ("measure", "steady", "changed"),
    [
        ("recheck_rate", lambda rng, n: rng.random(n) < 0.1, lambda rng, n: rng.random(n) < 0.6),
        ("uncertainty", lambda rng, n: rng.beta(1, 4, n), lambda rng, n: rng.beta(3, 3, n)),
        ("overhang", lambda rng, n: rng.normal(40, 3, n), lambda rng, n: rng.normal(35, 3, n)),
    ],
)
def test_drift_is_found_in_a_changed_line_and_not_in_a_steady_one(measure, steady, changed):
    rng = np.random.default_rng(0)
    usual = Moments.of(steady(rng, 2000).astype(float))

    def alarms(draw):
        return sum(
            has_drifted(measure, usual, Moments.of(draw(rng, DRIFT_WINDOW).astype(float))) for _ in range(300)
        )

    assert alarms(steady) == 0
    assert alarms(changed) >= 0.98 * 300


@pytest.mark.parametrize(
    ("seen", "views", "expected"),
    [
        ([("a", "OK"), ("B", "OK")], ["A", "b"], ("OK", [])),
        ([("1", "OK")], ["1", "2"], ("RECHECK", ["2"])),
        ([("1", "NG")], ["1", "2"], ("NG", ["2"])),
        ([("1", "RECHECK"), ("1", "OK")], ["1"], ("OK", [])),
        ([("1", "NG"), ("1", "OK")], ["1"], ("NG", [])),
        ([("", "RECHECK"), ("", "OK")], [], ("RECHECK", [])),
    ],
)
def test_a_cells_verdict_joins_its_views(seen, views, expected):
    assert cell_verdict(seen, views) == expected


def test_one_sort_of_doubt_cannot_fill_the_day():
    day = DaysPicks(cap=50)

    def taken(why, sorts):
        count = 0
        for sort in sorts:
            if day.has_room(why, sort, "", ""):
                day.add(why, sort, "", "")
                count += 1
        return count

    assert (taken(DOUBTED, ["same"] * 99), taken(DOUBTED, range(99)), taken(RANDOM, range(99))) == (
        20,
        20,
        10,
    )


@pytest.mark.parametrize(("why", "by_shift"), [(RANDOM, [1, 4, 7, 10]), (DOUBTED, [21, 27, 34, 40])])
def test_a_busy_line_sends_frames_from_every_shift(why, by_shift):
    day, taken = DaysPicks(cap=50), []
    for hour in (0.1, 8, 16, 24):
        day.share_of_day = hour / 24
        for sort in range(99):
            if day.has_room(why, sort, "", ""):
                day.add(why, sort, "", "")
        taken.append(day.random + day.doubted.total())
    assert taken == by_shift
