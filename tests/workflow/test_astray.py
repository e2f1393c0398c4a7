"""Rounds keep their course through changes of policy and team, flags, rulings and retries."""

import pytest

from annotation.accounts.services import people
from annotation.models import Role, Sample, Seat
from annotation.workflow.services import rounds, samples
from tests.support.cast import ANNOTATORS, PASSWORD, REVIEWERS, Cast, plates, run_jobs


def state_of(sample):
    sample.refresh_from_db()
    return sample.state


def keep_only(cast, *names):
    for name in {"admin", *ANNOTATORS, *REVIEWERS} - set(names):
        cast.join(name, None)


def save_draft(cast, name, task, **work):
    return cast.client(name).put(f"/api/seats/{task['id']}/draft/", {"draft_version": 0, **work})


@pytest.mark.parametrize(("votes", "state"), [([], "gold"), ([plates()], "gold"), ([None], "voting")])
def test_a_looser_tolerance_ends_a_vote_unless_a_voter_objected(cast, votes, state):
    sample = cast.sample()
    for name, shift in zip(ANNOTATORS, (0, 0, 15), strict=True):
        cast.label(name, plates(shift=shift))
    for vote in votes:
        cast.vote("reviewer1", vote)
    cast.set_policy(along_tolerance=2)
    run_jobs()
    assert state_of(sample) == state


def test_a_waiting_refinement_stands_when_voters_are_set_to_none(cast):
    sample = cast.sample(prelabel=plates(), confident=True)
    cast.label("annotator1", plates())
    cast.set_policy(voters=0)
    run_jobs()
    assert state_of(sample) == "gold"


def test_a_smaller_vote_does_not_let_a_minority_win(cast):
    cast.set_policy(voters=5)
    sample = cast.dispute()
    for name, vote in zip(REVIEWERS, (plates(), plates(), None), strict=True):
        cast.vote(name, vote)
    cast.set_policy(voters=1)
    run_jobs()
    assert (state_of(sample), sample.label.shapes) == ("gold", plates())


@pytest.mark.parametrize("policy", ["one_person", "paper"])
def test_untouched_images_wait_in_the_pool_for_a_team(db, policy):
    cast = Cast(policy=policy)
    keep_only(cast)
    people.create_user("owner", PASSWORD, is_site_admin=True)
    _, *untouched = (cast.sample() for _ in range(3))
    cast.label("owner", plates())
    in_hand = cast.next("owner")
    ahead = cast.next("owner", holding=[in_hand["id"]])
    for task in (in_hand, ahead):
        cast.act("owner", task, "release")
    assert [state_of(sample) for sample in untouched] == ["pool", "pool"]
    assert cast.next("owner")["image"]["id"] == untouched[0].pk


def test_a_dismissed_flag_returns_the_image_and_the_draft_to_the_flagger(cast):
    keep_only(cast, "admin", *ANNOTATORS)
    sample = cast.sample()
    cast.label("annotator2", plates())
    task = cast.next("annotator1")
    save_draft(cast, "annotator1", task, shapes=plates(3))
    assert [cast.act("annotator1", task, "flag", note="Two cells?").status_code for _ in "12"] == [204, 204]
    ruling = cast.next("admin", "adjudicate")
    assert len(ruling["review"]["flags"]) == 1
    for _ in "12":
        assert cast.act("admin", ruling, "ruling", action="resume", note="Only one").status_code == 204
    assert state_of(sample) == "labeling"
    history = cast.client("admin").get(f"/api/samples/{sample.pk}/history/").json()
    assert (history["events"][-1]["note"], history["events"][-1]["by"]) == (
        "Flag dismissed: Only one",
        "admin",
    )
    assert cast.label("annotator1", plates())["draft"]["shapes"] == plates(3)
    cast.label("annotator3", plates())
    assert state_of(sample) == "gold"


def test_someone_alone_can_dismiss_their_own_flag_and_go_on(db):
    cast = Cast(policy="one_person")
    keep_only(cast, "admin")
    sample = cast.sample()
    cast.act("admin", cast.next("admin"), "flag", note="Later")
    cast.act("admin", cast.next("admin", "adjudicate"), "ruling", action="resume")
    cast.label("admin", plates())
    assert state_of(sample) == "gold"


def test_in_a_team_of_three_a_dispute_is_an_ordinary_task(cast):
    keep_only(cast, "admin", "annotator1", "annotator2")
    cast.sample()
    for name, anodes in (("admin", 6), ("annotator1", 6), ("annotator2", 7)):
        cast.label(name, plates(anodes))
    run_jobs()
    assert cast.client("admin").get(f"{cast.url}/overview/").json()["blockers"] == []
    assert cast.next("admin", "adjudicate")["review"]["impasse"] == "no_voters"


def test_gold_takes_the_attributes_that_the_voters_chose(cast):
    sample = cast.sample()
    cast.label("annotator1", plates(7), attributes=["clear", "TRI"])
    for name in ANNOTATORS[1:]:
        cast.label(name, plates(), attributes=["blur", "long", "P"])
    for name in REVIEWERS[:2]:
        cast.vote(name, plates(7))
    assert sample.labels.get().attributes == ["clear", "TRI"]


def test_pure_cannot_hold_with_an_interference(cast):
    cast.sample()
    task, work = cast.next("annotator1"), {"shapes": plates(), "attributes": ["P", "TRI"]}
    assert "both Pure and Tray" in cast.act("annotator1", task, "answer", **work).json()["detail"]
    assert save_draft(cast, "annotator1", task, **work).status_code == 200
    excludes = {
        one["key"]: one["excludes"] for one in cast.client("admin").get(f"{cast.url}/").json()["attributes"]
    }
    assert (excludes["TRI"], excludes["clear"], len(excludes["P"])) == (["P"], ["blur"], 8)


def test_a_reopened_image_is_still_labeled_from_nothing_after_it_was_set_aside(cast):
    cast.gold(prelabel=plates(), confident=True)
    rounds.reopen(cast.project, Sample.objects.all(), "Wrong", None)
    samples.set_aside(Sample.objects.all(), "manual", "Later")
    samples.restore(Sample.objects.all())
    assert [cast.next(name)["prelabel"] for name in ANNOTATORS] == [None] * 3


def test_an_admin_cannot_make_gold_over_an_answer_that_they_have_not_seen(cast):
    sample = cast.sample()
    late = cast.next("annotator2")
    cast.act("annotator1", cast.next("annotator1"), "flag", note="?")
    task, work = cast.next("admin", "adjudicate"), {"shapes": plates(), "answers_seen": 0}
    save_draft(cast, "admin", task, **work)
    cast.act("annotator2", late, "answer", shapes=plates(7))
    assert cast.act("admin", task, "answer", **work).json()["code"] == "new_answers"
    again = cast.next("admin", "adjudicate")
    assert (again["draft"]["answers_seen"], len(again["review"]["candidates"])) == (0, 1)
    cast.act("admin", task, "answer", **work | {"answers_seen": 1})
    assert state_of(sample) == "gold"


def test_a_skipped_adjudication_keeps_its_draft_and_a_ruling_its_time(cast):
    cast.set_policy(voters=0)
    cast.dispute()
    task = cast.next("admin", "adjudicate")
    save_draft(cast, "admin", task, shapes=plates(3))
    cast.act("admin", task, "skip")
    again = cast.next("admin", "adjudicate")
    assert again["draft"]["shapes"] == plates(3)
    cast.act("admin", again, "ruling", action="relabel", active_seconds=42)
    assert Seat.objects.get(pk=again["id"]).active_seconds == 42


def test_deep_nesting_is_refused(cast):
    cast.sample()
    body = f'{{"shapes": {{}}, "attributes": {"[" * 1000}{"]" * 1000}}}'
    path = f"/api/seats/{cast.next('annotator1')['id']}/answer/"
    assert cast.client("annotator1").post(path, body, content_type="application/json").status_code == 400


def test_adding_a_member_again_leaves_their_role_alone(cast):
    cast.join("admin2", Role.ADMIN)
    again = {"username": "admin2", "role": "annotator", "is_new": True}
    assert cast.client("admin").post(f"{cast.url}/members/", again).json()["code"] == "already_member"
    assert cast.project.memberships.get(user__username="admin2").role == "admin"


def test_a_stale_save_of_settings_is_refused_with_the_newer_values(cast):
    def save(was, **change):
        return cast.client("admin").patch(f"{cast.url}/", change | {"was": was})

    assert (
        save({"policy": {"experts": 3}}, policy={"experts": 2}, guidelines="Count twice").status_code == 200
    )
    assert save({"policy": {"voters": 3}}, policy={"voters": 1}).status_code == 200
    stale = save(
        {"guidelines": "", "policy": {"experts": 3}}, guidelines="Mine", policy={"experts": 5}, name="N"
    )
    assert stale.json()["current"] == {"guidelines": "Count twice", "policy": {"experts": 2}}
    cast.project.refresh_from_db()
    assert (cast.project.name, cast.project.policy.experts, cast.project.policy.voters) == ("line", 2, 1)


def test_the_bell_tells_admins_of_a_flag_and_the_flagger_of_its_answer(cast):
    def notices():
        return list(cast.project.notices.values_list("user__username", "text"))

    cast.sample(name="a.png")
    cast.act("annotator1", cast.next("annotator1"), "flag", note="Two cells?")
    assert notices() == [("admin", "a.png was flagged: Two cells?")]
    cast.act("admin", cast.next("admin", "adjudicate"), "ruling", action="resume", note="Only one")
    assert notices() == [("annotator1", "Your flag on a.png. Flag dismissed: Only one")]


def test_admins_hear_once_that_work_is_blocked(cast, django_capture_on_commit_callbacks):
    keep_only(cast, "admin", "annotator1")
    heard = []
    for _ in range(2):
        cast.sample()
        with django_capture_on_commit_callbacks(execute=True):
            cast.label("annotator1", plates())
        heard += cast.project.notices.filter(key="blocked").values_list("id", flat=True)
    assert (len(heard), len(set(heard))) == (2, 1)
