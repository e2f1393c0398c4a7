"""Back to one's latest answer, and one's past work beside the gold."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models import PersonDay, Round, RouteDay, Seat
from annotation.quality.services.statistics import request_scoring
from annotation.workflow.services import leases
from tests.support.cast import ANNOTATORS, REVIEWERS, Cast, plates, run_jobs


def state_of(sample):
    sample.refresh_from_db()
    return sample.state


def panel(cast, *answers):
    sample = cast.sample()
    return sample, [cast.label(name, shapes) for name, shapes in zip(ANNOTATORS, answers, strict=True)]


def refusal(cast, name, task):
    response = cast.act(name, task, "reopen")
    assert (response.status_code, response.json()["code"]) == (409, "cannot_reopen")
    return response.json()["detail"]


def my_work(cast, name):
    return cast.client(name).get(f"{cast.url}/my-work/").json()["seats"]


def score():
    request_scoring()
    run_jobs()


@pytest.mark.parametrize(
    ("kind", "slip", "meant"),
    [("endpoints", plates(3), plates()), ("defects", {}, {"dirt": [[10, 10, 60, 40]]})],
)
def test_a_slip_that_became_gold_is_changed_and_counted_once(db, kind, slip, meant):
    cast = Cast(kind=kind, policy="one_person")
    sample = cast.sample()
    task = cast.label("annotator1", slip, active_seconds=5)
    score()
    for _ in "12":
        again = cast.act("annotator1", task, "reopen").json()
        assert (again["status"], again["draft"]["shapes"], state_of(sample)) == ("held", slip, "labeling")
    cast.act("annotator1", task, "answer", shapes=meant, active_seconds=9)
    score()
    assert [label.shapes for label in sample.labels.order_by("id")] == [slip, meant]
    assert (state_of(sample), sample.label.shapes) == ("gold", meant)
    assert list(PersonDay.objects.values_list("answers", "answer_seconds")) == [(1, 9)]
    assert list(RouteDay.objects.values_list("rounds", "gold")) == [(1, 1)]


def test_mending_a_slip_spares_the_vote(cast):
    sample, tasks = panel(cast, plates(), plates(), plates(3))
    vote = cast.next("reviewer1", "vote")
    cast.act("annotator3", tasks[2], "reopen")
    assert cast.act("reviewer1", vote, "vote", candidate=0).json()["code"] == "not_needed"
    assert cast.next("reviewer1") is None
    cast.act("annotator3", tasks[2], "answer", shapes=plates())
    assert (state_of(sample), sample.label.source) == ("gold", "agreement")


@pytest.mark.parametrize("way", ["release", "skip", "walk away", "be removed"])
def test_the_answer_stands_if_no_other_is_sent(cast, way):
    sample, tasks = panel(cast, plates(), plates(), plates())
    cast.act("annotator1", tasks[0], "reopen")
    if way == "walk away":
        Seat.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
        leases.expire_leases()
    elif way == "be removed":
        cast.join("annotator1", None)
    else:
        cast.act("annotator1", tasks[0], way)
    assert (state_of(sample), len(sample.label.seat_ids)) == ("gold", 3)


def test_a_vote_that_rejected_the_answers_is_changed(cast):
    sample = cast.dispute()
    cast.vote("reviewer1", None)
    task = cast.vote("reviewer2", None)
    in_the_new_round = cast.next("annotator1")
    shown = [c["shapes"] for c in cast.act("reviewer2", task, "reopen").json()["review"]["candidates"]]
    assert cast.act("annotator1", in_the_new_round, "answer", shapes=plates()).json()["code"] == "not_needed"
    cast.act("reviewer2", task, "vote", candidate=shown.index(plates(7)))
    cast.vote("reviewer3", plates(7))
    assert (state_of(sample), sample.label.shapes) == ("gold", plates(7))


def test_an_adjudication_is_changed(cast):
    cast.set_policy(voters=0)
    sample = cast.dispute()
    task = cast.label("admin", plates(3), task="adjudicate")
    assert len(cast.act("admin", task, "reopen").json()["review"]["candidates"]) == 3
    assert state_of(sample) == "adjudication"
    cast.act("admin", task, "answer", shapes=plates())
    assert (state_of(sample), sample.label.shapes) == ("gold", plates())


def test_a_check_can_be_reopened_like_any_answer(cast):
    gold, _ = cast.gold(), cast.sample()
    cast.set_policy(check_share=1)
    task = cast.label("annotator1", plates(3))
    assert my_work(cast, "annotator1")[0]["gold"] is None
    assert cast.act("annotator1", task, "reopen").status_code == 200
    assert state_of(gold) == "gold"
    cast.act("annotator1", task, "answer", shapes=plates())
    score()
    assert list(PersonDay.objects.values_list("checks", "checks_passed")) == [(1, 1)]


def test_an_answer_is_final_once_work_rests_on_it_and_can_still_be_flagged(cast):
    sample, tasks = panel(cast, plates(), plates(), plates(3))
    cast.vote("reviewer1", plates())
    assert "rests on" in refusal(cast, "annotator3", tasks[2])
    seen = cast.client("annotator3").get(f"/api/seats/{tasks[2]['id']}/").json()
    assert (seen["answer"]["shapes"], seen["can_reopen"], seen["gold"]) == (plates(3), False, None)
    for _ in "12":
        assert cast.act("annotator3", tasks[2], "flag", note="Sent by mistake").status_code == 204
    assert state_of(sample) == "adjudication"
    assert [flag["note"] for flag in cast.next("admin", "adjudicate")["review"]["flags"]] == [
        "Sent by mistake"
    ]


def test_a_released_answer_is_final_and_its_flag_makes_the_gold_suspect(cast):
    sample, tasks = panel(cast, plates(), plates(), plates())
    assert cast.client("admin").post(f"{cast.url}/releases/", {"name": "v1"}).status_code < 300
    run_jobs()
    assert "release" in refusal(cast, "annotator1", tasks[0])
    cast.act("annotator1", tasks[0], "flag", note="I missed a plate")
    [suspect] = cast.client("admin").get(f"{cast.url}/samples/?suspect=flagged").json()["images"]
    assert (suspect["id"], suspect["state"]) == (sample.pk, "gold")


def test_only_the_latest_answer_is_reopened_even_while_that_is_being_changed(cast):
    cast.sample(), cast.sample()
    first, second = (cast.label("annotator1", plates()) for _ in "12")
    cast.act("annotator1", second, "reopen")
    assert "latest" in refusal(cast, "annotator1", first)


def test_a_round_that_was_counted_without_a_record_is_final(cast):
    _, tasks = panel(cast, plates(), plates(), plates())
    Round.objects.update(is_scored=True)
    refusal(cast, "annotator1", tasks[0])


def test_past_work_shows_the_gold_only_when_it_can_no_longer_be_copied(cast):
    panel(cast, plates(), plates(), plates(7))
    for name in REVIEWERS[:2]:
        cast.vote(name, plates())
    _, tasks = panel(cast, plates(), plates(), plates(shift=3))
    latest, disputed = my_work(cast, "annotator3")
    assert (disputed["gold"]["shapes"], len(disputed["differences"])) == (plates(), 2)
    assert (latest["has_gold"], latest["gold"], latest["can_reopen"]) == (True, None, True)
    cast.act("annotator3", tasks[2], "final")
    assert my_work(cast, "annotator3")[0]["gold"]["shapes"] == plates(shift=1)
    assert "seen" in refusal(cast, "annotator3", tasks[2])
    assert [seat["answer"]["shapes"] for seat in my_work(cast, "reviewer1")] == [plates()]
