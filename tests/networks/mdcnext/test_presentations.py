"""The starter reads a stack however it is presented, and makes no claim about a frame that it cannot read."""

import cv2
import numpy as np
import pytest

from labeling.geometry.stack import stacks_of
from labeling.imaging.decoding import read_image
from labeling.inspection.limits import Setup
from labeling.inspection.verdict import inspect
from labeling.simulation import presentation
from labeling.simulation.decoys import decoy
from labeling.simulation.presentation import Presented
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from mlworker.mdcnext.integrity import judge
from mlworker.mdcnext.model import STARTER
from mlworker.mdcnext.recipe import RECIPE
from tests.support.tips import counts

PRESENTATIONS = {
    "inverted": presentation.inverted,
    "turned 28": lambda frame: presentation.turned(frame, np.radians(28), 0),
    "turned 45": lambda frame: presentation.turned(frame, np.radians(45), 255),
    "turned 140": lambda frame: presentation.turned(frame, np.radians(140), None),
    "side by side": lambda frame: presentation.doubled(frame, axis=0, mirrored=False),
    "one above the other": lambda frame: presentation.doubled(frame, axis=1, mirrored=True),
}


@pytest.fixture(scope="module")
def predictor():
    return RECIPE.load(STARTER)


@pytest.fixture(scope="module")
def real(shared_data):
    def read(start):
        [path] = (shared_data / "xray" / "img").glob(f"{start}*")
        return read_image(path)

    return read


def verdict(predictor, pixels):
    return inspect(Setup("endpoints"), predictor.predict([pixels])[0], pixels)["verdict"]


@pytest.mark.parametrize("name", PRESENTATIONS)
def test_a_real_cell_keeps_its_counts_and_stays_in_the_pool(predictor, real, name):
    pixels = PRESENTATIONS[name](Presented(real("15-55-00"), [])).pixels
    [prediction] = predictor.predict([pixels])
    cells = 2 if name in ("side by side", "one above the other") else 1
    assert [counts(stack.shapes) for stack in stacks_of(prediction.shapes)] == [(22, 21)] * cells
    assert not prediction.problems
    assert judge(pixels).verdict == "ok"


@pytest.mark.parametrize("start", ["10-25-02", "14-23-18", "15-00-35"])
def test_a_forked_first_anode_counts_once(predictor, real, start):
    assert counts(predictor.predict([real(start)])[0].shapes) == (21, 20)


@pytest.mark.parametrize("name", ["float-hot-pixel.tif", "padded.tif", "twelve-bit-caption.tif"])
def test_artefacts_do_not_change_the_counts(predictor, shared_data, name):
    plain, marred = (read_image(shared_data / "reports" / "images" / file) for file in ("plain.png", name))
    assert len({counts(prediction.shapes) for prediction in predictor.predict([plain, marred])}) == 1
    assert judge(marred).verdict == "ok"


@pytest.mark.parametrize("direction", ["up", "down"])
def test_both_sides_of_a_ct_slice_are_marked(predictor, direction):
    frame = simulate(0, Product.wound(2, is_ct=True, direction=direction), defect="none")
    [prediction] = predictor.predict([frame.pixels])
    found, true = ([counts(stack.shapes) for stack in stacks_of(one.shapes)] for one in (prediction, frame))
    assert len(true) == 2
    assert found == true


@pytest.mark.parametrize("seed", range(6))
def test_a_picture_of_something_else_is_kept_but_never_judged(predictor, seed):
    pixels = decoy(np.random.default_rng(seed))
    assert verdict(predictor, pixels) == "RECHECK"
    assert judge(pixels).unrecognised


@pytest.mark.parametrize("start", ["15-55-00", "YXTP00356"])
def test_a_stack_with_a_third_cut_off_is_not_judged(predictor, real, start):
    pixels = real(start)
    tips = predictor.predict([pixels])[0].shapes["anode"]
    assert verdict(predictor, pixels) == "OK"
    assert verdict(predictor, pixels[: int(np.quantile(tips[:, 1], 2 / 3))]) == "RECHECK"


def test_a_dragged_box_gets_the_points_of_its_own_stack(predictor):
    frame = simulate(0, Product.small())
    twice = presentation.doubled(Presented(frame.pixels, []), axis=1, mirrored=False).pixels
    below = np.array([0, len(frame.pixels)])
    prediction = predictor.predict_in(twice, tuple(np.add(frame.region, np.tile(below, 2))))
    np.testing.assert_allclose(prediction.shapes["anode"], frame.shapes["anode"] + below, atol=frame.pitch)


@pytest.mark.parametrize(
    ("start", "expected"),
    [("15-55-00", {"clear", "long"}), ("14-17-24", {"blur", "long"}), ("YXTP00356", {"clear", "close"})],
)
def test_clarity_and_shot_are_suggested(predictor, real, start, expected):
    assert predictor.predict([real(start)])[0].attributes - {"TRI"} == expected


def test_a_tray_is_suggested_only_where_there_is_one(predictor, real):
    with_tray, without = predictor.predict([real("10-16-34"), real("15-55-00")])
    assert "TRI" in with_tray.attributes - without.attributes


@pytest.mark.parametrize("pitch", [7, 10, 16])
def test_a_drawn_comb_is_never_judged(predictor, pitch):
    pixels = np.full((480, 480), 220, np.uint8)
    pixels[60 : 60 + 20 * pitch + 3, :250] = 15
    for row in 60 + pitch * np.arange(21):
        pixels[row : row + 3, 250:350] = 40
    assert verdict(predictor, cv2.GaussianBlur(pixels, (0, 0), 1)) == "RECHECK"


@pytest.mark.parametrize("start", ["10-16-47", "10-25-02", "16-44-04", "16-47-06", "21-55-49"])
def test_a_stack_that_runs_into_a_shadow_is_not_judged(predictor, real, start):
    pixels = real(start)
    assert [verdict(predictor, view) for view in (pixels, pixels[::-1].copy())] == ["RECHECK"] * 2
