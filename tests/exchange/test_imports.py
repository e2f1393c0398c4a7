import json

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.exchange.services import exports
from annotation.exchange.services.imports import Options, import_paths, uploads
from annotation.intake.services import ingest
from annotation.jobs.execution import run_job
from annotation.learning.queries.learning import current_classes
from annotation.models import Event, Job, Label, LabelUpload, Prediction, Sample
from annotation.workflow.services import samples
from labeling.formats import FORMATS
from tests.exchange.formats.support import picture
from tests.support.cast import Cast, plates
from tests.support.images.small_files import zipped


def table(images, header="image,label,x,y"):
    rows = [
        ",".join([name, label, *map(str, row)])
        for name, shapes in images.items()
        for label, marks in shapes.items()
        for row in marks
    ]
    return "\n".join([header, *rows]).encode()


def boxes(images):
    return table(images, "image,label,left,top,right,bottom")


def send(cast, files, user="admin", **fields):
    form = {
        "files": [SimpleUploadedFile("file", content) for content in files.values()],
        "paths": list(files),
    }
    return cast.client(user).post(f"{cast.url}/label-uploads/", form | fields, format="multipart")


def run(cast, files, target="gold", **options):
    """The report, or the error of a job that failed."""
    upload = files if isinstance(files, int) else send(cast, files).json()["id"]
    response = cast.client("admin").post(
        f"{cast.url}/label-uploads/{upload}/import/", {"target": target, **options}
    )
    assert response.status_code == 202, response.content
    run_job(response.json()["id"])
    job = Job.objects.get(pk=response.json()["id"])
    return job.error or job.result


def queries_for_two(target):
    """Many images must take no more queries than a pre-labeled one and a gold one, in another project."""
    other = Cast("other")
    images = [other.sample(prelabel=plates(2)), other.gold()]
    with CaptureQueriesContext(connection) as queries:
        assert run(other, {"two.csv": table({image.name: plates() for image in images})}, target)[
            "is_applied"
        ]
    return len(queries)


def reasons(report, listing="problems"):
    return {entry["file"]: entry["reason"] for entry in report[listing]["first"]}


def gold(cast):
    return dict(cast.project.samples.filter(state="gold").values_list("name", "label__shapes"))


def test_gold_comes_with_its_images_after_a_report_that_changes_nothing(cast):
    files = {
        "set/labels.csv": table({"测试.JPG": plates()}),
        "set/测试.JPG": picture(200, 300, "JPEG"),
        "set/unlabeled.png": picture(),
    }
    upload = send(
        cast, {"set.zip": zipped(files | {"__MACOSX/set/._labels.csv": b"\0", "set/Thumbs.db": b""})}
    ).json()["id"]
    report = run(cast, upload, dry_run=True)
    assert (report["format"], report["images"], report["new_images"], report["shapes"]) == ("csv", 1, 1, 11)
    assert (report["obstacles"], report["is_applied"], Sample.objects.count()) == ({}, False, 0)

    assert run(cast, upload)["is_applied"]
    assert gold(cast) == {"set/测试.JPG": plates()}
    label = Label.objects.get()
    assert (label.source, label.author.username, label.sample.count) == ("import", "admin", 6)
    assert Job.objects.filter(kind="screen").exists()

    again = run(cast, upload)
    assert (again["obstacles"], again["images"], Label.objects.count()) == ({}, 0, 1)


def test_files_may_arrive_in_several_requests_and_archives(cast):
    upload = send(
        cast, {"a.zip": zipped({"labels.csv": table({"0.png": plates(2)}), "0.png": picture(200, 300)})}
    ).json()["id"]
    send(
        cast,
        {"b.zip": zipped({"labels.csv": table({"0.png": plates(3)}), "0.png": picture(201, 300)})},
        upload=upload,
    )
    assert run(cast, upload)["is_applied"]
    assert dict(cast.project.samples.values_list("width", "count")) == {200: 2, 201: 3}


def test_one_problem_stops_everything_until_it_is_waved_through(cast):
    for name in ("good.png", "outside.png", "a/0.png", "b/0.png"):
        cast.sample(name=name)
    labels = {name: plates() for name in ("good.png", "lost.png", "0.png", "b/0.png")} | {
        "outside.png": plates(shift=90)
    }
    report = run(cast, {"labels.csv": table(labels)})
    assert (list(report["obstacles"]), gold(cast)) == (["skip_problems"], {})
    for name, cause in {
        "lost.png": "No image",
        "0.png": "fits 2 images",
        "outside.png": "outside the 200 × 300",
    }.items():
        assert cause in reasons(report)[name]
    assert run(cast, {"labels.csv": table(labels)}, skip_problems=True)["is_applied"]
    assert set(gold(cast)) == {"good.png", "b/0.png"}


def test_an_image_that_turns_out_damaged_stops_everything(cast):
    files = {
        "l.csv": table({"a.png": plates(), "b.png": plates()}),
        "a.png": picture(),
        "b.png": picture(300, 300)[:200],
    }
    assert "damaged" in reasons(run(cast, files))["b.png"]
    assert not Sample.objects.exists()


def test_a_crash_part_way_leaves_nothing(db, monkeypatch):
    cast = Cast(kind="defects")
    monkeypatch.setattr(ingest, "request_screening", lambda project: 1 / 0)
    assert "ZeroDivisionError" in run(
        cast, {"l.csv": boxes({"a.png": {"dent": [[1, 1, 5, 5]]}}), "a.png": picture()}
    )
    cast.project.refresh_from_db()
    assert "dent" not in cast.project.class_names
    assert not any(model.objects.exists() for model in (Sample, Label, Event))


def test_labeling_that_starts_during_an_import_is_not_cancelled(cast, monkeypatch):
    cast.sample(name="a.png")
    store = ingest.store

    def claim_then_store(entry):
        cast.next("annotator1")
        return store(entry)

    monkeypatch.setattr(ingest, "store", claim_then_store)
    report = run(cast, {"l.csv": table({"a.png": plates(), "b.png": plates()}), "b.png": picture()})
    assert reasons(report) == {"a.png": "People are labeling the image."}
    assert list(cast.project.samples.values_list("name", "state")) == [("a.png", "labeling")]


def test_a_namesake_in_another_folder_is_not_the_image(cast):
    for name in ("line1/0.png", "line1/1.png", "line1/2.png"):
        cast.sample(name=name)
    labels = {name: plates() for name in ("line2/0.png", "images/1.png", "D:\\scans\\2.png")}
    report = run(cast, {"l.csv": table(labels)}, skip_problems=True)
    assert reasons(report) == {"line2/0.png": "The project has only line1/0.png, which is in another folder."}
    assert set(gold(cast)) == {"line1/1.png", "line1/2.png"}


def test_two_different_labels_for_one_image_are_a_problem(cast):
    cast.sample(name="a.png")
    report = run(cast, {"one.csv": table({"a.png": plates(3)}), "two.csv": table({"a.png": plates(4)})})
    assert (report["problems"]["count"], gold(cast)) == (2, {})


def test_gold_is_superseded_only_on_request(cast):
    cast.gold(name="a.png")
    samples.set_aside(Sample.objects.filter(pk=cast.sample(name="b.png").pk), "blank", "Blank")
    files = {"l.csv": table({"a.png": plates(7), "b.png": plates()})}
    report = run(cast, files)
    assert (report["can_replace"], gold(cast)) == (True, {"a.png": plates()})
    assert "set aside" in reasons(report, "skipped")["b.png"]
    assert run(cast, files, replace=True)["is_applied"]
    assert (gold(cast), Label.objects.exclude(superseded_at=None).count()) == ({"a.png": plates(7)}, 1)


def test_unknown_labels_wait_for_a_mapping(cast):
    cast.sample(name="a.png")
    anodes, cathodes = plates().values()
    files = {
        "l.csv": table(
            {"a.png": {"NEG": anodes[:2], "Anode": anodes[2:], "short": cathodes, "tab": [[1, 1]]}}
        )
    }
    assert "'short', 'tab'" in run(cast, files, skip_problems=True)["obstacles"]["mapping"]
    assert "no class 'plate'" in run(cast, files, mapping={"short": "plate"})
    assert "no label 'shrot'" in run(cast, files, mapping={"shrot": "cathode"})
    run(cast, files, mapping={"short": "cathode", "tab": ""})
    assert gold(cast) == {"a.png": plates()}


def test_chinese_label_names_need_no_mapping(cast):
    cast.sample(name="a.png")
    run(cast, {"l.csv": table({"a.png": dict(zip(("负极", "正极"), plates().values(), strict=True))})})
    assert gold(cast) == {"a.png": plates()}


@pytest.mark.parametrize("swap", [True, False])
def test_more_cathodes_than_anodes_waits_for_a_decision(cast, swap):
    cast.sample(name="a.png")
    swapped = dict(zip(("cathode", "anode"), plates().values(), strict=True))
    files = {"l.csv": table({"a.png": swapped})}
    assert list(run(cast, files)["obstacles"]) == ["swap"]
    run(cast, files, swap=swap)
    assert gold(cast) == {"a.png": plates() if swap else swapped}


def test_prelabels_reach_the_editor_and_leave_other_work_alone(cast, django_assert_max_num_queries):
    cast.gold(name="done.png")
    names = [cast.sample(prelabel=plates(2), confident=True).name for _ in range(40)]
    files = {"l.csv": table({name: plates(4) for name in [*names, "done.png"]})}
    with django_assert_max_num_queries(queries_for_two("prelabel")):
        report = run(cast, files, "prelabel")
    assert (report["images"], list(reasons(report, "skipped"))) == (40, ["done.png"])
    predictions = Prediction.objects.filter(sample__project=cast.project)
    assert list(predictions.values_list("source", "is_confident")) == [("import", False)] * 40
    assert json.dumps(plates(4)["anode"]) in json.dumps(cast.next("annotator1"))
    assert gold(cast) == {"done.png": plates()}


def test_a_models_output_cannot_become_gold(db):
    cast = Cast(kind="defects")
    cast.sample(name="a.png")
    files = {"classes.txt": b"dirt", "a.txt": b"0 0.5 0.5 0.1 0.1 0.87"}
    assert "predictions" in reasons(run(cast, files))["a"]
    assert run(cast, files, "prelabel")["is_applied"]
    assert Prediction.objects.get().shapes == {"dirt": [[90, 135, 110, 165]]}


def test_classes_come_from_the_files_and_then_grow(db):
    cast = Cast(kind="defects")
    cast.sample(name="a.png")
    cast.sample(name="b.png")

    def active():
        cast.project.refresh_from_db()
        return [entry["name"] for entry in cast.project.classes if not entry["retired"]]

    run(cast, {"l.csv": boxes({"a.png": {"Rolled-in": [[-4, 1, 50, 5]], "foreign objects": [[1, 1, 5, 5]]}})})
    assert active() == ["Rolled-in", "foreign objects"]
    assert gold(cast)["a.png"] == {"rolled_in": [[0, 1, 50, 5]], "foreign_objects": [[1, 1, 5, 5]]}
    run(
        cast,
        {"l.csv": boxes({"b.png": {"划痕": [[1, 1, 5, 5]], "x": [[2, 2, 6, 6]]}})},
        mapping={"x": "pits"},
    )
    assert active() == ["Rolled-in", "foreign objects", "划痕", "Pits"]


def test_a_datasets_own_test_set_stays_held_out(cast):
    files = {}
    for folder, numbers in {"train": range(10), "test": range(10, 20)}.items():
        files[f"{folder}/l.csv"] = table(
            {cast.sample(name=f"{number}.png").name: plates() for number in numbers}
        )
    assert run(cast, files)["splits"] == {"train": 10, "test": 10}
    splits = list(cast.project.samples.order_by("id").values_list("split", flat=True))
    assert (sorted(splits[:10]), splits[10:]) == (["train"] * 8 + ["validation"] * 2, ["test"] * 10)


def test_a_lone_folder_called_test_is_no_test_set(cast):
    assert run(cast, {"test/l.csv": table({cast.sample().name: plates()})})["splits"] == {}
    assert Sample.objects.get().split == ""


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_goes_into_another_project_and_back_to_its_own(cast, format, tmp_path):
    shapes = [
        {key: [[x + 0.5, y + 0.5] for x, y in rows] for key, rows in plates(anodes).items()}
        for anodes in (3, 4)
    ]
    for own in shapes:
        cast.gold(own, ["clear", "SI"], name="0.png")
    exports.export(cast.project, tmp_path / "all.zip", format)
    other = Cast("other").project
    assert import_paths(other, [tmp_path / "all.zip"], Options()).is_applied
    labels = Label.objects.filter(sample__project=other).order_by("sample__count")
    assert list(labels.values_list("shapes", "attributes")) == [(own, ["clear", "SI"]) for own in shapes]

    exports.export(cast.project, tmp_path / "labels", format, with_images=False)
    report = import_paths(cast.project, [tmp_path / "labels"], Options())
    assert [entry.reason for entry in report.skipped.first] == ["The image has these labels already."] * 2


def test_neu_det_imports_as_it_is(db, shared_data):
    project = Cast(kind="defects").project
    report = import_paths(project, [shared_data / "surface/NEU-DET.zip"], Options())
    # patches_101 and patches_105 are the same file.
    assert (report.is_applied, report.images, report.skipped.count) == (True, 1439, 1)
    assert len([entry for entry in project.classes if not entry["retired"]]) == 6
    shapes = project.samples.get(name__endswith="/patches_10.jpg").label.shapes
    assert shapes["patches"][:2] == [[8, 87, 49, 140], [123, 0, 173, 117]]


def test_the_command_names_the_option_that_helps(cast, tmp_path, capsys):
    cast.sample(name="a.png")
    (tmp_path / "l.csv").write_bytes(table({"a.png": {"long": [[1, 2]]}, "b.png": plates()}))
    (tmp_path / "b.png").write_bytes(picture())
    with pytest.raises(CommandError, match=r"(?s)Nothing was imported.*'long'.*--map"):
        call_command("import", "line", tmp_path / "l.csv", "--as", "gold")
    assert "on 1 image (1 new)" in capsys.readouterr().out
    (tmp_path / "b.png").unlink()
    call_command(
        "import", "line", tmp_path, "--as", "gold", "--map", "long=anode", "--skip-problems", "--json"
    )
    assert json.loads(capsys.readouterr().out)["is_applied"]
    assert gold(cast) == {"a.png": {"anode": [[1, 2]]}}


def test_a_dry_run_of_the_command_says_that_nothing_changed(cast, tmp_path, capsys):
    cast.sample(name="a.png")
    (tmp_path / "l.csv").write_bytes(table({"a.png": plates()}))
    call_command("import", "line", tmp_path / "l.csv", "--as", "gold", "--dry-run")
    assert "Nothing was changed" in capsys.readouterr().out
    assert not gold(cast)


def test_uploads_belong_to_their_projects_admins_and_expire(cast):
    files = {"l.csv": table({"a.png": plates()})}
    assert send(cast, files, "reviewer1").status_code == 403
    upload = send(cast, files).json()["id"]
    other = Cast("other")
    assert send(other, files, upload=upload).status_code == 404
    assert (
        other.client("admin")
        .post(f"{other.url}/label-uploads/{upload}/import/", {"target": "gold"})
        .status_code
        == 404
    )

    stored = LabelUpload.objects.get().files[0]["file"]
    uploads.remove_old_uploads()
    assert default_storage.exists(stored)
    LabelUpload.objects.update(created_at="2000-01-01T00:00Z")
    uploads.remove_old_uploads()
    assert not default_storage.exists(stored)
    assert not LabelUpload.objects.exists()


def test_a_name_in_an_ambiguous_encoding_is_reported_with_its_cause(cast):
    cast.sample(name="图.png")
    labels = table({"图.png": plates()}).decode().encode("gbk")
    assert "save the labels as UTF-8" in str(run(cast, {"labels.csv": labels}))
    assert not Label.objects.exists()


def test_importing_again_takes_a_fixed_number_of_queries(cast, django_assert_max_num_queries):
    files = {"l.csv": table({cast.gold().name: plates() for _ in range(40)})}
    with django_assert_max_num_queries(queries_for_two("gold")):
        assert run(cast, files)["skipped"]["count"] == 40


def test_a_weak_guess_of_the_encoding_names_no_class(db):
    cast = Cast(kind="defects")
    cast.sample(name="a.png")
    files = {"l.csv": boxes({"a.png": {"царапина": [[1, 1, 9, 9]]}}).decode().encode("cp1251")}
    assert run(cast, files, dry_run=True)["guessed_encoding"]
    western = {"l.csv": boxes({"a.png": {"éraflure": [[1, 1, 9, 9]]}}).decode().encode("cp1252")}
    assert list(run(cast, western)["obstacles"]) == ["encoding"]
    assert "not a text encoding" in run(cast, files, encoding="zip")
    report = run(cast, files, encoding="cp1251")
    assert (report["is_applied"], report["labels"][0]["target"]) == (True, "царапина")


def test_short_korean_is_not_imported_as_chinese(db):
    cast = Cast(kind="defects")
    cast.sample(name="a.png")
    files = {"l.csv": boxes({"a.png": {"찍힘": [[1, 1, 9, 9]]}}).decode().encode("cp949")}
    assert list(run(cast, files)["obstacles"]) == ["encoding"]
    report = run(cast, files, encoding="cp949")
    assert (report["is_applied"], report["labels"][0]["target"]) == (True, "찍힘")


def test_full_width_letters_make_no_class_of_their_own(db):
    cast = Cast(kind="defects")
    cast.sample(name="a.png")
    assert run(cast, {"l.csv": boxes({"a.png": {"ｓｃｕｆｆ": [[1, 1, 9, 9]], "scuff": [[2, 2, 9, 9]]}})})[
        "is_applied"
    ]
    cast.project.refresh_from_db()
    assert list(current_classes(cast.project).values()) == ["scuff"]


def test_replacing_keeps_attributes_and_says_what_it_does(cast):
    sample = cast.gold(name="a.png")
    Label.objects.update(attributes=["tray"])
    Sample.objects.update(split="train")
    cast.sample(name="b.png")
    files = {"test/l.csv": table({"a.png": plates(4)}), "train/l.csv": table({"b.png": plates(4)})}
    report = run(cast, files | {"spare.png": picture()}, replace=True)
    assert (report["replaced"], report["other_splits"], report["splits"]) == (1, 1, {"train": 1})
    assert "no labels" in reasons(report, "skipped")["spare.png"]
    sample.refresh_from_db()
    assert (sample.label.shapes, sample.label.attributes, sample.split) == (plates(4), ["tray"], "train")


def test_a_set_aside_image_does_not_make_a_name_ambiguous(cast):
    kept, copy = cast.sample(name="a/0.png"), cast.sample(name="b/0.png")
    samples.set_aside(Sample.objects.filter(pk=copy.pk), "duplicate", "", duplicate_of=kept)
    assert "set aside" in str(run(cast, {"l.csv": table({"b/0.png": plates()})}))
    assert run(cast, {"l.csv": table({"0.png": plates()})})["is_applied"]
    assert gold(cast) == {"a/0.png": plates()}
