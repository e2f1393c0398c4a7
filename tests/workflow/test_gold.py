"""An admin edits gold, goes back to earlier gold, labels an image now, or sends it to a panel."""

import pytest

from annotation.models import AuditEntry, Sample
from annotation.workflow.services import rounds
from tests.support.cast import ANNOTATORS, Cast, plates


def post(cast, sample, verb, **body):
    response = cast.client("admin").post(f"/api/samples/{sample.pk}/{verb}/", body)
    sample.refresh_from_db()
    return response


def get(cast, sample, what):
    return cast.client("admin").get(f"/api/samples/{sample.pk}/{what}/").json()


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [("endpoints", plates(), plates(7)), ("defects", {}, {"dirt": [[10, 10, 60, 40]]})],
)
def test_an_edit_supersedes_the_gold_and_can_be_taken_back(db, kind, old, new):
    cast = Cast(kind=kind)
    sample = cast.gold(old)
    first = get(cast, sample, "editable")["label"]["id"]
    assert post(cast, sample, "gold", shapes=new, replaces=first).json()["reason"] == "reason_needed"
    edits = {
        post(cast, sample, "gold", shapes=new, replaces=first, reason="One more").json()["label"]
        for _ in "12"
    }
    assert (edits, sample.label.shapes, sample.count) == (
        {sample.label_id},
        new,
        len(next(iter(new.values()))),
    )
    assert (
        post(cast, sample, "gold", shapes=old, replaces=first, reason="Late").json()["code"] == "stale_label"
    )

    edited = sample.label_id
    for _ in "12":
        assert post(cast, sample, "revert", label=first, replaces=edited).status_code == 200
    history = get(cast, sample, "history")
    assert [(one["source"], one["shapes"], one["based_on"]) for one in history["labels"]] == [
        ("import", old, None),
        ("edit", new, first),
        ("revert", old, first),
    ]
    assert [(event["code"], event["note"]) for event in history["events"]][1] == ("edit", "Edited: One more")
    assert AuditEntry.objects.filter(subject=sample.name).count() == 2


def test_going_back_undoes_a_reopening_but_reaches_no_other_images_label(cast):
    sample, other = cast.gold(), cast.gold(plates(7))
    first = sample.label_id
    rounds.reopen(cast.project, Sample.objects.all(), "A slip", None)
    task = cast.next("annotator1")
    assert post(cast, sample, "revert", label=other.label_id, replaces=None).status_code == 400
    post(cast, sample, "revert", label=first, replaces=None)
    assert (sample.state, sample.label.shapes) == ("gold", plates())
    assert cast.act("annotator1", task, "answer", shapes=plates()).json()["code"] == "not_needed"


def test_labeling_now_keeps_the_time_and_the_prelabel_on_record(cast):
    sample = cast.sample(prelabel=plates())
    assert get(cast, sample, "editable")["prelabel"]["shapes"] == plates()
    post(cast, sample, "gold", shapes=plates(7), replaces=None, active_seconds=30)
    round = sample.label.round
    assert (sample.state, round.prediction, round.seats.get().active_seconds) == (
        "gold",
        sample.prediction,
        30,
    )


def test_labeling_now_shows_nothing_of_an_open_round_and_cancels_it(cast):
    sample = cast.sample(prelabel=plates())
    cast.label("annotator1", plates(3))
    editable = get(cast, sample, "editable")
    assert (editable["in_round"], editable["prelabel"], editable["label"]) == (True, None, None)
    post(cast, sample, "gold", shapes=plates(), replaces=None)
    assert list(sample.rounds.order_by("id").values_list("outcome", flat=True)) == ["cancelled", "gold"]


def test_an_admin_cannot_open_their_own_check_or_an_image_that_is_set_aside(cast):
    gold, _, aside = cast.gold(), cast.sample(), cast.sample(state="set_aside")
    cast.set_policy(check_share=1)
    cast.next("admin")
    assert get(cast, gold, "editable")["code"] == "in_hand"
    assert post(cast, aside, "gold", shapes={}, replaces=None).json()["code"] == "set_aside"


def test_a_panel_starts_from_the_gold(cast):
    sample = cast.gold(plates(7), attributes=["T"], prelabel=plates(3))
    body = {"action": "review", "ids": [sample.pk], "reason": "The last plate?"}
    assert cast.client("admin").post(f"{cast.url}/samples/actions/", body).json() == {"changed": 1}
    starts = [cast.label(name, plates())["prelabel"] for name in ANNOTATORS]
    assert starts == [{"shapes": plates(7), "scores": {}, "attributes": ["T"]}] * 3
    history = get(cast, sample, "history")
    assert (history["image"]["count"], history["rounds"][0]["start_label"]) == (6, history["labels"][0]["id"])
