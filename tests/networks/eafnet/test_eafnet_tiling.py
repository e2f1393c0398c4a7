"""Tiling, around a stand-in network that boxes every bright patch on its canvas."""

import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from mlworker.eafnet.batches import EMPTY_TILES, read_scenes
from mlworker.eafnet.canvas import Canvas
from mlworker.eafnet.detector import Detector, DetectorConfig
from mlworker.eafnet.tiling import tiles_of
from mlworker.recipe import Example

CELLS = 64


def bright_patches(canvases):
    scores, boxes = np.zeros((len(canvases), CELLS, 1)), np.zeros((len(canvases), CELLS, 4))
    for number, canvas in enumerate(canvases):
        stats = cv2.connectedComponentsWithStats((canvas[..., 0] > 160).astype(np.uint8))[2]
        for cell, (x, y, width, height, _) in enumerate(stats[1:]):
            scores[number, cell], boxes[number, cell] = 0.8, (x, y, x + width, y + height)
    return scores, boxes, np.zeros((len(canvases), 2))


def photograph(*boxes, size=(2000, 1500)):
    pixels = np.zeros(size[::-1], np.uint8)
    for left, top, right, bottom in boxes:
        pixels[top:bottom, left:right] = 255
    return pixels


def config(tile_scale=1.0):
    return DetectorConfig(["holes"], Canvas(256, 256), tile_scale)


def found(pixels, tile_scale=1.0):
    [prediction] = Detector(bright_patches, config(tile_scale)).predict([pixels])
    return sorted(prediction.shapes.get("holes", np.empty((0, 4))).tolist())


def test_a_pinhole_is_found_once_wherever_it_lies_and_lost_without_tiles():
    starts = [(0, 0), (1994, 1494), *((20 + 31 * n, 23 * n) for n in range(60))]
    pinholes = sorted([x, y, x + 6, y + 6] for x, y in starts)
    np.testing.assert_allclose(found(photograph(*pinholes)), pinholes, atol=1e-9)
    assert found(photograph(*pinholes), tile_scale=None) == []


@pytest.mark.parametrize(
    ("box", "slack"),
    [
        ([200, 200, 300, 280], 4),
        ([300, 200, 1700, 1300], 8),
        ([100, 700, 1500, 701], 0),
        ([230, 50, 231, 900], 0),
    ],
)
def test_a_defect_that_crosses_tiles_gets_one_box(box, slack):
    np.testing.assert_allclose(found(photograph(box)), [box], atol=slack)


@pytest.mark.parametrize("size", [(1, 1), (100, 90), (257, 256), (5000, 40), (40, 5000)])
@pytest.mark.parametrize("scale", [1.0, 0.37])
def test_tiles_fit_the_canvas_and_cover_any_photograph(size, scale):
    tiles = list(tiles_of(photograph(size=size), Canvas(256, 256), scale))
    covered = np.zeros(size[::-1], bool)
    for tile in (tile for tile in tiles if not tile.is_coarse):
        left, top, right, bottom = tile.window.round().astype(int)
        covered[top:bottom, left:right] = True
    assert covered.all()
    assert max(max(tile.image.shape[:2]) for tile in tiles) <= 256
    assert tiles[-1].window.tolist() == [0, 0, *size]


def test_training_sees_each_defect_at_full_size_and_few_empty_tiles(tmp_path):
    box = [1000, 700, 1006, 706]
    Image.fromarray(photograph(box)).save(tmp_path / "casing.png")
    example = Example(tmp_path / "casing.png", 0, {"holes": np.array([box], float)})
    scenes = read_scenes([example], config(), tmp_path, seed=0)
    [(image, [row])] = [scene for scene in scenes if len(scene.rows)]
    left, top, right, bottom, _ = row.astype(int)
    assert image[top:bottom, left:right].sum() == image.sum() == 6 * 6 * 3 * 255
    assert len(scenes) == 1 + EMPTY_TILES


def test_the_detector_needs_no_torch():
    code = "import sys, mlworker.eafnet.detector; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
