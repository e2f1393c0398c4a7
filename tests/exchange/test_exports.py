import io
import json
import os
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from annotation.exchange.services import exports
from annotation.jobs.execution import run_job
from annotation.models import Job, Sample
from annotation.projects.services import projects
from annotation.workflow.services import samples
from tests.support.cast import Cast, plates, run_jobs


def start(cast, **wanted):
    response = cast.client("admin").post(f"{cast.url}/exports/", wanted)
    assert response.status_code == 202, response.content
    return response.json()


def download(cast, **wanted):
    job = start(cast, **wanted)
    run_jobs()
    response = cast.client("admin").get(f"/api/exports/{job['id']}/")
    return b"".join(response.streaming_content)


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_only_gold_is_exported_with_its_original_bytes(cast):
    gold = cast.gold(plates(2), name="line 1/a.png")
    cast.sample()
    samples.set_aside(Sample.objects.filter(pk=cast.gold().pk), "manual", "Wrong product")
    files = unzipped(download(cast, format="csv"))
    assert files["labels.csv"].decode().splitlines() == [
        "image,label,x,y",
        "a.png,anode,140.0,30.0",
        "a.png,anode,140.0,50.0",
        "a.png,cathode,100.0,40.0",
    ]
    assert set(files) == {"labels.csv", "images.tsv", "images/a.png"}
    with default_storage.open(gold.file) as original:
        assert files["images/a.png"] == original.read()


def test_labels_alone_are_ready_at_once_in_a_fixed_number_of_queries(cast, django_assert_max_num_queries):
    for _ in range(30):
        cast.gold()
    with django_assert_max_num_queries(22):
        job = start(cast, format="pbd5k", with_images=False)
    assert (job["status"], job["result"]["images"]) == ("done", 30)
    response = cast.client("admin").get(job["result"]["url"])
    assert response["Content-Disposition"] == 'attachment; filename="line-gold-pbd5k-labels.zip"'
    assert len(unzipped(b"".join(response.streaming_content))) == 2 * 30 + 1


def test_an_unfinished_or_failed_export_is_never_served(cast):
    cast.gold()
    default_storage.delete(cast.gold(name="lost.png").file)
    job = start(cast, format="coco")
    url = f"/api/exports/{job['id']}/"
    assert cast.client("admin").get(url).json()["code"] == "not_ready"
    run_job(job["id"])
    assert Job.objects.get(pk=job["id"]).error.startswith("lost.png: The file images/")
    assert cast.client("admin").get(url).json()["code"] == "not_ready"


def test_archives_are_removed_after_a_day(cast):
    cast.gold()
    old, new = (Job.objects.get(pk=start(cast, format="csv", with_images=False)["id"]) for _ in range(2))
    os.utime(default_storage.path(exports.stored_name(old)), (0, 0))
    exports.remove_old_archives()
    assert cast.client("admin").get(old.result["url"]).json()["code"] == "expired"
    assert default_storage.exists(exports.stored_name(new))


def test_exports_are_for_the_projects_admins(cast):
    cast.gold()
    url = start(cast, format="csv", with_images=False)["result"]["url"]
    for name, status in (("reviewer1", 403), ("outsider", 404)):
        assert cast.client(name).get(url).status_code == status
        assert cast.client(name).post(f"{cast.url}/exports/", {"format": "csv"}).status_code == status


def test_what_cannot_be_exported_is_refused_before_a_job_starts(db):
    cast = Cast(kind="defects")
    for wanted, cause in [
        ({"format": "voc"}, "no gold"),
        ({"format": "pbd5k"}, "not a format for box labels"),
        ({"format": "voc", "release": "v9"}, "no release v9"),
    ]:
        assert cause in cast.client("admin").post(f"{cast.url}/exports/", wanted).json()["detail"]
    assert not Job.objects.filter(kind="export").exists()


def test_renamed_classes_go_by_their_new_names_and_retired_ones_stay_while_gold_holds_them(db):
    cast = Cast(kind="defects")
    cast.gold({"dirt": [[1, 2, 30, 40]], "pits": [[5, 5, 9, 9]]})
    projects.set_classes(cast.project, [{"key": "dirt", "name": "Stain"}, {"key": "holes", "name": "Holes"}])
    coco = json.loads(unzipped(download(cast, format="coco"))["annotations/instances_default.json"])
    assert [category["name"] for category in coco["categories"]] == ["Stain", "holes", "pits"]
    assert [mark["category_id"] for mark in coco["annotations"]] == [1, 3]


def test_the_command_writes_a_folder_and_never_over_one(cast, tmp_path, capsys):
    cast.gold(name="a.png")
    call_command("export", "line", tmp_path / "out", "--format", "pbd5k", "--json")
    assert json.loads(capsys.readouterr().out)["images"] == 1
    assert {folder.name for folder in (tmp_path / "out").iterdir()} == {
        *("img", "img_crop", "crop_mask", "images.tsv"),
        *(
            f"{sign}_{part}"
            for sign in ("neg", "pos")
            for part in ("location", "point_mask_crop", "line_mask_crop")
        ),
    }
    with pytest.raises(CommandError, match="exists already"):
        call_command("export", "line", tmp_path / "out", "--format", "csv")
