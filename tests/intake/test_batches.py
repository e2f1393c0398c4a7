from io import StringIO

from django.core.management import call_command

from annotation.exchange.services import undo
from annotation.intake.services import uploads
from annotation.jobs.execution import run_job
from annotation.jobs.waiting import wait_for
from annotation.learning.services import learning
from annotation.models import Batch, Job
from annotation.trash.services import images as trash
from annotation.workflow.services import gold, samples
from annotation.workflow.services.answers import Work
from tests.exchange.test_imports import run, table
from tests.intake.test_upload import send
from tests.quality.test_tags import tagged
from tests.support.cast import plates
from tests.support.images.small_files import frame, png


def upload(cast, files, **fields):
    """The batch's id. Screening stays queued."""
    job = send(cast, files, **fields).json()
    wait_for(Job.objects.filter(pk=job["id"]))
    return job["batch"]


def causes(cast, batch, outcome):
    files = cast.client("admin").get(f"{cast.url}/batches/{batch}/files/?outcome={outcome}").json()["files"]
    return {file["name"]: file["reason"] for file in files}


def test_an_upload_of_several_requests_has_one_report_that_outlasts_its_jobs(cast):
    first = {"lot/a.png": png(frame(0)), "lot/=bad.png": b"x", "lot/notes.txt": b"x"}
    batch = upload(cast, first, tags="night")
    upload(cast, {"lot/b.png": png(frame(1)), "lot/copy.png": png(frame(0))}, batch=batch)
    upload(cast, first, batch=batch)
    Job.objects.all().delete()

    admin = cast.client("admin")
    [report] = admin.get(f"{cast.url}/batches/").json()["batches"]
    assert (report["name"], report["source"], report["user"], report["added"]) == (
        "lot",
        "upload",
        "admin",
        2,
    )
    assert report["left_out"] == {"refused": 1, "known": 1, "skipped": 1, "set_aside": 0}
    assert causes(cast, batch, "known") == {
        "lot/copy.png": "The project has the same file already, as lot/a.png."
    }
    assert tagged(cast) == {"lot/a.png": ["night"], "lot/b.png": ["night"]}
    lines = b"".join(admin.get(f"{cast.url}/batches/{batch}/report/").streaming_content).splitlines()
    assert (len(lines), lines[1][:21]) == (4, b"lot/=bad.png,refused,")


def test_nothing_joins_an_undone_batch_or_takes_a_bad_tag(cast):
    batch = upload(cast, {"a.png": png(frame(0))})
    cast.client("admin").post(f"{cast.url}/batches/{batch}/undo/")
    assert send(cast, {"b.png": b"x"}, batch=batch).json()["code"] == "batch_undone"
    assert send(cast, {"b.png": b"x"}, tags="lot=").json()["reason"] == "one_value_a_key"
    assert Batch.objects.count() == 1


def test_an_import_lists_every_file_that_it_left_out(cast):
    cast.sample(name="a.png")
    files = {"l.csv": table({name: plates() for name in ["a.png", *(f"lost{n}.png" for n in range(250))]})}
    assert (run(cast, files)["batch"], Batch.objects.count()) == (None, 0)
    batch = run(cast, files, skip_problems=True)["batch"]
    report = cast.client("admin").get(f"{cast.url}/batches/{batch}/").json()
    assert (report["target"], report["labeled"], report["left_out"]["refused"]) == ("gold", 1, 250)
    assert causes(cast, batch, "refused")["lost0.png"].startswith("No image of this name")


def test_the_command_makes_a_batch_that_shows_what_screening_set_aside(cast, tmp_path):
    learning.configure(cast.project, uses_starter=False)
    (tmp_path / "black.png").write_bytes(png(frame(0) * 0))
    (tmp_path / "notes.txt").write_text("notes")
    call_command("ingest", "line", tmp_path, "--tags", "lot=7", stdout=StringIO())
    batch = Batch.objects.get()
    assert (batch.name, batch.tags) == (tmp_path.name, ["lot=7"])
    assert [*causes(cast, batch.pk, "set_aside"), *causes(cast, batch.pk, "skipped")] == [
        "black.png",
        "notes.txt",
    ]


def test_an_image_that_gets_work_during_an_undo_is_spared(cast, monkeypatch):
    batch = Batch.objects.get(pk=upload(cast, {"a.png": png(frame(0)), "b.png": png(frame(1))}))

    def label_one_first(ids, size):
        gold.save(batch.samples.get(name="a.png"), Work(plates(3)), None, "Why", cast.user("admin"))
        yield ids

    samples.admit(batch.samples.all())
    monkeypatch.setattr(trash, "in_turns", label_one_first)
    run_job(undo.start_undo(batch).pk)
    batch.refresh_from_db()
    assert ([sample.name for sample in batch.samples.all()], batch.undo_counts) == (["a.png"], {"images": 1})


def test_the_files_of_a_cancelled_upload_are_in_its_report(cast):
    reply = send(cast, {"a.png": png(frame(0)), "b.png": png(frame(1))}).json()
    cast.client("admin").post(f"/api/jobs/{reply['id']}/cancel/")
    uploads.remove_finished_uploads()
    lines = Batch.objects.get(pk=reply["batch"]).files.order_by("name")
    assert [(line.name, line.outcome, line.reason.code) for line in lines] == [
        (name, "refused", "upload_stopped") for name in ("a.png", "b.png")
    ]
