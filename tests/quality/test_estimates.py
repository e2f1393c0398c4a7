import pytest

from labeling.quality.composition import bin_width
from labeling.quality.estimates import (
    is_biased,
    left_by_audit,
    ratio,
    share_interval,
    standing,
    stands_out,
    total,
)


def tally(**sums):
    return total([sums])


def test_a_figure_knows_how_little_it_rests_on():
    assert ratio(0, 0) == {"value": None, "cases": 0, "is_small": True}
    assert ratio(19, 19) == {"value": 1, "cases": 19, "is_small": True}
    assert ratio(5, 20) == {"value": 0.25, "cases": 20, "is_small": False}


def test_wilsons_interval():
    assert share_interval(5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)


@pytest.mark.parametrize(
    ("faults", "cases", "expected"), [(10, 40, True), (3, 40, False), (10, 10, False), (600, 10_000, False)]
)
def test_standing_out_takes_evidence_and_a_real_difference(faults, cases, expected):
    person = tally(miscounts=faults, counts=cases)
    team = total([person, tally(miscounts=50, counts=1000)])
    assert stands_out(person, team, "miscounts", "counts") is expected


def leaning(pixels, spread=0.5, cases=30):
    return tally(compared=cases, outward=pixels * cases, outward_squares=(pixels**2 + spread**2) * cases)


def test_colleagues_are_not_blamed_for_one_persons_bias():
    people = [leaning(4), leaning(-2), leaning(-2)]
    assert [is_biased(person, people, "outward") for person in people] == [True, False, False]


@pytest.mark.parametrize("person", [leaning(4, cases=5), leaning(2, spread=10), leaning(0.4, spread=0.1)])
def test_bias_must_be_well_founded_steady_and_noticeable(person):
    assert not is_biased(person, [person, leaning(0), leaning(0)], "outward")


def test_the_audit_says_how_many_corrections_were_due():
    routes = {"uncertain": tally(audits=40, audits_wrong=20), "confident": tally(audits=20, audits_wrong=2)}
    person = tally(uncertain_shown=60, confident_shown=100, prelabels_corrected=30)
    assert left_by_audit(person, routes) == {"value": 0.25, "cases": 20, "is_small": False}
    assert left_by_audit(person | {"prelabels_corrected": 55}, routes)["value"] == 0
    assert left_by_audit(person, routes | {"confident": tally(audits=10, audits_wrong=1)})["is_small"]
    assert left_by_audit(person, routes | {"confident": tally()})["value"] is None


@pytest.mark.parametrize(
    ("ever", "lately", "expected"),
    [
        ((0, 0), (0, 0), "unchecked"),
        ((4, 4), (4, 4), "qualifying"),
        ((4, 5), (4, 5), "qualified"),
        ((3, 5), (3, 5), "failing"),
        ((98, 105), (1, 5), "drifting"),
        ((98, 102), (0, 2), "qualified"),
        ((7, 20), (5, 5), "qualified"),
    ],
)
def test_standing_on_known_gold(ever, lately, expected):
    assert standing(*(tally(checks_passed=passed, checks=of) for passed, of in (ever, lately))) == expected


def test_bins_are_round_numbers():
    assert [bin_width(span) for span in (0, 39, 40, 199, 3800)] == [1, 1, 2, 5, 100]


@pytest.mark.parametrize(("faults", "others"), [(1, 58), (1, 5000), (3, 20)])
def test_the_uncertainty_of_both_shares_counts(faults, others):
    person = tally(miscounts=faults, counts=29)
    assert not stands_out(person, total([person, tally(counts=others)]), "miscounts", "counts")
