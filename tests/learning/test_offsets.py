import numpy as np
import pytest

from labeling.evaluation.offsets import bias_on, placed_marks, position_error, usual_bias, without_bias
from labeling.kinds import kind_named
from labeling.shapes import from_json
from tests.support.cast import plates

ENDPOINTS, DEFECTS = kind_named("endpoints"), kind_named("defects")
GOLD = from_json(plates())
LONG_ANODES = GOLD | {"anode": GOLD["anode"] + [2, 0]}


def turned(shapes):
    """The same cell pointing up, beside one that points right."""
    return {key: np.vstack([rows, [600, 400] + rows[:, ::-1] * [1, -1]]) for key, rows in shapes.items()}


@pytest.mark.parametrize("view", [dict, turned])
def test_overhang_error_is_lengthwise_and_ignores_a_shift_of_both_rows(view):
    placed = placed_marks(view(GOLD), [])
    shifted = from_json(plates(shift=3))
    errors = [position_error(ENDPOINTS, view(GOLD), view(seen), placed) for seen in (LONG_ANODES, shifted)]
    assert errors == pytest.approx([2, 0])


def test_gold_that_is_mostly_a_prelabel_says_nothing_about_position():
    prelabel = GOLD | {"anode": GOLD["anode"] + [[9, 0], *[[0, 0]] * 5]}
    placed = placed_marks(GOLD, [prelabel])
    assert (placed["anode"].sum(), placed["cathode"].sum()) == (1, 0)
    assert position_error(ENDPOINTS, GOLD, LONG_ANODES, placed) is None


@pytest.mark.parametrize(
    ("kind", "gold", "seen"),
    [
        (ENDPOINTS, turned(GOLD), turned(LONG_ANODES)),
        (DEFECTS, from_json({"dirt": [[50, 50, 150, 100]]}), from_json({"dirt": [[48, 49, 152, 101]]})),
    ],
)
def test_a_steady_bias_is_measured_and_taken_out(kind, gold, seen):
    bias = usual_bias([bias_on(kind, gold, seen)] * 3)
    for key, rows in without_bias(kind, seen, bias, 1000, 1000).items():
        np.testing.assert_allclose(rows, gold[key], atol=0.1)


@pytest.mark.parametrize("values", [[0.1, 0.1], [0.1, -0.1, 0.05], [0, 0, 0]])
def test_a_bias_that_few_images_show_or_that_chance_explains_is_left(values):
    assert usual_bias([{"anode": value} for value in values]) == {}
