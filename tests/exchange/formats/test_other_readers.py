"""Exports, as other tools' own readers see them."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from labeling.formats import write
from tests.exchange.formats.support import CLASSES, HEIGHT, WIDTH, dataset, item, sample_shapes

# What Datumaro adds to our coordinates, and to how many pixels it agrees. It has no points in YOLO or VOC.
DATUMARO = {
    ("coco", "point"): (-0.5, 0.01),
    ("coco", "box"): (0, 0.01),
    ("cvat", "point"): (0, 0.01),
    ("cvat", "box"): (0, 0.01),
    ("yolo", "box"): (0, 0.01),
    # It keeps VOC's numbers as written, so the minima still count from 1.
    ("voc", "box"): ([1, 1, 0, 0], 0.5),
}


@pytest.fixture(scope="module")
def read_by_others(tmp_path_factory):
    python = os.environ.get("PLATEMARK_READERS_PYTHON")
    if not python:
        pytest.skip("set PLATEMARK_READERS_PYTHON to an environment with tests/readers-requirements.txt")
    root = tmp_path_factory.mktemp("exports")
    for format, geometry in [*DATUMARO, ("labelstudio", "point"), ("labelstudio", "box")]:
        for split in ("", "train") if format != "labelstudio" else ("",):
            items = [
                item(sample_shapes(geometry), "décran.png", split=split),
                item({}, "none.png", split=split and "test"),
            ]
            write(format, dataset(geometry, items), root / f"{format}-{geometry}-{split}")
    subprocess.run([python, "-I", Path(__file__).with_name("other_readers.py"), root], check=True)
    return json.loads((root / "read.json").read_text())


@pytest.mark.parametrize("split", ["", "train"])
@pytest.mark.parametrize(("format", "geometry"), DATUMARO)
def test_datumaro(read_by_others, format, geometry, split):
    images = read_by_others[f"{format}-{geometry}-{split}"]
    offset, precision = DATUMARO[format, geometry]
    assert (set(images), images["décran"]["size"]) == ({"décran", "none"}, [WIDTH, HEIGHT])
    for key, rows in sample_shapes(geometry).items():
        theirs = images["décran"]["points" if geometry == "point" else "bbox"][CLASSES[geometry][key]]
        np.testing.assert_allclose(theirs, np.add(rows, offset), rtol=0, atol=precision)


@pytest.mark.parametrize("geometry", ["point", "box"])
def test_label_studio_sdk(read_by_others, geometry):
    read = read_by_others[f"labelstudio-{geometry}-"]
    assert read["valid"]
    theirs = [
        [value["x"] * value["original_width"], value["y"] * value["original_height"]]
        for value in read["tasks"][0]["label"]
    ]
    ours = np.concatenate(list(sample_shapes(geometry).values()))[:, :2]
    np.testing.assert_allclose(np.divide(theirs, 100), ours, rtol=0, atol=0.001)


@pytest.mark.parametrize(("geometry", "task"), [("point", "keypoints"), ("box", "bbox")])
def test_pycocotools_scores_an_export_against_itself_as_perfect(geometry, task, tmp_path):
    shapes = {key: rows[:10] for key, rows in sample_shapes(geometry).items()}
    write("coco", dataset(geometry, [item(shapes), item({}), item(shapes)]), tmp_path / "out")
    truth = COCO(next((tmp_path / "out/annotations").iterdir()))
    assert sorted(truth.anns) == list(range(1, 2 * sum(map(len, shapes.values())) + 1))
    answers = [
        {key: mark[key] for key in ("image_id", "category_id", task)} | {"score": 1}
        for mark in truth.anns.values()
    ]
    scorer = COCOeval(truth, truth.loadRes(answers), task)
    scorer.params.kpt_oks_sigmas = np.array([0.05])
    scorer.evaluate()
    scorer.accumulate()
    scorer.summarize()
    assert scorer.stats[0] == pytest.approx(1)
