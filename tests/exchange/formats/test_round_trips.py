import hashlib
import io
import json
import zipfile

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from labeling.errors import InputError
from labeling.formats import archive, json_documents, read, write
from labeling.imaging.decoding import read_image
from labeling.imaging.tone import to_full_scale
from tests.exchange.formats.support import (
    CASES,
    CLASSES,
    HEIGHT,
    WIDTH,
    dataset,
    item,
    picture,
    sample_shapes,
)

# Pixels by which a coordinate may move: these two formats hold whole pixels.
PRECISION = {"pbd5k": 0.5, "voc": 0.5}
FINE = 0.002


def assert_same(record, shapes, format, geometry, size=(WIDTH, HEIGHT)):
    back = record.in_pixels(*size)
    assert set(back) == {CLASSES[geometry][key] for key in shapes}
    for key, rows in shapes.items():
        np.testing.assert_allclose(
            back[CLASSES[geometry][key]], rows, rtol=0, atol=PRECISION.get(format, FINE)
        )


@pytest.mark.parametrize("geometry", ["point", "box"])
@pytest.mark.parametrize("format", ["coco", "labelstudio"])
def test_large_json_is_read_as_a_stream_with_the_same_result(format, geometry, tmp_path, monkeypatch):
    monkeypatch.setattr(json_documents, "WHOLE_BYTES", 0)
    monkeypatch.setattr(json_documents, "CHUNK_CHARACTERS", 100)
    monkeypatch.setattr(json_documents.JsonDocument, "whole", None)
    shapes = sample_shapes(geometry)
    write(format, dataset(geometry, iter([item(shapes, "电芯.png")])), tmp_path / "out")
    largest = max(tmp_path.rglob("*.json"), key=lambda path: path.stat().st_size)
    for path in set(tmp_path.rglob("*.json")) - {largest}:
        path.unlink()
    text = largest.read_text("utf-8")
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        largest.write_text(text, encoding)
        with read(tmp_path / "out", geometry) as found:
            assert [record.stem for record in found.records] == ["电芯"]
        assert_same(found.records[0], shapes, format, geometry)
    largest.write_text(text[:-10], "utf-8")
    with read(tmp_path / "out", geometry) as found:
        assert (found.records, found.problems[0].reason[:18]) == ([], "The JSON is broken")


@pytest.mark.parametrize("target", ["out", "out.zip"])
@pytest.mark.parametrize(("format", "geometry"), CASES)
def test_count_order_and_coordinates_survive(format, geometry, target, tmp_path):
    shapes = sample_shapes(geometry)
    write(
        format,
        dataset(geometry, iter([item(shapes, attributes=["blur", "T"]), item({}, "none.png")])),
        tmp_path / target,
    )
    with read(tmp_path / target, geometry) as found:
        assert (found.format, found.problems) == (format, [])
        records = {record.stem: record for record in found.records}
        assert records["cell"].image_size() == (WIDTH, HEIGHT)
    assert_same(records["cell"], shapes, format, geometry)
    assert records["cell"].attributes == ["blur", "T"]
    assert records["none"].shapes == {}


@pytest.mark.parametrize(("format", "geometry"), CASES)
def test_going_out_and_in_again_does_not_drift(format, geometry, tmp_path):
    shapes, trips = sample_shapes(geometry), []
    for trip in range(3):
        write(format, dataset(geometry, [item(shapes, content=None)]), tmp_path / str(trip))
        with read(tmp_path / str(trip), geometry) as found:
            back = found.records[0].in_pixels(WIDTH, HEIGHT)
        shapes = {key: back[label] for key, label in CLASSES[geometry].items()}
        trips.append(np.concatenate(list(shapes.values())))
    np.testing.assert_allclose(trips[2], trips[0], rtol=0, atol=FINE)


@pytest.mark.parametrize(("format", "geometry"), CASES)
def test_awkward_names_all_survive_and_never_collide(format, geometry, tmp_path):
    names = [
        "a/0.png",
        "b/0.png",
        "x.jpg",
        "x.png",
        "x_1.jpg",
        "X.png",
        "x__2.png",
        "测试.JPG",
        "décran 1.png",
    ]
    names += [
        "=1+1.png",
        "50% a&b, 'c';d.png",
        "classes.png",
        "manifest.png",
        "con.png",
        "cell.1",
        "长" * 150,
    ]
    key, tail = ("anode", []) if geometry == "point" else ("dirt", [20, 20])
    items = [
        item({key: [[number + 0.5 * (not tail), 3 + 0.5 * (not tail), *tail]]}, name, content, (20, 20))
        for number, name in enumerate(names)
        for content in [picture(20, 20, "JPEG" if name.lower().endswith("jpg") else "PNG", comment=name)]
    ]
    write(format, dataset(geometry, items), tmp_path / "out.zip", manifest={})
    with read(tmp_path / "out.zip", geometry) as found:
        assert found.problems == []
        records = {record.aliases[-1]: record for record in found.records}
        for original in items:
            assert_same(records[original.name], original.shapes, format, geometry, (20, 20))
            assert records[original.name].image.read() == original.open_image().read()
    exported = {name: record.image.name.rpartition("/")[2] for name, record in records.items()}
    assert (exported["测试.JPG"], exported["décran 1.png"], exported["x_1.jpg"]) == (
        "测试.JPG",
        "décran 1.png",
        "x_1.jpg",
    )
    assert len({name.casefold().rpartition(".")[0] for name in exported.values()}) == len(names)


@pytest.mark.parametrize(("format", "geometry"), CASES)
def test_splits_survive_and_equal_data_gives_equal_bytes(format, geometry, tmp_path):
    splits = ["train", "validation", "test"]
    items = [item(sample_shapes(geometry), f"{split}.png", split=split) for split in splits]
    for name in ("a.zip", "b.zip"):
        write(
            format,
            dataset(geometry, items, crops=True),
            tmp_path / name,
            "# Card",
            {"release": "v1", "images": 3},
        )
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()
    with read(tmp_path / "a.zip", geometry) as found:
        assert {record.stem: record.split for record in found.records} == dict(
            zip(splits, splits, strict=True)
        )
    with zipfile.ZipFile(tmp_path / "a.zip") as exported:
        manifest = json.loads(exported.read("manifest.json"))
        assert {file["path"]: file["sha256"] for file in manifest["files"]} == {
            name: hashlib.sha256(exported.read(name)).hexdigest() for name in exported.namelist()[:-1]
        }
    assert (manifest["version"], manifest["release"]) == (1, "v1")


def test_a_rotated_jpeg_is_exported_upright_so_that_every_tool_agrees(tmp_path):
    stored, exif, file = np.zeros((40, 60), np.uint8), Image.Exif(), io.BytesIO()
    stored[7:10, 49:52] = 255
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(stored).save(file, "JPEG", exif=exif, quality=100)
    write(
        "csv",
        dataset("point", [item({"anode": [[31.5, 50.5]]}, "turned.jpg", file.getvalue(), (40, 60))]),
        tmp_path / "out",
    )
    assert "turned.png,anode,31.5,50.5" in (tmp_path / "out/labels.csv").read_text()
    exported = Image.open(tmp_path / "out/images/turned.png")
    assert not exported.getexif()
    assert exported.getpixel((31, 50)) > 200
    np.testing.assert_array_equal(exported, read_image(file))


def test_a_page_is_exported_alone_at_full_depth(tmp_path):
    pages, file = np.arange(2 * 6 * 8, dtype=np.uint16).reshape(2, 6, 8) * 500, io.BytesIO()
    pages[0] = 0
    tifffile.imwrite(file, pages, photometric="minisblack")
    write("coco", dataset("box", [item({}, "stack.tif", file.getvalue(), (8, 6), page=1)]), tmp_path / "out")
    exported = read_image(tmp_path / "out/images/default/stack.png")
    np.testing.assert_array_equal(exported, np.linspace(0, 65535, 48).round().reshape(6, 8))


def test_a_twelve_bit_jpeg_is_exported_as_a_png_that_other_tools_open(tmp_path):
    content = imagecodecs.jpeg8_encode(np.arange(48, dtype=np.uint16).reshape(6, 8) * 80, bitspersample=12)
    write("yolo", dataset("box", [item({}, "deep.jpg", content, (8, 6))]), tmp_path / "out")
    np.testing.assert_array_equal(
        Image.open(tmp_path / "out/images/deep.png"), to_full_scale(read_image(io.BytesIO(content)))
    )


def test_pbd5k_crops_and_masks_give_the_points_back(tmp_path):
    shapes = {
        "anode": [[300.5, y + 0.5] for y in range(100, 300, 20)],
        "cathode": [[250.5, y + 0.5] for y in range(110, 290, 20)],
    }
    out = tmp_path / "out"
    write("pbd5k", dataset("point", [item(shapes)], crops=True), out)
    assert np.load(out / "neg_location/all/cell.npy")[:2].tolist() == [[300, 100], [300, 120]]
    zone = read_image(out / "crop_mask/cell.png") > 0
    np.testing.assert_array_equal(
        read_image(out / "img_crop/cell.png").ravel(), read_image(out / "img/cell.png")[zone]
    )
    assert np.count_nonzero(read_image(out / "neg_line_mask_crop/cell.png")) == 181

    for file in out.glob("*_location/all/*"):
        file.unlink()
    with read(out, "point") as found:
        assert found.records[0].image.name == "img/cell.png"
        assert {key: rows.tolist() for key, rows in found.records[0].shapes.items()} == shapes

    (out / "img/cell.png").unlink()
    with read(out, "point") as found:
        assert found.records[0].image.name == "img_crop/cell.png"
        assert (found.records[0].shapes["anode"] + np.argwhere(zone)[0][::-1]).tolist() == shapes["anode"]


def test_pbd5k_repeats_test_labels_under_their_grade(tmp_path):
    write(
        "pbd5k",
        dataset("point", [item(sample_shapes("point"), split="test", grade="tough")]),
        tmp_path / "out",
    )
    folder = tmp_path / "out/test/pos_location"
    assert (folder / "tough/cell.npy").read_bytes() == (folder / "all/cell.npy").read_bytes()
    (tmp_path / "out/images.tsv").unlink()
    with read(tmp_path / "out", "point") as found:
        assert [(record.split, record.grade) for record in found.records] == [("test", "tough")]


@settings(max_examples=40)
@given(st.integers(1, 5000), st.lists(st.floats(0, 1), min_size=2, max_size=2, unique=True))
def test_yolo_never_writes_a_value_or_an_edge_out_of_range(tmp_path_factory, side, ends):
    low, high = (end * side for end in sorted(ends))
    out = tmp_path_factory.mktemp("yolo")
    write(
        "yolo", dataset("box", [item({"dirt": [[low, 0, high, side]]}, content=None, size=(side, side))]), out
    )
    _, x, y, width, height = (
        round(float(cell) * 10**6) for cell in (out / "labels/cell.txt").read_text().split()
    )
    assert min(2 * x - width, 2 * y - height) >= 0
    assert max(2 * x + width, 2 * y + height) <= 2 * 10**6


def test_exported_text_cannot_become_a_formula(tmp_path):
    write("csv", dataset("point", [item({"anode": [[1, 2]]}, "=a;@b.png")]), tmp_path / "out")
    assert (tmp_path / "out/labels.csv").read_text().splitlines()[1] == '"\'=a;@b.png",anode,1.0,2.0'
    assert (
        (tmp_path / "out/images.tsv").read_text().splitlines()[1].startswith('"\'=a;@b.png"\t"\'=a;@b.png"')
    )


@pytest.mark.parametrize("target", ["out", "out.zip"])
def test_a_failed_export_leaves_nothing(target, tmp_path):
    with pytest.raises(InputError, match=r"bad\.png: The file is not"):
        write("coco", dataset("box", [item({}), item({}, "bad.png", b"damaged")]), tmp_path / target)
    assert list(tmp_path.iterdir()) == []


def test_an_export_never_overwrites(tmp_path):
    (tmp_path / "mine.txt").write_text("work")
    with pytest.raises(InputError, match="exists already"):
        write("coco", dataset("box", [item({})]), tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["mine.txt"]


def test_pbd5k_is_refused_for_boxes(tmp_path):
    with pytest.raises(InputError, match="not a format for box labels"):
        write("pbd5k", dataset("box", []), tmp_path / "out")


def test_zips_of_many_files_large_files_and_far_offsets(tmp_path):
    with (tmp_path / "big.zip").open("wb") as file:
        writer = archive.ZipWriter(file, io.BytesIO())
        for number in range(2**16):
            writer.add(str(number), [b"x"], 1, compress=False)
        # A hole takes no disk, and stands in for four gigabytes of images.
        file.seek(2**32)
        writer.add("far", [b"away" * 9], 36, compress=True)
        writer.add("large", [b"claimed"], 2**32, compress=True)
        writer.finish()
    with zipfile.ZipFile(tmp_path / "big.zip") as big:
        assert (len(big.namelist()), big.read("65535"), big.read("far")) == (2**16 + 2, b"x", b"away" * 9)
        assert (big.getinfo("large").file_size, big.read("large")) == (2**32, b"claimed")
