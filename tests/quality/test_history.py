from annotation.models import Sample
from annotation.workflow.services import rounds
from tests.support.cast import ANNOTATORS, plates


def history(cast, sample, name="admin"):
    return cast.client(name).get(f"/api/samples/{sample.pk}/history/")


def shown_to_admin(cast, sample):
    return history(cast, sample).content + cast.client("admin").get(f"{cast.url}/samples/").content


def test_gold_leads_to_its_answers_votes_and_prediction(cast):
    sample = cast.dispute(prelabel=plates(5))
    cast.vote("reviewer1", None)
    cast.vote("reviewer2", plates(7))
    cast.vote("reviewer3", plates(7))
    found = history(cast, sample).json()
    [label], [round], [prediction] = found["labels"], found["rounds"], found["predictions"]
    seats = {seat["by"]: seat for seat in round["seats"]}
    winner = seats["annotator2"]["id"]
    assert (label["source"], label["round"], label["seats"]) == ("vote", round["id"], [winner])
    assert [seats[name]["shapes"] for name in ANNOTATORS] == [plates(6), plates(7), plates(8)]
    assert [seats[f"reviewer{n}"]["choice"] for n in (1, 2, 3)] == [None, winner, winner]
    assert (round["prediction"], prediction["shapes"]) == (prediction["id"], plates(5))
    assert (len(round["conflicts"]), round["deviation"]) == (4, 0)
    assert [event["state"] for event in found["events"]] == ["labeling", "voting", "gold"]


def test_a_reopened_image_keeps_its_past(cast):
    sample = cast.gold()
    rounds.reopen(cast.project, Sample.objects.all(), "Miscounted", cast.user("admin"))
    found = history(cast, sample).json()
    assert found["labels"][0]["superseded_at"]
    assert (found["events"][-1]["note"], found["events"][-1]["by"]) == ("Reopened: Miscounted", "admin")


def test_an_open_round_shows_only_its_progress(cast):
    cast.set_policy(audit_share=1)
    sample = cast.dispute(prelabel=plates(5), uncertainty=0.7654321)
    cast.vote("reviewer1", plates(7))
    cast.act("reviewer2", cast.next("reviewer2", "vote"), "flag", note="I count nine")
    shown = shown_to_admin(cast, sample)
    for secret in (b"anode", b"annotator", b"reviewer", b"0.7654321", b"nine"):
        assert secret not in shown
    [round] = history(cast, sample).json()["rounds"]
    assert (round["answers"], round["votes"], round["impasse"]) == (3, 1, "flagged")

    cast.label("admin", plates(9), task="adjudicate")
    found = history(cast, sample).json()
    assert found["rounds"][0]["flags"] == [{"by": "reviewer2", "note": "I count nine", "at": None}]
    assert (found["labels"][0]["author"], len(found["predictions"])) == ("admin", 1)


def test_an_admin_cannot_look_up_the_answer_to_their_own_check(cast):
    sample = cast.gold(prelabel=plates())
    cast.sample()
    cast.set_policy(check_share=1)
    task = cast.next("admin")
    assert task["image"]["id"] == sample.pk
    assert b"anode" not in shown_to_admin(cast, sample)
    cast.act("admin", task, "answer", shapes=plates())
    found = history(cast, sample).json()
    assert (found["rounds"][0]["is_check"], found["labels"][0]["shapes"]) == (True, plates())


def test_these_pages_are_for_admins(cast):
    sample = cast.gold()
    for name, status in (("reviewer1", 403), ("outsider", 404)):
        client = cast.client(name)
        assert history(cast, sample, name).status_code == status
        for path in ("overview", "people", "people/1/trend", "analysis", "samples"):
            assert client.get(f"{cast.url}/{path}/").status_code == status
        assert client.post(f"{cast.url}/samples/actions/", {}).status_code == status
