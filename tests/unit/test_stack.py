import numpy as np
import pytest

from labeling.shapes import from_json
from labeling.stack import Stack
from tests.cast import plates


def oddities(shapes):
    return sorted((oddity.type, oddity.at) for oddity in Stack.of(from_json(shapes)).oddities())


@pytest.mark.parametrize("along", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_pitch_direction_and_overhang_in_any_direction(along):
    turn = np.array([along, [-along[1], along[0]]])
    stack = Stack.of({key: rows[::-1] @ turn for key, rows in from_json(plates()).items()})
    assert stack.along == pytest.approx(along)
    assert stack.pitch == pytest.approx(20)
    assert stack.overhangs() == pytest.approx(np.full((5, 2), 40))
    assert stack.oddities() == []


def test_a_missing_anode_is_marked_where_it_was():
    shapes = plates(8)
    del shapes["anode"][3]
    assert oddities(shapes) == [("alternation", (100, 80)), ("alternation", (100, 100)), ("gap", (140, 90))]


def test_a_doubled_mark_is_found():
    shapes = plates(8)
    shapes["cathode"].append([100.0, 82.0])
    assert ("double", (100, 81)) in oddities(shapes)


def test_an_outer_cathode_has_one_overhang():
    shapes = plates()
    del shapes["anode"][-1]
    assert Stack.of(from_json(shapes)).overhangs()[-1] == pytest.approx([40, np.nan], nan_ok=True)


@pytest.mark.parametrize("shapes", [{}, {"anode": [[1, 2]]}, {"cathode": [[1, 2], [1, 2]]}])
def test_too_few_points_have_no_overhang(shapes):
    assert np.isnan(Stack.of(from_json(shapes)).overhangs()).all()


def test_stray_marks_do_not_turn_the_stack():
    shapes = plates(8)
    shapes["cathode"] += [[600.0, 152.0], [900.0, 35.0]]
    stack = Stack.of(from_json(shapes))
    assert stack.along == pytest.approx([1, 0], abs=0.01)
