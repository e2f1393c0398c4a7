"""Each format's conventions and traps, against values worked out by hand."""

import base64
import io
import json

import numpy as np
import pytest

from labeling.errors import InputError
from labeling.formats import read
from labeling.formats.catalogue import header
from tests.exchange.formats.support import complaint, picture, read_files, shapes_in


def npy(rows, **options):
    file = io.BytesIO()
    np.save(file, rows, **options)
    return file.getvalue()


def coco(*annotations, keypoints=("tip",)):
    return json.dumps(
        {
            "images": [{"id": 7, "file_name": "a.png", "width": 100, "height": 50}],
            "categories": [{"id": 3, "name": "anode", "keypoints": keypoints}],
            "annotations": [{"id": 1, "image_id": 7, "category_id": 3, **fields} for fields in annotations],
        }
    )


def voc(*box, filename="a"):
    edges = "".join(
        f"<{edge}>{value}</{edge}>"
        for edge, value in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=False)
    )
    return (
        f"<annotation><filename>{filename}</filename><size><width>100</width><height>50</height></size>"
        f"<object><name>dirt</name><difficult/><bndbox>{edges}</bndbox></object></annotation>"
    )


def labelme(kind, points, **fields):
    shapes = [{"label": "dirt", "shape_type": kind, "points": points}]
    return json.dumps({"shapes": shapes, "imagePath": "a.png", "imageData": None} | fields)


def answer(value, kind="keypointlabels", **fields):
    size = {"original_width": 100, "original_height": 50}
    return {
        "result": [{"from_name": "label", "type": kind, "value": {**value, kind: ["anode"]}, **size}],
        **fields,
    }


def tasks(*annotations, image="a.png", **fields):
    return {"tasks.json": json.dumps([{"data": {"image": image}, "annotations": annotations, **fields}])}


def test_pbd5k_holds_pixel_indices_and_predictions_omit_a_level():
    files = {
        "neg_location/a.b.npy": npy(np.asfortranarray([[0, 0], [9, 4]])),
        "pos_location/a.b.npy": npy([]),
    }
    assert shapes_in(files) == {"anode": [[0.5, 0.5], [9.5, 4.5]]}
    assert (
        read_files(files | {"img/a.b.BMP": b"", "crop_mask/a.b.png": b""}).records[0].image.name
        == "img/a.b.BMP"
    )


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (npy(np.array([{}], object), allow_pickle=True), "never loaded"),
        (npy([[1, 2, 3]]), "shape (1, 3)"),
        (npy([[1, 2]])[:-1], "cut short"),
        (b"text", "not a NumPy array"),
    ],
)
def test_pbd5k_refuses_what_is_not_points(content, reason):
    assert reason in complaint({"neg_location/all/a.npy": content, "pos_location/all/a.npy": npy([])})


def test_pbd5k_needs_both_polarities():
    assert "pos_location" in complaint({"neg_location/all/a.npy": npy([[1, 2]])})


def test_coco_keypoints_are_indices_and_boxes_are_continuous():
    files = {"a.json": coco({"keypoints": [4, 9, 2], "bbox": [1, 2, 10, 20.5]})}
    assert shapes_in(files) == {"anode": [[4.5, 9.5]]}
    assert shapes_in(files, "box") == {"anode": [[1, 2, 11, 22.5]]}


def test_coco_padded_rows_of_keypoints():
    files = {"a.json": coco({"keypoints": [4, 9, 2, 5, 19, 1, 0, 0, 0]}, keypoints=["1", "2", "3"])}
    assert shapes_in(files) == {"anode": [[4.5, 9.5], [5.5, 19.5]]}


def test_coco_names_a_dangling_reference():
    assert "image 8" in complaint({"a.json": coco({"image_id": 8, "keypoints": [1, 1, 2]})})


def test_coco_files_of_each_split_find_their_own_images():
    files = {f"annotations/instances_{name}2017.json": coco() for name in ("train", "val")}
    found = read_files(files | {"train2017/a.png": b"", "val2017/a.png": b""})
    assert [(record.split, record.image.name) for record in found.records] == [
        ("train", "train2017/a.png"),
        ("validation", "val2017/a.png"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_json_as_windows_saves_it(encoding):
    text = json.dumps(json.loads(coco({"keypoints": [4, 9, 2]})), indent=2).replace("\n", "\r\n")
    assert shapes_in({"A.JSON": text.encode(encoding)}) == {"anode": [[4.5, 9.5]]}


def test_broken_json_is_located():
    assert "line 1" in complaint({"a.json": coco({"keypoints": [4, 9, 2]})[:-5]})


@pytest.mark.parametrize(
    ("names", "row", "geometry", "expected"),
    [
        ("names: [no, dirt]", "0 0.5 0.5 0.2 0.4", "box", {"no": [[40, 15, 60, 35]]}),
        ("names: {1: dirt}", "1 0.1 0.2 0.5 0.2 0.3 0.8", "box", {"dirt": [[10, 10, 50, 40]]}),
        ("names: [a]\nkpt_shape: [1, 2]", "0 0.5 0.5 0.2 0.4 0.1 0.2", "box", {"a": [[40, 15, 60, 35]]}),
        ("names: [a]\nkpt_shape: [1, 2]", "0 0.5 0.5 0.2 0.4 0.1 0.2", "point", {"a": [[10, 10]]}),
        ("", "3 0.5 0.5 0.2 0.4 0.1 0.2 2 0 0 0", "point", {"3": [[10, 10]]}),
    ],
)
def test_yolo_rows(names, row, geometry, expected):
    assert shapes_in({"data.yaml": names, "labels/a.txt": f"\ufeff{row}\r\n\r\n"}, geometry) == expected


def test_yolo_pairs_by_stem_and_an_empty_file_means_no_objects():
    files = {
        "classes.txt": "dirt\n",
        "labels/train/a.txt": "",
        "labels/val/a.txt": "0 .5 .5 .1 .1",
        "train.txt": "a.jpg",
    }
    found = read_files(files | {"images/train/a.jpg": b"", "images/val/a.PNG": b""}, "box")
    assert [(record.image.name, len(record.shapes)) for record in found.records] == [
        ("images/train/a.jpg", 0),
        ("images/val/a.PNG", 1),
    ]


@pytest.mark.parametrize(
    ("row", "reason"), [("0 50 25 10 10", "in pixels"), ("1 .5 .5 .1 .1", "class 1"), ("0 .5", "2 values")]
)
def test_yolo_names_the_bad_line(row, reason):
    message = complaint({"classes.txt": "dirt", "a.txt": f"0 .5 .5 .1 .1\n{row}"}, "box")
    assert "Line 2" in message
    assert reason in message


def test_a_stem_that_fits_two_images_is_not_guessed():
    assert "fits 2 images" in complaint({"x.txt": "0 .5 .5 .1 .1", "x.jpg": b"", "x.png": b""}, "box")


def test_cvat_elements_hold_many_points_and_boxes_may_be_turned():
    text = (
        '<annotations><image id="5" name="a.png" width="100" height="50">'
        '<points label="anode" points="1.5,2;3,4"/>'
        '<box label="dirt" xtl="40" ytl="20" xbr="60" ybr="30" rotation="90"/></image></annotations>'
    )
    assert shapes_in({"a.xml": text}) == {"anode": [[1.5, 2], [3, 4]]}
    assert shapes_in({"a.xml": text}, "box") == {"dirt": [[45, 15, 55, 35]]}


def test_xml_reads_no_other_file(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    text = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{tmp_path}/private.txt">]>' + voc(1, 1, 5, 5, filename="&x;")
    assert "XML is broken" in complaint({"a.xml": text}, "box")


@pytest.mark.parametrize(
    ("box", "expected"),
    [((1, 1, 100, 50), [0, 0, 100, 50]), ((0, 0, 9, 9), [0, 0, 9, 9]), ((5.5, 3, 5.5, 9), [4.5, 2, 5.5, 9])],
)
def test_voc_counts_from_one_and_includes_both_ends(box, expected):
    assert shapes_in({"a.xml": voc(*box)}, "box") == {"dirt": [expected]}


def test_voc_trusts_its_own_name_over_a_stale_filename():
    found = read_files(
        {"new.xml": voc(1, 1, 5, 5, filename="old.jpg"), "new.jpg": b"", "old.jpg": b""}, "box"
    )
    assert found.records[0].image.name == "new.jpg"


def test_labels_for_another_size_are_refused_with_a_hint_about_rotation():
    with pytest.raises(InputError, match=r"100 × 50 pixels, not 50 × 100.*EXIF"):
        shapes_in({"a.xml": voc(1, 1, 5, 5)}, "box", size=(50, 100))


@pytest.mark.parametrize("corners", [[[30, 5], [10, 25]], [[10, 5], [30, 5], [30, 25], [10, 25]]])
def test_labelme_rectangles_have_two_corners_in_any_order_or_four(corners):
    assert shapes_in({"a.json": labelme("rectangle", corners)}, "box") == {"dirt": [[10, 5, 30, 25]]}


def test_labelme_paths_may_use_backslashes_and_images_may_be_inside():
    content = picture(4, 4)
    text = labelme(
        "point", [[1, 2]], imagePath="..\\pics\\a.png", imageData=base64.b64encode(content).decode()
    )
    assert (
        read_files({"json/a.json": text, "pics/a.png": b"", "old/a.png": b""}).records[0].image.name
        == "pics/a.png"
    )
    assert read_files({"json/a.json": text}).records[0].embedded.read() == content


def test_label_studio_takes_the_latest_answer_that_was_not_cancelled():
    early, late = (
        answer({"x": x, "y": 50, "width": 9}, updated_at=day) for x, day in [(10, "2024"), (20, "2025")]
    )
    cancelled = answer({"x": 30, "y": 50}, updated_at="2026", was_cancelled=True)
    assert shapes_in(tasks(late, early, cancelled)) == {"anode": [[20, 25]]}
    assert shapes_in(tasks(late, early | {"ground_truth": True})) == {"anode": [[10, 25]]}
    assert read_files(tasks(cancelled)).records[0].is_unlabeled
    assert read_files(tasks(predictions=[early])).records[0].is_prediction


def test_label_studio_uploads_carry_a_prefix_and_are_url_encoded():
    files = tasks(answer({"x": 1, "y": 1}), image="/data/upload/3/0a1b2c3d-d%C3%A9cran%201.png")
    assert read_files(files | {"décran 1.png": b""}).records[0].image.name == "décran 1.png"


def test_label_studio_turns_rectangles_about_their_first_corner():
    box = answer({"x": 50, "y": 20, "width": 20, "height": 20, "rotation": 90}, "rectanglelabels")
    assert shapes_in(tasks(box), "box") == {"anode": [[40, 10, 50, 30]]}


def test_label_studio_counts_shapes_that_it_cannot_read_and_not_remarks():
    drawn, chosen = (read_files(tasks(answer({}, kind)), "box") for kind in ("bitmasklabels", "choices"))
    assert (drawn.records[0].ignored, chosen.records[0].ignored) == (["bitmask"], [])


@pytest.mark.parametrize("typed", ["de\u0301cran 1.png", "décran\xa01.png"])
def test_names_match_however_accents_and_spaces_are_typed(typed):
    found = read_files({"labels.csv": f"image,label,x,y\n{typed},anode,1,2", "décran 1.png": b""})
    assert found.records[0].image.name == "décran 1.png"


def with_catalogue(page="0", width="2000", split="test", grade="tough"):
    row = f"e\u0301.png\tb.png\tab\t{page}\t{width}\t50\tblur\t{split}\t{grade}"
    return read_files(
        {"labels.csv": "image,label,x,y\né.png,anode,1,2", "images.tsv": header(False) + row.encode()}
    )


@pytest.mark.parametrize(
    "cells", [{"page": "0.0"}, {"width": "2\xa0000"}, {"split": "Test", "grade": "Tough"}]
)
def test_a_catalogue_that_a_spreadsheet_saved(cells):
    [record] = with_catalogue(**cells).records
    assert (record.origin, record.size, record.split, record.grade) == (
        ("ab", 0),
        (2000, 50),
        "test",
        "tough",
    )


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"width": "2.000"}, "thousands mark"),
        ({"split": "holdout"}, "not a split"),
        ({"grade": "x"}, "not a grade"),
    ],
)
def test_what_is_wrong_in_a_catalogue_is_named(cells, reason):
    assert reason in with_catalogue(**cells).problems[0].reason


def test_two_formats_at_once_need_a_choice():
    files = {"a.xml": voc(1, 1, 5, 5), "a.txt": "0 .5 .5 .1 .1"}
    with pytest.raises(InputError, match=r"several formats here \(yolo, voc\)"):
        read_files(files, "box")
    assert shapes_in(files, "box", "voc") == {"dirt": [[0, 0, 5, 5]]}


def test_an_oversized_label_file_is_refused_unread(tmp_path):
    with (tmp_path / "labels.json").open("wb") as file:
        file.truncate(501 * 10**6)
    with pytest.raises(InputError, match="at most 500 MB"), read(tmp_path, "box"):
        pass


def test_a_damaged_archive_says_so(tmp_path):
    (tmp_path / "labels.zip").write_bytes(b"PK")
    with pytest.raises(InputError, match="damaged"), read(tmp_path / "labels.zip", "box"):
        pass


@pytest.mark.parametrize(
    ("path", "geometry", "format", "images", "counts"),
    [
        ("formats/coco_keypoints", "box", "coco", 4, {"person": 14}),
        ("formats/coco_keypoints", "point", "coco", 4, {"nose": 11, "left_ear": 6}),
        ("formats/cvat/datumaro/for_images/export_project", "point", "cvat", 6, {"label2": 9}),
        ("formats/cvat/datumaro/for_images/export_task", "box", "cvat", 2, {"label1": 1}),
        ("formats/label_studio/test_export_coco", "point", "labelstudio", 0, {"keypoint_label1": 1}),
        ("formats/label_studio/test_export_yolo", "box", "labelstudio", 0, {"parasites": 1, "white": 3}),
        ("formats/labelimg_voc", "box", "voc", 5, {"ace": 1, "king": 5, "queen": 1, "jack": 4}),
        ("formats/labelme", "box", "labelme", 5, {"person": 6, "bus": 2, "rectangle": 2}),
        ("formats/yolo", "box", "yolo", 7, {"closed_door": 10, "opened_door": 1, "bus": 8, "number": 6}),
        ("surface/NEU-DET.zip", "box", "voc", 1440, {"crazing": 547, "rolled-in_scale": 506}),
    ],
)
def test_other_tools_real_files(shared_data, path, geometry, format, images, counts):
    with read(shared_data / path, geometry) as found:
        assert (found.format, found.problems) == (format, [])
        assert len({record.image.name for record in found.records if record.image}) == images
        assert counts.items() <= found.label_counts().items()


@pytest.mark.parametrize("box", [(5.5, 9, 5.5, 3), (61, 21, 30, 20)])
def test_voc_names_a_box_that_ends_before_it_starts(box):
    assert "ends before it starts" in complaint({"a.xml": voc(*box)}, "box")


def test_coco_numbered_keypoints_belong_to_their_category():
    document = json.loads(coco({"keypoints": [4, 9, 2, 5, 19, 2]}, keypoints=["tip_1", "tip_2"]))
    document["categories"].append({"id": 4, "name": "cathode", "keypoints": ["tip_1", "tip_2"]})
    document["annotations"].append({"image_id": 7, "category_id": 4, "keypoints": [1, 14, 2, 0, 0, 0]})
    expected = {"anode": [[4.5, 9.5], [5.5, 19.5]], "cathode": [[1.5, 14.5]]}
    assert shapes_in({"a.json": json.dumps(document)}) == expected


def test_a_null_coordinate_is_named():
    reason = complaint({"a.json": labelme("rectangle", [[1, None], [3, 4]])}, "box")
    assert reason == "Shape 1 (dirt) has a coordinate that is not a number."


@pytest.mark.parametrize(
    ("label", "encoding"), [("划痕", "gbk"), ("스크래치", "cp949"), ("ピンホール", "cp932")]
)
def test_code_pages_are_guessed_and_the_guess_is_told(label, encoding):
    for name, text in (("a.xml", voc(1, 1, 5, 5)), ("a.json", labelme("rectangle", [[0, 0], [5, 5]]))):
        one_line = text.replace("dirt", label)
        # Labeling tools write each field on a line of its own.
        as_tools_write = one_line.replace("><", ">\n<").replace(", ", ",\n")
        found = read_files({name: as_tools_write.encode(encoding)}, "box")
        assert list(found.label_counts()) == [label]
        assert found.guessed_encoding

        files = {name: one_line.encode(encoding)}
        assert read_files(files, "box").guessed_encoding
        assert list(read_files(files, "box", encoding=encoding).label_counts()) == [label]


def test_a_declared_encoding_is_obeyed():
    text = '<?xml version="1.0" encoding="Big5"?>' + voc(1, 1, 5, 5).replace("dirt", "刮痕")
    found = read_files({"a.xml": text.encode("big5")}, "box")
    assert (list(found.label_counts()), found.guessed_encoding) == (["刮痕"], "")
