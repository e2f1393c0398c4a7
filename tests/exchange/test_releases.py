import json
from collections import Counter

import pytest
from django.core.management import call_command
from django.db import transaction

from annotation.exchange.services import releases
from annotation.exchange.services.splits import assign_splits
from annotation.jobs.execution import run_job
from annotation.jobs.table import enqueue
from annotation.models import Release, ReleaseItem, Sample
from annotation.projects.services import projects
from annotation.workflow.services import rounds, samples
from labeling.shapes import from_json
from labeling.workflow.decision import Source
from tests.exchange.test_exports import download, unzipped
from tests.support.cast import ANNOTATORS, REVIEWERS, Cast, plates, run_jobs


def release(cast, name, **fields):
    response = cast.client("admin").post(f"{cast.url}/releases/", {"name": name, **fields})
    assert response.status_code == 202, response.content
    run_jobs()
    return cast.client("admin").get(f"{cast.url}/releases/").json()[0]


def relabel(cast, sample, shapes):
    with transaction.atomic():
        samples.make_gold(cast.project, [samples.NewGold(sample, from_json(shapes))], Source.IMPORT)


def splits(cast):
    return dict(cast.project.samples.values_list("id", "split"))


def test_the_papers_shares_hold_for_each_attribute_and_splits_are_kept(cast):
    blurred = {cast.gold(attributes=["blur"]).pk for _ in range(10)}
    for _ in range(15):
        cast.gold(attributes=["clear"])
    assign_splits(cast.project)
    first = splits(cast)
    assert Counter(first.values()) == {"train": 12, "validation": 3, "test": 10}
    assert sum(first[id] == "test" for id in blurred) == 4

    for _ in range(5):
        cast.gold()
    response = cast.client("admin").put(f"{cast.url}/splits/", {"test": 0.1, "validation": 0.1})
    assert response.json()["gold"] == {"train": 12, "validation": 3, "test": 10, "unassigned": 5}
    assign_splits(cast.project)
    assert first.items() <= splits(cast).items()
    assert Counter(splits(cast).values())["train"] == 17


def test_a_cell_or_a_cluster_never_spans_two_splits(cast):
    cells = [[cast.gold(serial=f"S{cell}") for _ in range(2)] for cell in range(5)]
    for cell, views in enumerate(cells):
        unlabeled = cast.sample(serial=f"S{cell}")
        views.append(cast.gold(duplicate_of=unlabeled))
    assign_splits(cast.project)
    given = splits(cast)
    assert all(len({given[view.pk] for view in views}) == 1 for views in cells)
    assert Counter(given.values())["test"] == 6
    assert Counter(given.values())[""] == 5


def test_later_changes_never_alter_a_release_or_its_bytes(db):
    cast = Cast(kind="defects")
    first, second, third = (cast.gold({"dirt": [[1, 2, 30, 40]]}) for _ in range(3))
    made = release(cast, "v1", note="First line")
    before = download(cast, format="voc", release="v1")

    relabel(cast, first, {"holes": [[3, 3, 9, 9]]})
    rounds.reopen(cast.project, Sample.objects.filter(pk=second.pk), "Missed a pit", None)
    samples.set_aside(Sample.objects.filter(pk=third.pk), "manual", "Wrong product")
    cast.project.samples.update(split="test", region=[0, 0, 5, 5])
    projects.set_classes(cast.project, [{"key": "dirt", "name": "Stain"}])
    projects.rename(cast.project, "Renamed")
    cast.set_policy(experts=2)

    assert download(cast, format="voc", release="v1") == before
    files = unzipped(before)
    assert files["README.md"].decode() == made["card"]
    assert json.loads(files["manifest.json"])["fingerprint"] == made["facts"]["fingerprint"]


def test_the_card_states_counts_agreement_and_provenance(cast):
    cast.sample(split="train")
    for name, shift in zip(ANNOTATORS, (-1.5, 0, 1.5), strict=True):
        cast.label(name, plates(shift=shift))
    cast.gold(plates(3), ["blur", "T", "TRI"], split="test")
    made = release(cast, "v1")
    facts = made["facts"]
    assert facts["splits"] == [1, 0, 1]
    assert facts["classes"] == [
        {"name": "anode", "counts": [6, 0, 3]},
        {"name": "cathode", "counts": [5, 0, 2]},
    ]
    assert [grade["count"] for grade in facts["grades"]] == [0, 0, 1]
    assert facts["sources"] == [{"name": "agreement", "count": 1}, {"name": "import", "count": 1}]
    assert facts["agreement"] == {
        "compared": 1,
        "unanimous": 1,
        "measured": 1,
        "deviation_px": pytest.approx(1),
    }
    for line in ("| Blurred | 0 | 0 | 1 | 1 |", "| experts | 3 |", "1.00 px"):
        assert line in " ".join(made["card"].split())
    assert "test/neg_location/tough/cell-1.npy" in unzipped(download(cast, format="pbd5k", release="v1"))

    cast.dispute()
    for name in REVIEWERS[:2]:
        cast.vote(name, plates(7))
    agreement = release(cast, "v2")["facts"]["agreement"]
    assert (agreement["compared"], agreement["unanimous"]) == (2, 1)


def test_two_releases_compared(cast):
    removed, relabeled, moved, _ = (cast.gold(split="test") for _ in range(4))
    before = release(cast, "v1")
    samples.set_aside(Sample.objects.filter(pk=removed.pk), "manual", "Wrong product")
    relabel(cast, relabeled, plates(7))
    Sample.objects.filter(pk=moved.pk).update(serial="S1")
    added = cast.gold(serial="S1", split="train")
    after = release(cast, "v2")
    changes = cast.client("admin").get(f"{cast.url}/releases/{before['id']}/changes/{after['id']}/").json()
    for name, sample in {"added": added, "removed": removed, "relabeled": relabeled, "moved": moved}.items():
        assert changes[name] == {"count": 1, "examples": [{"id": sample.pk, "name": sample.name}]}
    assert changes["unchanged"]["count"] == 1
    assert before["facts"]["fingerprint"] != after["facts"]["fingerprint"]

    elsewhere = Cast("other")
    assert (
        elsewhere.client("admin")
        .get(f"{elsewhere.url}/releases/{before['id']}/changes/{after['id']}/")
        .status_code
        == 404
    )


def test_a_release_needs_gold_and_a_new_plain_name(cast, capsys):
    def refusal(name):
        return cast.client("admin").post(f"{cast.url}/releases/", {"name": name}).json()["detail"]

    assert "no gold" in refusal("v1")
    cast.gold()
    assert "letters, digits" in refusal("../v1")
    call_command("release", "line", "v1", "--json")
    assert json.loads(capsys.readouterr().out)["train"] == 1
    assert "already a release" in refusal("v1")
    enqueue("screen", cast.project)
    assert "searched for copies" in refusal("v2")
    assert cast.client("reviewer1").get(f"{cast.url}/releases/").status_code == 403


def test_a_serial_pattern_that_would_move_held_out_images_asks_first(cast):
    for number, split in enumerate(("train", "validation", "test")):
        Sample.objects.filter(pk=cast.gold(name=f"SN{number}_1_a.png").pk).update(split=split)
    admin, url = cast.client("admin"), f"{cast.url}/serial-pattern/"
    assert admin.put(url, {"pattern": r"SN(\d)"}).status_code == 200
    refusal = admin.put(url, {"pattern": r"_(\d)_"}).json()
    assert refusal["code"] == "ties_splits"
    assert "2 test or validation images" in refusal["detail"]
    assert set(Sample.objects.values_list("serial", flat=True)) == {"0", "1", "2"}
    assert admin.put(url, {"pattern": r"_(\d)_", "confirm": True}).json()["found"] == 3


def test_splits_are_drawn_afresh_after_a_preview_that_names_what_models_saw(cast):
    images = [cast.gold(serial=f"cell{number // 2}") for number in range(20)]
    Sample.objects.update(split="train")
    first = cast.project.trained_models.create(number=1, origin="trained", file="models/a")
    first.labels.set([image.label for image in images])
    cast.project.trained_models.create(number=2, origin="trained", file="models/b", parent=first)
    admin, url = cast.client("admin"), f"{cast.url}/splits/redraw/"

    preview = admin.post(url, {"dry_run": True}).json()
    assert (preview["gold"], preview["moved"]) == ({"train": 10, "validation": 2, "test": 8}, 10)
    assert preview["exposures"] == [{"model": f"Model {n}", "validation": 2, "test": 8} for n in (1, 2)]
    assert not Sample.objects.exclude(split="train").exists()
    assert admin.post(url, {"seed": preview["seed"]}).json() == preview
    assert Sample.objects.values("serial", "split").distinct().count() == 10
    assert Sample.objects.filter(split="test").count() == 8

    cast.project.jobs.create(kind="train")
    assert admin.post(url, {}).json()["code"] == "splits_in_use"


def test_held_out_images_that_will_move_are_announced(cast):
    for serial, split in (("a", "train"), ("a", "test"), ("b", "validation"), ("b", "test"), ("c", "test")):
        Sample.objects.filter(pk=cast.gold(serial=serial).pk).update(split=split)
    assert cast.client("admin").get(f"{cast.url}/splits/").json()["moving"] == 2
    assign_splits(cast.project)
    assert cast.client("admin").get(f"{cast.url}/splits/").json()["moving"] == 0
    assert cast.project.notices.get().text.startswith("2 held-out images have joined")
    assert cast.project.audit_entries.latest("id").after == {"moved": 2}


def test_a_move_is_counted_along_a_chain_of_copies(cast):
    kept = cast.gold(split="test")
    cast.gold(split="train", duplicate_of=kept), cast.gold(split="test", duplicate_of=kept)
    assert cast.client("admin").get(f"{cast.url}/splits/").json()["moving"] == 2


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_release_appears_whole_and_a_broken_attempt_leaves_its_name_free(cast, monkeypatch, is_killed):
    cast.gold(), cast.gold()
    seen = []

    def only_the_first_turn(items, size):
        yield items[:1]
        seen.append((ReleaseItem.objects.count(), cast.client("admin").get(f"{cast.url}/releases/").json()))
        broken.setattr(releases, "in_turns", in_turns)
        if is_killed:
            broken.setattr(releases, "_discard", lambda pending: None)
        raise ZeroDivisionError

    with monkeypatch.context() as broken:
        in_turns = releases.in_turns
        broken.setattr(releases, "in_turns", only_the_first_turn)
        run_job((job := releases.start_release(cast.project, "v1")).pk)
    job.delete()
    assert (seen, Release.with_pending.count()) == ([(1, [])], is_killed)
    assert release(cast, "v1")["name"] == "v1"
    assert (Release.with_pending.count(), ReleaseItem.objects.count()) == (1, 2)
