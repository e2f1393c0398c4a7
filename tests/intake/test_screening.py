import json
from io import StringIO

import cv2
import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from annotation.intake.services import screening
from annotation.jobs import table
from annotation.learning.services import learning
from annotation.models import Fingerprint, Sample
from annotation.quality.services import curation
from annotation.trash.services.images import delete_images
from mlworker.mdcnext import integrity
from mlworker.pretrained import WeightsUnavailable
from mlworker.screening import features
from mlworker.tasks.screening import ProjectLibrary
from tests.support.cast import Cast, run_jobs
from tests.support.images.alterations import levels
from tests.support.images.small_files import frame, ingest, png

BLACK = np.zeros((192, 256), np.uint8)


@pytest.fixture
def cast(db):
    cast = Cast()
    learning.configure(cast.project, uses_starter=False, is_automatic=False)
    return cast


def dim(seed, gain=0.6):
    return levels(frame(seed) * gain)


def screen(cast, files):
    ingest(cast.project, files)
    run_jobs()
    return standing(cast)


def standing(cast):
    """Each image's state, or what it was set aside for."""
    return {
        sample.name: (
            sample.duplicate_of.name if sample.verdict == "duplicate" else sample.verdict or sample.state
        )
        for sample in cast.project.samples.all()
    }


def restore(cast, **which):
    return cast.client("admin").post(f"{cast.url}/screening/restore/", which).json()["restored"]


def test_sound_images_reach_the_pool_with_their_zone(cast):
    found = screen(cast, {"a": frame(0), "b": frame(1), "copy": dim(0), "black": BLACK})
    assert found == {"a": "pool", "b": "pool", "copy": "a", "black": "blank"}
    left, top, right, bottom = cast.project.samples.get(name="a").region
    assert 0 <= left < right <= 256
    assert 0 <= top < bottom <= 192


def test_a_later_better_copy_takes_over_the_cluster(cast):
    assert screen(cast, {"dim": dim(0), "dimmer": dim(0, 0.4)}) == {"dim": "pool", "dimmer": "dim"}
    assert screen(cast, {"best": frame(0)}) == {"best": "pool", "dim": "best", "dimmer": "best"}
    assert cast.project.samples.get(name="dimmer").reason == "The same picture as best."


@pytest.mark.parametrize("work", ["opened", "gold", "chosen"])
def test_a_copy_with_work_is_never_displaced(cast, work):
    if work == "gold":
        cast.gold(pixels=dim(0), name="dim")
    else:
        screen(cast, {"dim": dim(0)})
        cast.next("annotator1") if work == "opened" else cast.project.samples.update(priority=1)
    before = standing(cast)
    assert screen(cast, {"best": frame(0)}) == before | {"best": "dim"}


def test_work_that_starts_during_screening_is_safe(cast, monkeypatch):
    screen(cast, {"dim": dim(0)})
    cast.next("annotator1")
    monkeypatch.setattr(ProjectLibrary, "has_work", lambda self, key: False)
    assert screen(cast, {"best": frame(0)}) == {"dim": "labeling", "best": "pool"}


def test_imported_copies_stay_gold_and_are_tied(cast):
    first, second = cast.gold(pixels=frame(0)), cast.gold(pixels=dim(0))
    screen(cast, {"other": frame(1)})
    second.refresh_from_db()
    assert (second.state, second.duplicate_of) == ("gold", first)


def test_projects_do_not_see_each_others_images(cast):
    other = Cast("other", "defects")
    screen(other, {"a": frame(0)})
    assert screen(cast, {"dim": dim(0)}) == {"dim": "pool"}


def test_listing_and_restoring(cast):
    screen(cast, {"a": frame(0), "copy": dim(0), "black": BLACK, "grey": BLACK + 99})
    get = lambda path: cast.client("admin").get(f"{cast.url}/screening/{path}").json()  # noqa: E731
    assert get("")["set_aside"] == {"duplicate": 1, "blank": 2}
    assert [image["name"] for image in get("set-aside/?verdict=blank")["images"]] == ["grey", "black"]
    (cluster,) = get("clusters/")["clusters"]
    assert (cluster["kept"]["name"], cluster["copies"][0]["name"]) == ("a", "copy")

    foreign = Cast("other").sample(state="set_aside")
    assert cast.client("reviewer1").post(f"{cast.url}/screening/restore/", {"ids": [1]}).status_code == 403
    assert restore(cast, ids=[cluster["copies"][0]["id"], foreign.pk]) == 1
    assert restore(cast, verdict="blank") == 2
    assert get("clusters/")["clusters"] == []

    cast.client("admin").post(f"{cast.url}/screening/", {"rebuild_index": True})
    run_jobs()
    assert set(standing(cast).values()) == {"pool"}


@pytest.mark.parametrize("damage", ["lost", "outdated", "wrong"])
def test_the_index_is_made_again_from_the_images(cast, damage):
    screen(cast, {"a": frame(0)})
    if damage == "lost":
        Fingerprint.objects.all().delete()
    elif damage == "outdated":
        Fingerprint.objects.update(version=0, spectrum=b"")
    else:
        Fingerprint.objects.update(spectrum=b"", sketch=b"")
        screening.rebuild_index(cast.project)
    assert screen(cast, {"copy": dim(0)})["copy"] == "a"


def test_without_vgg_weights_nothing_is_lost_or_stuck(cast, monkeypatch):
    def unavailable():
        raise WeightsUnavailable("Set PLATEMARK_WEIGHTS.")

    with monkeypatch.context() as patch:
        patch.setattr(features, "load_vgg", unavailable)
        assert screen(cast, {"a": frame(0), "copy": dim(0)}) == {"a": "pool", "copy": "a"}
    status = cast.client("admin").get(f"{cast.url}/screening/").json()
    assert "PLATEMARK_WEIGHTS" in status["job"]["result"]["warning"]

    screen(cast, {"b": frame(1)})
    assert Fingerprint.objects.exclude(features=None).count() == 2


def test_a_cancelled_job_is_taken_up_again_and_a_lost_file_stops_nothing(cast):
    lost, _ = ingest(cast.project, {"lost": frame(77), "a": frame(0)})
    default_storage.delete(lost.samples[0].file)
    table.cancel(cast.project.jobs.get())
    screening.resume_screening()
    run_jobs()
    assert standing(cast) == {"lost": "unreadable", "a": "pool"}


def rows(*arguments):
    output = StringIO()
    call_command(*arguments, "--json", stdout=output, stderr=StringIO())
    parsed = map(json.loads, output.getvalue().splitlines())
    return {row["file"]: (row["verdict"], row["duplicate_of"], bool(row["reason"])) for row in parsed}


def test_ingest_and_screen_print_the_same_rows(cast, tmp_path):
    files = {"a.png": frame(0), "b.png": frame(0), "c.png": dim(0), "d.png": frame(1), "e.png": BLACK}
    for name, pixels in files.items():
        (tmp_path / name).write_bytes(png(pixels))
    (tmp_path / "f.png").write_bytes(b"broken")
    (tmp_path / "notes.txt").write_text("not an image")
    expected = {
        "a.png": ("ok", None, False),
        "b.png": ("duplicate", "a.png", True),
        "c.png": ("duplicate", "a.png", True),
        "d.png": ("ok", None, False),
        "e.png": ("blank", None, True),
        "f.png": ("unreadable", None, True),
    }
    assert rows("screen", tmp_path) == expected
    assert rows("ingest", "line", tmp_path) == rows("ingest", "line", tmp_path) == expected
    assert Sample.objects.count() == 4


def test_a_path_without_images_is_an_error(cast, tmp_path):
    with pytest.raises(CommandError, match="No images"):
        rows("ingest", "line", tmp_path)
    with pytest.raises(CommandError, match="does not exist"):
        rows("screen", tmp_path / "nothing")


def test_the_original_returns_when_its_enlarged_copy_is_set_aside(cast):
    screen(cast, {"original": frame(0), "dim": dim(0)})
    larger = cv2.resize(frame(0), None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC)
    assert screen(cast, {"large": larger}) == {"original": "large", "dim": "large", "large": "pool"}
    curation.act(
        cast.project, [Sample.objects.get(name="large").pk], "set_aside", "Enlarged", cast.user("admin")
    )
    run_jobs()
    assert standing(cast) == {"original": "pool", "dim": "original", "large": "manual"}


def test_an_unrecognised_image_stays_in_the_pool_and_is_listed(cast, monkeypatch):
    monkeypatch.setattr(integrity, "judge", lambda pixels: integrity.Finding(unrecognised=True))
    screen(cast, {"a": frame(0)})
    admin = cast.client("admin")
    status = admin.get(f"{cast.url}/screening/").json()
    assert (status["accepted"], status["unrecognised"], status["set_aside"]) == (1, 1, {})
    [image] = admin.get(f"{cast.url}/screening/set-aside/?verdict=unrecognised").json()["images"]
    assert (image["state"], image["reason"][:16]) == ("pool", "No endpoint zone")


def test_a_deleted_image_has_no_copies_and_gives_way_to_the_one_that_it_displaced(cast):
    screen(cast, {"a": frame(0), "dim": dim(1)})
    assert screen(cast, {"b": frame(1)})["dim"] == "b"
    delete_images(cast.project, list(Sample.objects.exclude(name="dim").values_list("id", flat=True)), None)
    assert screen(cast, {"again": frame(0)}) == {"dim": "pool", "again": "pool"}
