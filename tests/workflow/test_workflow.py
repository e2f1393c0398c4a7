"""The table of docs/workflow.md, row by row, through the API."""

import pytest

from annotation.models import Role, Round, Sample
from annotation.workflow.services import rounds, samples
from tests.support.cast import ANNOTATORS, REVIEWERS, Cast, plates, run_jobs


def state_of(sample):
    sample.refresh_from_db()
    return sample.state


def split_vote(cast, voters):
    for name, anodes in zip(voters, (6, 7, 8), strict=True):
        cast.vote(name, plates(anodes))


def test_agreement_is_averaged_into_gold(cast):
    sample = cast.sample()
    seats = [
        cast.label(name, plates(shift=shift), attributes=attributes)["id"]
        for name, shift, attributes in zip(ANNOTATORS, (0, 1, 5), (["T", "blur"], ["T"], ["SI"]), strict=True)
    ]
    assert state_of(sample) == "gold"
    assert sample.label.shapes == plates(shift=2)
    assert (sample.label.source, sample.label.attributes, sample.label.seat_ids) == (
        "agreement",
        ["blur", "T"],
        seats,
    )
    assert (sample.count, sample.overhang) == (6, 40)
    assert [event.state for event in sample.events.order_by("id")] == ["labeling", "gold"]


def test_one_wrong_plate_goes_to_a_vote_that_two_votes_close(cast):
    sample = cast.sample()
    wrong = plates()
    wrong["anode"][3][0] += 25
    for name, shapes in zip(ANNOTATORS, (plates(), plates(shift=1), wrong), strict=True):
        cast.label(name, shapes)
    assert state_of(sample) == "voting"
    [conflict] = cast.vote("reviewer1", wrong)["review"]["conflicts"]
    assert (conflict["type"], conflict["label"]) == ("far", "anode")
    late = cast.next("reviewer3", "vote")
    cast.vote("reviewer2", wrong)
    assert state_of(sample) == "gold"
    assert (sample.label.source, sample.label.shapes) == ("vote", wrong)
    assert cast.act("reviewer3", late, "vote", candidate=0).json()["code"] == "not_needed"


def test_answers_that_agree_do_not_split_the_vote(cast):
    sample = cast.sample()
    for name, shapes in zip(ANNOTATORS, (plates(), plates(shift=2), plates(7)), strict=True):
        cast.label(name, shapes)
    cast.vote("reviewer1", plates())
    cast.vote("reviewer2", plates(shift=2))
    assert state_of(sample) == "gold"
    assert sample.label.shapes == plates(shift=1)


def test_rejection_starts_a_new_round_until_the_limit(cast):
    sample = cast.dispute()
    for name in REVIEWERS[:2]:
        cast.vote(name, None)
    assert state_of(sample) == "labeling"
    for name, anodes in zip(ANNOTATORS, (6, 7, 8), strict=True):
        cast.label(name, plates(anodes))
    for name in REVIEWERS[:2]:
        cast.vote(name, None)
    assert cast.next("admin", "adjudicate")["review"]["impasse"] == "round_limit"


def test_a_split_vote_goes_to_new_voters_and_then_to_an_admin(cast):
    others = ("reviewer4", "reviewer5", "reviewer6")
    for name in others:
        cast.join(name, Role.REVIEWER)
    sample = cast.dispute()
    split_vote(cast, REVIEWERS)
    assert state_of(sample) == "voting"
    assert cast.next("reviewer1", "vote") is None
    split_vote(cast, others)
    assert cast.label("admin", plates(9), task="adjudicate")["review"]["impasse"] == "depth_limit"
    assert state_of(sample) == "gold"
    assert (sample.label.source, sample.label.author.username, sample.count) == ("adjudication", "admin", 9)


def test_a_round_that_nobody_can_finish_surfaces_and_resumes_with_more_people(cast):
    sample = cast.dispute()
    split_vote(cast, REVIEWERS)
    assert state_of(sample) == "adjudication"
    assert sample.rounds.get().impasse == "too_few_people"
    cast.join("reviewer4", Role.REVIEWER)
    run_jobs()
    assert state_of(sample) == "voting"
    assert cast.next("admin", "adjudicate") is None
    cast.vote("reviewer4", plates(7))
    cast.vote("admin", plates(7))
    assert state_of(sample) == "gold"


def test_removing_members_surfaces_the_rounds_that_needed_them(cast):
    sample = cast.dispute()
    for name in REVIEWERS:
        cast.join(name, None)
    run_jobs()
    assert state_of(sample) == "adjudication"


def test_an_uncertain_prediction_goes_to_three_experts(cast):
    sample = cast.sample(prelabel=plates())
    assert [cast.label(name, plates())["prelabel"]["shapes"] for name in ANNOTATORS] == [plates()] * 3
    assert state_of(sample) == "gold"


def test_a_confident_prediction_is_refined_once_and_then_voted_on(cast):
    sample = cast.sample(prelabel=plates(), confident=True)
    cast.label("annotator1", plates(shift=1))
    assert cast.next("annotator2") is None
    for name in REVIEWERS[:2]:
        cast.vote(name, plates(shift=1))
    assert state_of(sample) == "gold"
    assert (sample.label.source, sample.label.round.prediction) == ("refinement", sample.prediction)


def test_a_rejected_refinement_goes_to_three_experts_from_nothing(cast):
    cast.sample(prelabel=plates(), confident=True)
    cast.label("annotator1", plates())
    for name in REVIEWERS[:2]:
        cast.vote(name, None)
    assert [cast.next(name)["prelabel"] for name in ANNOTATORS] == [None] * 3


def test_the_blind_audit_hides_the_prediction(cast):
    cast.set_policy(audit_share=1)
    sample = cast.sample(prelabel=plates(), confident=True)
    assert cast.next("annotator1")["prelabel"] is None
    assert (sample.rounds.get().prediction, sample.rounds.get().seats.count()) == (sample.prediction, 3)


def test_one_person_alone_reaches_gold(db):
    cast = Cast(policy="one_person")
    for sample in (cast.sample(), cast.sample(prelabel=plates(), confident=True)):
        cast.label("admin", plates())
        assert state_of(sample) == "gold"


def test_open_rounds_follow_a_smaller_policy(cast):
    sample = cast.sample()
    cast.label("annotator1", plates())
    cast.set_policy(experts=1, voters=0)
    run_jobs()
    assert state_of(sample) == "gold"


def test_reopening_supersedes_the_label(cast):
    sample = cast.gold()
    rounds.reopen(cast.project, Sample.objects.all(), "A plate is missing", cast.user("admin"))
    assert (state_of(sample), sample.label) == ("labeling", None)
    for name in ANNOTATORS:
        cast.label(name, plates(7))
    old, new = sample.labels.order_by("id")
    assert (old.shapes, new.shapes) == (plates(), plates(7))
    assert old.superseded_at
    assert not new.superseded_at


def test_a_flag_calls_an_admin_who_can_send_the_image_back(cast):
    sample = cast.sample()
    at_work = cast.next("annotator2")
    cast.act("annotator1", cast.next("annotator1"), "flag", note="Two cells?", at=[5, 6])
    assert cast.next("annotator3") is None
    assert cast.act("annotator2", at_work, "answer", shapes=plates()).status_code == 204
    ruling = cast.next("admin", "adjudicate")
    assert ruling["review"]["flags"] == [{"note": "Two cells?", "at": [5, 6], "by": "annotator1"}]
    assert cast.act("admin", ruling, "ruling", action="resume").status_code == 204
    for name in ("annotator3", "annotator1"):
        cast.label(name, plates())
    assert state_of(sample) == "gold"


def test_an_admin_who_has_seen_the_answers_cannot_then_add_one(cast):
    cast.sample()
    cast.label("annotator2", plates())
    cast.act("annotator1", cast.next("annotator1"), "flag", note="?")
    cast.act("admin", cast.next("admin", "adjudicate"), "ruling", action="resume")
    assert cast.next("admin") is None


def test_setting_aside_cancels_the_round_and_restoring_returns_to_where_work_stood(cast):
    busy, gold = cast.sample(), cast.gold()
    task = cast.next("annotator1")
    samples.set_aside(Sample.objects.all(), "manual", "Wrong product")
    assert cast.act("annotator1", task, "answer", shapes=plates()).json()["code"] == "not_needed"
    assert busy.rounds.get().outcome == Round.Outcome.CANCELLED
    samples.restore(Sample.objects.all())
    assert (state_of(busy), state_of(gold)) == ("pool", "gold")


def test_known_gold_looks_like_any_task_and_changes_nothing(cast):
    gold, fresh = cast.gold(), cast.sample()
    cast.project.policy_values["check_share"] = 1
    cast.project.save()
    check, real = cast.label("annotator1", plates(9)), cast.next("annotator1")
    assert (check["image"]["id"], real["image"]["id"]) == (gold.pk, fresh.pk)
    assert {k for k in check if check[k] != real[k]} == {"id", "image", "lease_until"}
    assert (state_of(gold), gold.labels.get().shapes) == ("gold", plates())


def test_a_copy_that_is_set_aside_by_hand_and_restored_is_still_tied_to_its_twin(cast):
    twin = cast.gold()
    copy = cast.gold(duplicate_of=twin)
    samples.set_aside(Sample.objects.filter(pk=copy.pk), "manual", "Wrong product")
    samples.restore(Sample.objects.all())
    assert (state_of(copy), copy.duplicate_of) == ("gold", twin)


@pytest.mark.parametrize(("audit_share", "shift"), [(0, 6), (1, 2)])
def test_marks_left_on_the_prelabel_do_not_dilute_one_that_was_moved(cast, audit_share, shift):
    cast.set_policy(audit_share=audit_share)
    sample = cast.sample(prelabel=plates())
    for name, moved in zip(ANNOTATORS, (0, 0, 6), strict=True):
        cast.label(name, plates(shift=moved))
    assert sample.labels.get().shapes == plates(shift=shift)
