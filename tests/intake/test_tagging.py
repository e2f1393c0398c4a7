import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.exchange.services import exports, releases
from annotation.exchange.services.imports import Options, import_paths
from annotation.models import Label, Sample
from annotation.quality.services import tags
from tests.quality.test_tags import tagged
from tests.support.cast import Cast, plates, run_jobs
from tests.support.images.small_files import frame, ingest


def set_pattern(cast, pattern):
    return cast.client("admin").put(f"{cast.url}/tags/pattern/", {"pattern": pattern})


def send_table(cast, text, saved_as="utf-8", **fields):
    form = {"file": SimpleUploadedFile("lots.csv", text.encode(saved_as)), **fields}
    return cast.client("admin").post(f"{cast.url}/tags/table/", form, format="multipart").json()


def set_attributes(cast, *attributes, **more):
    return cast.client("admin").put(f"{cast.url}/attributes/", {"attributes": attributes, **more}).json()


def test_a_pattern_reads_old_and_new_names_and_leaves_other_values_alone(cast):
    cast.sample(name="L1_0041.png")
    tags.change(cast.project, Sample.objects.all(), "lot=checked")
    reply = set_pattern(cast, r"(?P<line>L\d)_(?P<lot>\d+)").json()
    assert reply["examples"] == [{"name": "L1_0041.png", "tags": ["line=L1", "lot=0041"]}]
    ingest(cast.project, {"L2_7.png": frame(0), "other.png": frame(1)})
    assert tagged(cast) == {"L1_0041.png": ["line=L1", "lot=checked"], "L2_7.png": ["line=L2", "lot=7"]}

    set_pattern(cast, r"L(?P<station>\d)")
    assert tagged(cast) == {"L1_0041.png": ["lot=checked", "station=1"], "L2_7.png": ["station=2"]}
    assert set_pattern(cast, r"(\d+)").json()["reason"] == "no_named_group"


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "gbk"), ("\t", "utf-16")])
def test_a_spreadsheet_is_previewed_and_then_applied(cast, delimiter, encoding):
    cast.sample(name="line/a.png"), cast.sample(name="b.png")
    tags.change(cast.project, Sample.objects.all(), "lot=old")
    rows = [
        "Lots of March",
        "Lot|File name|班次|Tags",
        'A1|A.PNG|夜班|"rework, burr"',
        "|b||",
        "A2|lost.png||",
    ]
    text = "\r\n".join(rows).replace("|", delimiter)
    report = send_table(cast, text, encoding, dry_run=True)
    assert (report["images"], [one["file"] for one in report["problems"]]) == (2, ["lost.png"])
    assert tagged(cast)["line/a.png"] == ["lot=old"]
    assert send_table(cast, text, encoding, encoding=report["guessed_encoding"])["is_applied"]
    assert tagged(cast) == {"line/a.png": ["burr", "rework", "lot=A1", "班次=夜班"], "b.png": ["lot=old"]}
    listed = cast.client("admin").get(f"{cast.url}/tags/").json()
    assert {"tag": "lot=A1", "key": "lot", "value": "A1", "images": 1} in listed


def test_a_guess_of_the_encoding_writes_no_tag_until_it_is_confirmed(cast):
    cast.sample(name="a.png")
    assert send_table(cast, "image,pole\na.png,음극", "cp949")["reason"] == "doubtful_encoding"
    assert send_table(cast, "image,pole\na.png,음극", "cp949", encoding="cp949")["is_applied"]
    assert tagged(cast) == {"a.png": ["pole=음극"]}
    assert "encoding" in send_table(cast, "Fichier numérisé,lot\na.png,1", "cp1252")["detail"]


def test_a_spreadsheet_never_guesses_which_image_or_value_is_meant(cast):
    cast.sample(name="0.png"), cast.sample(name="0.png"), cast.sample(name="1.png")
    report = send_table(cast, "image,lot\n0.png,A\n1.png,A\n1.png,B")
    assert (report["problem_count"], tagged(cast)) == (2, {})
    assert "Line 2" in send_table(cast, 'image,lot\n1.png,"A, B"')["detail"]


def test_a_release_freezes_tags_and_they_come_back_in(cast, tmp_path):
    cast.gold(name="a.png")
    tags.change(cast.project, Sample.objects.all(), "night, lot=A1")
    releases.start_release(cast.project, "v1")
    run_jobs()
    tags.change(cast.project, Sample.objects.all(), "lot=A2")
    exports.export(cast.project, tmp_path / "now", "coco")
    exports.export(cast.project, tmp_path / "v1", "coco", releases.release_named(cast.project, "v1"))
    assert '"night, lot=A2"' in (tmp_path / "now/images.tsv").read_text()

    other = Cast("other")
    assert import_paths(other.project, [tmp_path / "v1"], Options(tags="supplier=B")).is_applied
    assert list(tagged(other).values()) == [["night", "lot=A1", "supplier=B"]]


def test_a_projects_own_attributes_are_labeled_filtered_and_retired(db):
    cast = Cast(policy="one_person")
    reply = set_attributes(cast, {"name": "Wet", "group": "state"}, {"name": "干燥", "group": "state"})
    wet, dry = reply["attributes"]
    admin = cast.client("admin")
    assert admin.get(f"{cast.url}/").json()["attributes"][-1]["excludes"] == ["wet"]

    sample, _ = cast.sample(), cast.gold()
    seat, annotator = cast.next("annotator1")["id"], cast.client("annotator1")
    answer = {"shapes": plates(), "attributes": ["wet", "干燥"]}
    assert annotator.post(f"/api/seats/{seat}/answer/", answer).status_code == 400
    assert annotator.post(f"/api/seats/{seat}/answer/", answer | {"attributes": ["干燥"]}).status_code < 300
    assert Label.objects.get(sample=sample).attributes == ["干燥"]

    assert set_attributes(cast, wet, was=[wet])["code"] == "stale"
    set_attributes(cast, wet, was=[wet, dry])
    assert admin.get(f"{cast.url}/").json()["attributes"][-1]["key"] == "wet"
    assert set_attributes(cast, wet, {"name": "干燥", "group": "state"})["attributes"] == [wet, dry]
    found = admin.get(f"{cast.url}/samples/", {"attribute": "干燥"}).json()
    assert [image["id"] for image in found["images"]] == [sample.pk]
    assert set_attributes(cast, {"name": "blurred"})["reason"] == "repeated_attribute"
