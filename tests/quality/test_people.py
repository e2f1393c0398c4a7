from datetime import timedelta

from django.utils import timezone

from annotation.models import PersonDay
from labeling.quality import estimates
from tests.support.cast import ANNOTATORS, plates


def people(read, **query):
    return {person["username"]: person for person in read("people", **query)["people"]}


def answer(cast, *answers, **sample_options):
    cast.sample(**sample_options)
    for seconds, name, shapes in zip((30, 60, 90), ANNOTATORS, answers, strict=True):
        cast.label(name, shapes, active_seconds=seconds)


def test_each_person_is_measured_against_the_others(cast, read):
    answer(cast, plates(), plates(), plates(shift=4))
    answer(cast, plates(), plates(), plates(7, shift=2), prelabel=plates(7))
    cast.vote("reviewer1", plates(7, shift=2))
    cast.vote("reviewer2", plates())
    cast.act("reviewer3", cast.next("reviewer3", "vote"), "skip")
    cast.vote("admin", plates())

    found = people(read)
    careless, careful = found["annotator3"]["work"], found["annotator1"]["work"]
    assert careless["minutes"] == {"value": 1.5, "cases": 2, "is_small": True}
    assert [
        careless[name]["value"] for name in ("miscounted", "distance", "votes_won", "prelabels_left")
    ] == [0.5, 3, 0, 1]
    assert {name: lean["value"] for name, lean in careless["bias"].items()} == {
        "outward": 3, "rightward": 3, "downward": 0
    }  # fmt: skip
    assert [careful[name]["value"] for name in ("miscounted", "distance", "votes_won")] == [0, 1.5, 1]
    assert [
        found[name]["work"]["votes_upheld"]["value"] for name in ("reviewer1", "reviewer2", "reviewer3")
    ] == [0, 1, None]
    assert read("people")["team"]["minutes"]["value"] == 1
    assert not found["annotator3"]["concerns"]
    [today] = read(f"people/{cast.user('annotator3').pk}/trend")
    assert today["work"] == careless


def test_concerns_are_raised_once_there_are_enough_cases(cast, read, monkeypatch):
    monkeypatch.setattr(estimates, "ENOUGH_CASES", 2)
    for _ in range(2):
        answer(cast, plates(), plates(), plates(shift=4))
    for _ in range(4):
        answer(cast, plates(), plates(), plates(7, shift=4))
        cast.vote("reviewer1", plates())
        cast.vote("reviewer2", plates())
    found = people(read)
    assert found["annotator3"]["concerns"] == ["miscounts", "outward", "rightward"]
    assert found["annotator1"]["concerns"] == []


def test_the_audit_catches_a_panel_that_is_swayed_together(cast, read):
    answer(cast, *[plates(7)] * 3, prelabel=plates(7))
    answer(cast, plates(), plates(), plates(), prelabel=plates(7))
    cast.set_policy(audit_share=1)
    answer(cast, plates(), plates(), plates(), prelabel=plates(7))
    person = people(read)["annotator1"]
    assert person["work"]["prelabels_left"]["value"] == 0
    assert person["left_by_audit"] == {"value": 0.5, "cases": 1, "is_small": True}


def test_an_open_round_is_in_nobodys_figures(cast, read):
    cast.dispute()
    assert read("people")["team"]["minutes"]["cases"] == 0


def test_work_outlasts_membership(cast, read):
    answer(cast, plates(), plates(), plates())
    cast.join("annotator1", None)
    left = people(read, days=1)["annotator1"]
    assert (left["role"], left["work"]["minutes"]["value"]) == (None, 0.5)


def test_recent_checks_show_drift_whatever_the_period(cast, read):
    for days_ago, passed in ((14, 20), (13, 10)):
        day = timezone.localdate() - timedelta(days_ago)
        PersonDay.objects.create(
            project=cast.project, user=cast.user("annotator1"), day=day, checks=20, checks_passed=passed
        )
    ever, this_week = (people(read, **period)["annotator1"] for period in ({}, {"days": 7}))
    assert ever["standing"] == this_week["standing"] == "drifting"
    assert (ever["work"]["checks_passed"]["value"], this_week["work"]["checks_passed"]["value"]) == (
        0.75,
        None,
    )
