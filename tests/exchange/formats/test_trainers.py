"""The rules by which Ultralytics' loader keeps or drops what an export holds."""

import io
import json

import cv2
import numpy as np
import pytest
import tifffile

from labeling.formats import write
from labeling.formats.images import png
from tests.exchange.formats.support import dataset, item

TRAINING_SIDE = 640
# After shrinking, a box must be wider and higher than this.
LEAST_BOX = 2


@pytest.mark.parametrize("size", [(300, 200), (2448, 2048), (4000, 3000), (9000, 500)])
def test_every_point_keeps_a_box_at_training_size(tmp_path, size):
    points = np.array([(0, 0), (0.5, 0.25), (1, 1), (1, 0.5)]) * size
    for format in ("yolo", "coco"):
        write(format, dataset("point", [item({"anode": points}, content=None, size=size)]), tmp_path / format)
    rows = np.loadtxt(tmp_path / "yolo/labels/cell.txt")
    assert rows.shape == (4, 8)
    assert (rows[:, 1:3] - rows[:, 3:5] / 2).min() >= 0
    assert (rows[:, 1:3] + rows[:, 3:5] / 2).max() <= 1
    np.testing.assert_allclose(rows[:, 5:7] * size, points, atol=0.01)

    document = json.loads((tmp_path / "coco/annotations/person_keypoints_default.json").read_text())
    for sides in (rows[:, 3:5] * size, np.array([one["bbox"][2:] for one in document["annotations"]])):
        assert sides.min() >= 0.01 * max(size) - 0.01
        assert sides.min() * TRAINING_SIDE / max(size) > LEAST_BOX


@pytest.mark.parametrize("name", ["cell.png", "cell.tif"])
def test_twelve_bits_are_visible_to_a_reader_of_eight(tmp_path, name):
    ramp, file = np.arange(4096, dtype=np.uint16).reshape(64, 64), io.BytesIO()
    tifffile.imwrite(file, ramp)
    content = png(ramp) if name.endswith("png") else file.getvalue()
    write("yolo", dataset("box", [item({}, name, content, (64, 64))]), tmp_path / "out")
    exported = str(tmp_path / "out/images/cell.png")
    assert len(np.unique(cv2.imread(exported))) == 256
    assert len(np.unique(cv2.imread(exported, cv2.IMREAD_UNCHANGED))) == 4096
