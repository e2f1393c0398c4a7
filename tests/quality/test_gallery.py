from datetime import UTC, datetime

import pytest

from annotation.jobs import table
from annotation.learning.services import learning
from annotation.models import Batch, Job, Sample, SecondOpinion
from annotation.quality.queries import gallery
from annotation.quality.services import curation
from tests.support.cast import Cast, plates, run_jobs


def names(read, **query):
    return "".join(image["name"][0] for image in read("samples", **{"order": "name", **query})["images"])


def act(cast, action, **body):
    return cast.client("admin").post(f"{cast.url}/samples/actions/", {"action": action, **body})


def states(cast):
    return list(cast.project.samples.order_by("id").values_list("state", flat=True))


def doubt(sample, shapes, faults, uncertainty):
    model = sample.project.trained_models.get_or_create(number=1, origin="trained")[0]
    SecondOpinion.objects.create(
        label=sample.label,
        project=sample.project,
        model=model,
        shapes=shapes,
        faults=faults,
        uncertainty=uncertainty,
        is_correct=not faults,
    )


@pytest.fixture
def mixed(cast):
    short = plates(8)
    short["anode"] = [[x - 15, y] for x, y in short["anode"]]
    cast.gold(name="a_100%.png", attributes=["blur", "T"])
    cast.gold(short, name="b.png", attributes=["clear", "T"])
    cast.sample(name="c.png", prelabel=plates(), uncertainty=0.9)
    cast.sample(name="d.png", prelabel=plates(), uncertainty=0.2)
    cast.sample(name="e.png", state="set_aside")
    Cast("other").gold(name="z.png", attributes=["T"])


def test_filters_and_orders(mixed, read):
    for query, expected in [
        ({}, "abcde"),
        ({"state": ["pool", "set_aside"]}, "cde"),
        ({"attribute": "T"}, "ab"),
        ({"attribute": ["T", "blur"]}, "a"),
        ({"name": "B.PNG"}, "b"),
        ({"name": "%"}, "a"),
        ({"min_count": 7}, "b"),
        ({"max_count": 0}, ""),
        ({"min_overhang": 25, "max_overhang": 30}, "b"),
        ({"min_uncertainty": 0.5}, "c"),
        ({"order": "-added"}, "edcba"),
        ({"order": "overhang"}, "bacde"),
        ({"order": "-uncertainty"}, "cdeba"),
    ]:
        assert names(read, **query) == expected, query


@pytest.mark.parametrize("order", ["name", "count", "-count", "-uncertainty"])
def test_pages_join_up_and_stop_at_the_end(mixed, read, monkeypatch, order):
    whole = names(read, order=order)
    monkeypatch.setattr(gallery, "PAGE_SIZE", 2)
    assert "".join(names(read, order=order, page=page) for page in (1, 2, 3)) == whole
    assert read("samples", page=99)["page"] == 3


def test_bad_filters_are_refused(cast):
    for query in (
        "stat=gold",
        "state=golden",
        "attribute=X",
        "min_count=-1",
        "max_overhang=nan",
        "mistakes=true",
    ):
        assert cast.client("admin").get(f"{cast.url}/samples/?{query}").status_code == 400, query


def test_filtering_by_annotator_sees_only_closed_rounds(cast, read):
    cast.dispute(name="a.png")
    for name in ("reviewer1", "reviewer2"):
        cast.vote(name, plates(6))
    cast.dispute(name="b.png")
    winner, loser, voter = (cast.user(name).pk for name in ("annotator1", "annotator2", "reviewer1"))
    assert [names(read, annotator=person) for person in (winner, loser, voter)] == ["a", "a", ""]
    assert [names(read, annotator=person, mistakes=True) for person in (winner, loser)] == ["", "a"]


def test_suspects_lead_to_reopening_or_confirming(cast, read):
    gap = plates()
    del gap["anode"][3]
    odd = cast.gold(gap, name="a.png")
    doubt(cast.gold(name="b.png"), plates(5), 2, 0.6)
    doubt(sure := cast.gold(name="c.png"), plates(7), 2, 0.1)
    doubt(cast.gold(name="d.png"), plates(), 0, 0.1)
    assert [names(read, suspect=why) for why in ("model", "structure")] == ["bc", "a"]
    first, _, last = read("samples", suspect="any", order="model_uncertainty")["images"]
    assert (first["id"], first["suspicion"]["spots"]) == (sure.pk, [[100, 140], [140, 150]])
    assert last["suspicion"]["oddities"] == ["missing_anode"]

    assert act(cast, "confirm", ids=[odd.pk]).json() == {"changed": 1}
    assert act(cast, "reopen", ids=[sure.pk], reason="A plate is missing").json() == {"changed": 1}
    assert names(read, suspect="any") == "b"
    assert states(cast) == ["gold", "gold", "labeling", "gold"]


def test_actions_pass_over_what_they_do_not_suit(mixed, cast):
    learning.configure(cast.project, uses_starter=False)
    everything = list(Sample.objects.values_list("id", flat=True))
    assert act(cast, "prioritise", filter={"max_uncertainty": 0.5}).json() == {"changed": 1}
    assert cast.next("annotator1")["image"]["name"] == "d.png"
    assert act(cast, "restore", ids=everything).json() == {"changed": 1}
    assert act(cast, "set_aside", ids=everything, reason="Wrong line").json() == {"changed": 5}
    assert Sample.objects.get(name="z.png").state == "gold"
    assert act(cast, "restore", filter={}).json() == {"changed": 5}
    assert act(cast, "deprioritise", ids=everything).json() == {"changed": 1}
    assert states(cast) == ["gold", "gold", "pool", "pool", "pool"]


def test_an_unclear_action_changes_nothing(mixed, cast):
    before = states(cast)
    for body in (
        {"filter": {}},
        {"filter": {}, "reason": "  "},
        {"reason": "Why"},
        {"reason": "Why", "ids": [1], "filter": {}},
        {"reason": "Why", "filter": {"stat": ["pool"]}},
        {"reason": "Why", "filter": {"state": []}},
    ):
        assert act(cast, "set_aside", **body).status_code == 400, body
    assert states(cast) == before


def test_many_images_are_left_to_a_job_that_survives_a_crash(cast, monkeypatch):
    monkeypatch.setattr(curation, "IMAGES_A_BATCH", 2)
    for _ in range(5):
        cast.gold()
    response = act(cast, "reopen", filter={"state": ["gold"]}, reason="New guidelines")
    assert response.status_code == 202
    cast.gold()

    job = table.claim(response.json()["id"])
    table.current(job).update(done=2, result={"changed": 2})
    table.retry(job, "its worker stopped.")
    run_jobs()
    assert states(cast) == ["gold", "gold", "labeling", "labeling", "labeling", "gold"]
    assert Job.objects.get(pk=job.pk).result == {"changed": 5}


def test_an_action_reaches_exactly_what_was_counted(cast):
    counted = [cast.gold().pk for _ in range(2)]
    ids = cast.client("admin").get(f"{cast.url}/samples/ids/?state=gold&order=added").json()["ids"]
    cast.gold()
    stale = act(cast, "reopen", filter={"state": ["gold"]}, count=2, reason="Why").json()
    assert (ids, stale["code"], stale["count"]) == (counted, "count_changed", 3)
    assert act(cast, "reopen", ids=ids, reason="Why").json() == {"changed": 2}
    assert states(cast) == ["labeling", "labeling", "gold"]


def test_images_are_tagged_and_found_by_tag_batch_source_and_day(cast, read):
    batch = Batch.objects.create(project=cast.project, source="watch")
    old = cast.sample(name="a.png", batch=batch, created_at=datetime(2026, 3, 1, 12, tzinfo=UTC))
    new = cast.sample(name="b.png")
    assert act(cast, "tag", ids=[old.pk, new.pk], tags="night, lot=1").json() == {"changed": 2}
    assert act(cast, "untag", filter={"batch": batch.pk}, tags="lot=").json() == {"changed": 1}
    assert act(cast, "tag", ids=[old.pk]).status_code == 400
    for query, expected in [
        ({"tag": "night"}, "ab"),
        ({"tag": ["night", "lot=1"]}, "b"),
        ({"batch": batch.pk}, "a"),
        ({"source": "watch"}, "a"),
        ({"added_from": "2026-03-01", "added_until": "2026-03-01"}, "a"),
        ({"added_from": "2026-03-02", "added_until": "9999-12-31"}, "b"),
    ]:
        assert names(read, **query) == expected, query


def test_only_imported_prelabels_are_withdrawn(cast):
    imported, predicted = (cast.sample(prelabel=plates()) for _ in range(2))
    imported.predictions.update(source="import")
    assert act(cast, "withdraw", filter={}).json() == {"changed": 1}
    assert list(cast.project.samples.exclude(prediction=None)) == [predicted]
