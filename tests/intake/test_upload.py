import resource
from io import BytesIO

import numpy as np
import pytest
import tifffile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.intake.services import ingest, uploads
from annotation.jobs import table
from annotation.jobs.waiting import wait_for
from annotation.models import Job, Sample
from tests.support.images import small_files
from tests.support.images.small_files import frame, png, zipped


def send(cast, files, name="admin", **fields):
    parts = [SimpleUploadedFile(path.rpartition("/")[2], data) for path, data in files.items()]
    body = {"files": parts, "paths": "\n".join(files)} | fields
    return cast.client(name).post(f"{cast.url}/uploads/", body, format="multipart")


def upload(cast, files):
    """The result of the ingest job. Screening stays queued."""
    response = send(cast, files)
    assert response.status_code == 202, response.content
    job = Job.objects.filter(pk=response.json()["id"])
    wait_for(job)
    assert job.get().status == "done", job.get().error
    return job.get().result


def names(cast):
    return sorted(cast.project.samples.values_list("name", flat=True))


def test_files_folders_and_zips_keep_their_names_and_bytes(cast):
    loose = ["a/0.png", "b/0.png", "décran 1.png", "x.jpg", "x.png", "x_1.jpg", "测试.JPG"]
    files = {name: png(frame(seed)) for seed, name in enumerate(loose)}
    files["z.zip"] = zipped(
        {"0.png": png(frame(9)), "__MACOSX/._0.png": b"x", "Thumbs.db": b"x", "a.xml": b"x"}
    )
    result = upload(cast, files | {"a/.DS_Store": b"x", "a/notes.txt": b"x"})

    assert result == {"added": 8, "known": 0, "ignored": 2, "refused": 0, "errors": []}
    assert names(cast) == sorted([*loose, "z.zip/0.png"])
    sample = cast.project.samples.get(name="测试.JPG")
    assert (sample.width, sample.height, sample.state) == (256, 192, "screening")
    assert default_storage.open(sample.file).read() == files["测试.JPG"]
    assert cast.project.jobs.filter(kind="screen", status="queued").count() == 1


def test_bad_files_are_named_and_the_rest_go_in(cast):
    good = png(frame(0))
    bad = {
        "cut.png": good[:999],
        "empty.png": b"",
        "notes.txt": b"hello",
        "d/e.gif": b"GIF89a",
        "z.zip": b"PK",
    }
    result = upload(cast, bad | {"good.png": good})
    causes = {error["file"]: error["reason"] for error in result["errors"]}
    assert causes.keys() == bad.keys()
    assert "damaged" in causes["cut.png"]
    assert "empty" in causes["empty.png"]
    assert names(cast) == ["good.png"]


def test_each_page_is_a_sample(cast):
    file = BytesIO()
    tifffile.imwrite(file, np.stack([frame(0), frame(1)]))
    assert upload(cast, {"stack.tif": file.getvalue()})["added"] == 2
    assert sorted(cast.project.samples.values_list("page", flat=True)) == [0, 1]


def test_the_same_bytes_make_one_sample(cast):
    files = {"a.png": png(frame(0)), "again.png": png(frame(0))}
    assert [upload(cast, files)[key] for key in ("added", "known")] == [1, 2]
    assert names(cast) == ["a.png"]


def test_an_interrupted_ingest_is_finished_by_repeating_it(cast, monkeypatch):
    monkeypatch.setattr(ingest, "FILES_PER_TRANSACTION", 2)
    files = {f"{seed}.png": frame(seed) for seed in range(5)}

    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(ingest.take_in(cast.project, small_files.entries(files), progress=interrupt))
    assert cast.project.jobs.filter(kind="screen").exists()
    assert [receipt.is_new for receipt in small_files.ingest(cast.project, files)] == [
        False,
        False,
        True,
        True,
        True,
    ]
    assert names(cast) == list(files)


def test_five_thousand_files_in_one_request(cast):
    files = {f"{n}.png": png(np.full((2, 2), n % 500, np.uint16)) + bytes(600) for n in range(5000)}
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))
    try:
        result = upload(cast, files | {"bad.png": b"x"})
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert (result["added"], result["known"], result["errors"][0]["file"]) == (500, 4500, "bad.png")


def test_refusals(cast, settings):
    one = {"a.png": png(frame(0))}
    assert send(cast, one, "reviewer1").status_code == 403
    assert send(cast, one, "outsider").status_code == 404
    assert "at least one" in send(cast, {}).json()["detail"]
    assert "1 file came with 2 paths" in send(cast, one, paths="a\nb").json()["detail"]
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 1
    assert "at most 1 files" in send(cast, one | {"b.png": b"b"}).json()["detail"]
    assert not Job.objects.exists()


def test_bundles_do_not_outlive_their_jobs(cast):
    jobs = [Job.objects.get(pk=send(cast, {"a.png": png(frame(0))}).json()["id"]) for _ in range(3)]
    wait_for(Job.objects.filter(pk=jobs[0].pk))
    table.cancel(jobs[1])
    uploads.remove_finished_uploads()
    assert [default_storage.exists(job.params["bundle"]) for job in jobs] == [False, False, True]


def set_pattern(cast, pattern):
    return cast.client("admin").put(f"{cast.url}/serial-pattern/", {"pattern": pattern})


def test_serial_numbers_are_read_from_old_and_new_names(cast):
    small_files.ingest(cast.project, {"0905_SN22D4_NG-3.jpg": frame(0), "other.png": frame(1)})
    assert set_pattern(cast, "_SN([0-9A-Z]+)").json()["found"] == 1
    small_files.ingest(cast.project, {"day/0906_SN77_OK-1.jpg": frame(2)})
    assert list(Sample.objects.order_by("id").values_list("serial", flat=True)) == ["22D4", "", "77"]
    assert set_pattern(cast, "").json()["found"] == 0


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("SN(", "not a regular expression"), ("(a|aa)+$", "too long"), ("(a{9999}){9999}", "too large")],
)
def test_an_unusable_pattern_is_refused(cast, pattern, cause):
    cast.sample(name="a" * 99 + ".png")
    assert cause in set_pattern(cast, pattern).json()["detail"]
    assert cast.client("admin").get(f"{cast.url}/serial-pattern/").json()["pattern"] == ""
