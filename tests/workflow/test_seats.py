"""Blindness, leases, drafts and retries."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models import Role, Sample, Seat
from annotation.workflow.services import leases, rounds, samples
from tests.support.cast import ANNOTATORS, REVIEWERS, Cast, plates


def save_draft(cast, name, task, shapes, version=0):
    return cast.client(name).put(
        f"/api/seats/{task['id']}/draft/", {"shapes": shapes, "draft_version": version}
    )


def let_leases_run_out():
    Seat.objects.filter(status="held").update(lease_until=timezone.now() - timedelta(seconds=1))
    leases.expire_leases()


def test_the_second_expert_gets_the_image_and_cannot_read_the_first_answer(cast):
    sample = cast.sample()
    first = cast.label("annotator1", plates())
    second = cast.next("annotator2")
    assert second["image"]["id"] == sample.pk
    assert (second["prelabel"], second["draft"], second["review"]) == (None, None, None)
    for name in ("annotator2", "admin"):
        assert cast.client(name).get(f"/api/seats/{first['id']}/").status_code == 404
        assert cast.act(name, first, "answer", shapes={}).status_code == 404


def test_there_is_no_fourth_seat_and_no_second_turn(cast):
    cast.sample()
    cast.label("annotator1", plates())
    assert cast.next("annotator1") is None
    assert [bool(cast.next(name)) for name in ("annotator2", "annotator3", "reviewer1")] == [
        True,
        True,
        False,
    ]


def test_nobody_votes_on_their_own_round_and_annotators_do_not_vote(cast):
    cast.sample()
    for name, anodes in (("annotator1", 6), ("annotator2", 7), ("reviewer1", 8)):
        cast.label(name, plates(anodes))
    assert cast.next("reviewer1", "vote") is None
    assert cast.client("annotator3").post(f"{cast.url}/next/", {"task": "vote"}).status_code == 403


def test_candidates_are_anonymous_and_shuffled(cast):
    orders = set()
    for _ in range(4):
        cast.dispute()
        tasks = [cast.next(name, "vote") for name in REVIEWERS]
        for task in tasks:
            assert "annotator" not in str(task)
            orders.add(tuple(len(c["shapes"]["anode"]) for c in task["review"]["candidates"]))
        for name, task in zip(REVIEWERS, tasks, strict=True):
            cast.act(name, task, "skip")
    assert len(orders) > 1


def test_an_identical_retry_succeeds_and_a_different_one_conflicts(cast):
    cast.sample()
    task = cast.label("annotator1", plates(shift=0.12345))
    assert cast.act("annotator1", task, "answer", shapes=plates(shift=0.12345)).status_code == 204
    changed = cast.act("annotator1", task, "answer", shapes=plates(7))
    assert (changed.status_code, changed.json()["code"]) == (409, "already_answered")
    assert Seat.objects.get(status="answered").shapes == plates(shift=0.123)


def test_a_vote_can_be_retried_after_it_closed_the_round(cast):
    cast.dispute()
    cast.vote("reviewer1", None)
    task = cast.vote("reviewer2", None)
    assert cast.act("reviewer2", task, "vote", candidate=None).status_code == 204
    assert cast.act("reviewer2", task, "vote", candidate=0).status_code == 409


def test_a_held_seat_comes_back_with_its_draft_and_another_can_be_fetched_ahead(cast):
    cast.sample(), cast.sample()
    task = cast.next("annotator1")
    assert save_draft(cast, "annotator1", task, plates(3)).json()["draft_version"] == 1
    again = cast.next("annotator1")
    assert (again["id"], again["draft"]["shapes"]) == (task["id"], plates(3))
    assert cast.next("annotator1", holding=[task["id"]])["image"] != task["image"]


def test_a_stale_tab_cannot_overwrite_a_draft(cast):
    cast.sample()
    task = cast.next("annotator1")
    save_draft(cast, "annotator1", task, plates(3))
    assert save_draft(cast, "annotator1", task, plates(3)).status_code == 200
    stale = save_draft(cast, "annotator1", task, plates(4)).json()
    assert (stale["code"], stale["draft"]["shapes"], stale["draft_version"]) == (
        "draft_conflict",
        plates(3),
        1,
    )


def test_an_expired_lease_keeps_the_draft_and_the_seat_while_one_is_free(cast):
    cast.sample()
    task = cast.next("annotator1")
    save_draft(cast, "annotator1", task, plates(3))
    let_leases_run_out()
    assert cast.next("annotator1")["draft"]["shapes"] == plates(3)
    let_leases_run_out()
    assert cast.act("annotator1", task, "answer", shapes=plates()).status_code == 204
    assert sorted(Seat.objects.values_list("status", flat=True)) == ["answered", "open", "open"]


def test_an_expired_lease_that_another_took_is_refused(cast):
    cast.sample()
    task = cast.next("annotator1")
    let_leases_run_out()
    assert all(cast.next(name) for name in REVIEWERS)
    assert cast.act("annotator1", task, "answer", shapes=plates()).json()["code"] == "seat_lost"


@pytest.mark.parametrize("fate", ["taken over", "finished by others", "set aside"])
def test_someone_whose_draft_can_no_longer_be_finished_is_told_once(cast, fate):
    def lost(name, **body):
        return cast.client(name).post(f"{cast.url}/next/", body).json()["lost"]

    sample = cast.sample()
    task, _ = cast.next("annotator1"), cast.next("annotator2")
    save_draft(cast, "annotator1", task, plates(3))
    if fate == "set aside":
        samples.set_aside(Sample.objects.all(), "manual", "Wrong product")
    else:
        let_leases_run_out()
        for name in REVIEWERS:
            cast.next(name) if fate == "taken over" else cast.label(name, plates())

    assert lost("annotator1", holding=[0]) == lost("annotator2") == []
    [told] = lost("annotator1")
    assert (told["id"], told["name"], told["draft"]["shapes"]) == (task["id"], sample.name, plates(3))
    assert lost("annotator1") == []


def test_an_adjudicators_draft_keeps_the_marks_that_they_left_out(cast):
    cast.set_policy(voters=0)
    sample = cast.dispute()
    task, work = cast.next("admin", "adjudicate"), {"shapes": plates(), "left_out": ["anode 140,150"]}
    cast.client("admin").put(f"/api/seats/{task['id']}/draft/", work | {"draft_version": 0})
    assert cast.next("admin", "adjudicate")["draft"]["left_out"] == ["anode 140,150"]
    assert cast.act("admin", task, "answer", **work).status_code == 204
    assert sample.labels.get().shapes == plates()


def test_release_frees_only_an_untouched_seat(cast):
    cast.sample()
    tasks = {name: cast.next(name) for name in ANNOTATORS}
    save_draft(cast, "annotator1", tasks["annotator1"], plates(3))
    cast.act("annotator1", tasks["annotator1"], "release")
    assert cast.next("reviewer1") is None
    cast.act("annotator2", tasks["annotator2"], "release")
    assert cast.next("reviewer1")


def test_an_image_that_too_many_skip_goes_to_an_admin(cast):
    cast.sample()
    for name in (*ANNOTATORS, *REVIEWERS[:2]):
        cast.act(name, cast.next(name), "skip")
        assert cast.next(name) is None
    assert cast.next("admin", "adjudicate")["review"]["impasse"] == "too_few_people"


def test_the_pool_opens_by_priority_and_then_rank_after_started_rounds(cast):
    started = cast.sample()
    cast.next("annotator1")
    late, early, urgent = cast.sample(rank=2), cast.sample(rank=1), cast.sample(rank=3, priority=1)
    order = [cast.label("annotator2", plates())["image"]["id"] for _ in range(4)]
    assert order == [started.pk, urgent.pk, early.pk, late.pk]


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        ({"shapes": {"anode": [[500, 10]]}}, "outside the 200 × 300 image"),
        ({"shapes": {"tab": [[5, 10]]}}, "Unknown class 'tab'"),
        ({"shapes": {"anode": [[5, 10, 3]]}}, "2 finite numbers"),
        ({"shapes": {"anode": [[5, "x"]]}}, "2 finite numbers"),
        ({"shapes": {"anode": [[5, 1], [2]]}}, "2 finite numbers"),
        ({"shapes": {"anode": [[5, 10]] * 2001}}, "at most 2000"),
        ({"shapes": [1]}, "map each class"),
        ({"shapes": {}, "attributes": ["clear", "blur"]}, "one clarity"),
        ({}, "shapes: This field is required"),
    ],
)
def test_a_bad_answer_names_the_cause_and_keeps_the_seat(cast, work, cause):
    cast.sample()
    task = cast.next("annotator1")
    assert cause in cast.act("annotator1", task, "answer", **work).json()["detail"]
    assert cast.next("annotator1")["id"] == task["id"]


def test_work_can_be_saved_after_its_class_is_renamed_or_removed(db):
    cast = Cast(kind="defects", policy="one_person")
    sample = cast.sample()
    first, second = (entry["key"] for entry in cast.project.classes[:2])
    task = cast.next("annotator1")
    changed = cast.client("admin").patch(
        f"{cast.url}/", {"classes": [{"key": first, "name": "Scuffs"}, {"name": "裂纹"}]}
    )
    assert [entry["name"] for entry in changed.json()["classes"] if not entry["retired"]] == [
        "Scuffs",
        "裂纹",
    ]
    shapes = {first: [[1, 1, 20, 20]], second: [[30, 30, 60, 60]]}
    assert cast.act("annotator1", task, "answer", shapes=shapes).status_code == 204
    assert sample.labels.get().shapes == shapes


def test_a_released_vote_comes_back_with_its_candidates(cast):
    cast.dispute()
    task = cast.next("reviewer1", "vote")
    cast.act("reviewer1", task, "release")
    assert cast.next("reviewer1", "vote")["review"] == task["review"]


def test_fetching_ahead_after_a_break_keeps_the_seat_in_hand(cast):
    cast.sample(), cast.sample()
    task = cast.next("annotator1")
    let_leases_run_out()
    assert cast.next("annotator1", holding=[task["id"]])["image"] != task["image"]
    assert cast.act("annotator1", task, "answer", shapes=plates()).status_code == 204


def test_an_image_skipped_after_its_lease_ran_out_does_not_come_back(cast):
    cast.sample()
    task = cast.next("annotator1")
    let_leases_run_out()
    cast.act("annotator1", task, "skip")
    assert cast.next("annotator1") is None


def test_an_admin_who_saw_the_answers_and_left_the_ruling_to_another_cannot_add_one(cast):
    cast.join("admin2", Role.ADMIN)
    cast.sample()
    cast.label("annotator2", plates())
    cast.act("annotator1", cast.next("annotator1"), "flag", note="?")
    cast.act("admin", cast.next("admin", "adjudicate"), "release")
    cast.act("admin2", cast.next("admin2", "adjudicate"), "ruling", action="resume")
    assert cast.next("admin") is None
    assert cast.next("annotator3")


def test_an_admin_who_dismisses_a_flag_gives_up_their_own_seat_in_that_round(cast):
    cast.sample()
    cast.label("annotator2", plates())
    own = cast.next("admin")
    cast.act("annotator1", cast.next("annotator1"), "flag", note="?")
    cast.act("admin", cast.next("admin", "adjudicate"), "ruling", action="resume")
    assert cast.act("admin", own, "answer", shapes=plates()).status_code == 409
    assert all(cast.next(name) for name in REVIEWERS[:2])


def test_a_seat_claimed_as_its_stage_ends_is_closed(cast, monkeypatch):
    """A late answer would reshuffle the candidates under the voters."""
    cast.sample()
    cast.label("annotator1", plates(6))
    last = cast.next("annotator2")
    cast.set_policy(experts=2)
    decide = rounds.decide

    def claim_meanwhile(*arguments):
        Seat.objects.filter(status="open").update(status="held", user=cast.user("annotator3"))
        return decide(*arguments)

    monkeypatch.setattr(rounds, "decide", claim_meanwhile)
    cast.act("annotator2", last, "answer", shapes=plates(7))
    assert cast.user("annotator3").seats.get().status == "closed"


def test_known_gold_comes_back_after_a_reload_or_a_break_as_any_image_does(cast):
    gold = cast.gold()
    cast.sample()
    cast.set_policy(check_share=1)
    check = cast.next("annotator1")
    assert check["image"]["id"] == gold.pk
    cast.act("annotator1", check, "release")
    assert cast.next("annotator1")["id"] == check["id"]
    let_leases_run_out()
    assert cast.act("annotator1", check, "answer", shapes=plates()).status_code == 204
