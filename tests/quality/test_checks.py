"""Checks on known gold, and what follows from them."""

import pytest
from django.utils import timezone

from annotation.models import PersonDay, Sample
from annotation.workflow.queries import checks
from annotation.workflow.services import rounds
from tests.quality.test_gallery import act
from tests.quality.test_overview import causes
from tests.quality.test_people import people
from tests.support.cast import plates


def has_passed(cast, name, passed, out_of):
    who = {"project": cast.project, "user": cast.user(name), "day": timezone.localdate()}
    PersonDay.objects.create(checks=out_of, checks_passed=passed, **who)


@pytest.mark.parametrize(("wrong", "standing"), [(1, "qualified"), (2, "failing")])
def test_known_gold_qualifies_a_newcomer_and_stays_as_it_was(cast, read, wrong, standing):
    gold = [cast.gold() for _ in range(5)]
    cast.sample()
    cast.set_policy(check_share=1)
    for number in range(5):
        cast.label("annotator1", plates(7 if number < wrong else 6))
    found = people(read)
    assert found["annotator1"]["work"]["checks_passed"]["value"] == (5 - wrong) / 5
    assert (found["annotator1"]["standing"], found["annotator2"]["standing"]) == (standing, "unchecked")
    assert {image["id"]: image["shapes"] for image in read("samples", state="gold")["images"]} == {
        sample.pk: plates() for sample in gold
    }
    assert read("overview")["pace"]["gold_today"] == 0


@pytest.mark.parametrize(
    ("share", "draw", "checked"),
    [(0, 0, []), (0.1, 0.05, ["annotator1", "annotator2"]), (0.1, 0.4, ["annotator1"]), (0.1, 0.6, [])],
)
def test_half_of_a_newcomers_tasks_are_checks(cast, monkeypatch, share, draw, checked):
    gold, _ = cast.gold(), cast.sample()
    has_passed(cast, "annotator1", 4, out_of=4)
    has_passed(cast, "annotator2", 5, out_of=5)
    cast.set_policy(check_share=share)
    monkeypatch.setattr(checks.random, "random", lambda: draw)
    assert [n for n in ("annotator1", "annotator2") if cast.next(n)["image"]["id"] == gold.pk] == checked


@pytest.mark.parametrize(("passed", "route"), [(3, "uncertain"), (4, "confident")])
def test_someone_who_fails_their_checks_does_not_label_alone(cast, passed, route):
    sample = cast.sample(prelabel=plates(), confident=True)
    has_passed(cast, "annotator1", passed, out_of=5)
    cast.set_policy(check_share=0.1)
    cast.next("annotator1")
    assert sample.rounds.get().route == route


def test_the_overview_names_members_who_fail_their_checks(cast, read):
    for name, passed in (("annotator1", 3), ("annotator2", 5), ("annotator3", 0), ("reviewer1", 1)):
        has_passed(cast, name, passed, out_of=5)
    cast.join("annotator3", None)
    cast.set_policy(check_share=0.1)
    assert causes(read) == [("failing_checks", 2, "annotator1, reviewer1")]


def test_a_flag_on_a_check_reaches_the_admins_until_one_has_looked(cast, read):
    gold, _ = cast.gold(), cast.sample()
    cast.set_policy(check_share=1)
    for name in ("annotator1", "annotator2"):
        cast.act(name, cast.next(name), "flag", note="Two cells")
        assert causes(read) == [("flagged_gold", 1, "")]
        [suspect] = read("samples", suspect="flagged")["images"]
        assert (suspect["id"], suspect["suspicion"]["is_flagged"]) == (gold.pk, True)
        assert act(cast, "confirm", ids=[gold.pk]).json() == {"changed": 1}
        assert (causes(read), read("samples", suspect="any")["images"]) == ([], [])


def test_nobody_fails_against_gold_that_was_reopened_meanwhile(cast, read):
    gold, _ = cast.gold(), cast.sample()
    cast.set_policy(check_share=1)
    check = cast.next("annotator1")
    rounds.reopen(cast.project, Sample.objects.filter(pk=gold.pk), "A plate is missing", None)
    cast.act("annotator1", check, "answer", shapes=plates(7))
    assert people(read)["annotator1"]["work"]["checks_passed"]["cases"] == 0
