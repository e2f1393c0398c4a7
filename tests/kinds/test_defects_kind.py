import numpy as np
import pytest

from labeling.errors import InputError
from labeling.kinds.defects import KIND
from labeling.shapes import from_json
from labeling.simulation.casings import DEFECTS, simulate
from labeling.workflow.consensus import compare
from labeling.workflow.policy import Policy


def conflicts(*answers):
    return compare(KIND, Policy(), [from_json(answer) for answer in answers]).conflicts


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        pytest.param([10, 50, 210, 52], [14, 52, 200, 54], id="a hairline two pixels off"),
        pytest.param([10, 50, 1610, 56], [30, 42, 1590, 66], id="a long scratch drawn zoomed out"),
        pytest.param([20, 20, 23, 23], [21.5, 21.5, 25, 25], id="a pinhole"),
        pytest.param([100, 100, 300, 300], [120, 85, 290, 320], id="a stain"),
    ],
)
def test_boxes_of_one_defect_agree(ours, theirs):
    assert not conflicts({"dirt": [ours]}, {"dirt": [theirs]})


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        pytest.param([10, 50, 210, 52], [10, 60, 210, 62], id="parallel scratches"),
        pytest.param([10, 50, 210, 52], [10, 50, 110, 52], id="half a scratch"),
        pytest.param([20, 20, 23, 23], [26, 20, 29, 23], id="neighbouring pinholes"),
        pytest.param([100, 100, 300, 300], [170, 170, 230, 230], id="the core of a stain"),
    ],
)
def test_boxes_of_different_things_conflict(ours, theirs):
    assert conflicts({"dirt": [ours]}, {"dirt": [theirs]})


def test_the_class_must_agree_too():
    assert conflicts({"holes": [[5, 5, 15, 15]]}, {"pits": [[5, 5, 15, 15]]})


def test_no_defects_is_an_answer():
    assert KIND.validate({"dirt": []}, ["dirt"], 100, 100) == {}
    assert not conflicts({}, {})
    assert conflicts({}, {"pits": [[5, 5, 15, 15]]})


@pytest.mark.parametrize(
    "box", [[5, 5, 5, 9], [9, 5, 5, 9], [9, 9, 5, 5], [100, 5, 100.9, 9], [5, 5, 5.0001, 9]]
)
def test_a_box_of_no_area_is_refused(box):
    with pytest.raises(InputError, match="has no area"):
        KIND.validate({"dirt": [[1, 1, 2, 2], box]}, ["dirt"], 100, 100)


@pytest.mark.parametrize(
    ("boxes", "grade"),
    [
        ([], "regular"),
        ([[0, 0, 50, 50]], "regular"),
        ([[0, 0, 9, 9]], "difficult"),
        ([[0, 0, 400, 9]], "difficult"),
        ([[0, 0, 9, 9]] * 5, "tough"),
    ],
)
def test_small_thin_and_many_boxes_make_an_image_harder(boxes, grade):
    assert KIND.difficulty(from_json({"dirt": boxes}), []) == grade


@pytest.mark.parametrize("key", KIND.default_classes)
@pytest.mark.parametrize("seed", range(3))
def test_a_simulated_box_holds_its_defect(key, seed):
    sound, harmed = simulate(seed, []), simulate(seed, [key])
    [[left, top, right, bottom]] = KIND.validate(harmed.shapes, DEFECTS, 512, 384)[key].astype(int)
    change = np.abs(harmed.pixels.astype(int) - sound.pixels).max(-1)
    assert change[top:bottom, left:right].max() > 30
    change[top:bottom, left:right] = 0
    assert change.max() <= 32


def test_simulated_casings_repeat_and_some_are_sound():
    casings = [simulate(seed, width=128, height=128) for seed in range(30)]
    assert np.array_equal(casings[7].pixels, simulate(7, width=128, height=128).pixels)
    assert {key for casing in casings for key in casing.shapes} == set(KIND.default_classes)
    assert any(not casing.shapes for casing in casings)
