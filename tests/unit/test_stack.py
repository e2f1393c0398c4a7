import numpy as np
import pytest

from labeling.shapes import from_json
from labeling.stack import Stack, stacks_of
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


def counts(shapes):
    return [(len(stack.anodes), len(stack.cathodes)) for stack in stacks_of(shapes)]


def together(*cells, degrees=0):
    sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    turn = np.array([[cos, sin], [-sin, cos]])
    return {key: np.concatenate([cell[key] for cell in cells]) @ turn for key in ("anode", "cathode")}


def moved(cell, by, mirror=1):
    return {key: np.array(rows) * [mirror, 1] + by for key, rows in cell.items()}


@pytest.mark.parametrize("degrees", [0, 28, 90, 140])
@pytest.mark.parametrize(
    ("by", "mirror"),
    [((0, 300), 1), ((90, 320), 1), ((320, 10), -1), ((-300, 0), -1)],
    ids=["side by side", "staggered", "facing", "back to back"],
)
def test_two_stacks_are_told_apart(degrees, by, mirror):
    shapes = together(plates(12), moved(plates(9), by, mirror), degrees=degrees)
    assert sorted(counts(shapes)) == [(9, 8), (12, 11)]
    for stack in stacks_of(shapes):
        assert stack.overhangs() == pytest.approx(40)


def test_long_anodes_stay_with_their_cell_though_a_facing_cell_is_nearer():
    long = plates(12) | {"anode": plates(12, shift=300)["anode"]}
    assert counts(together(long, moved(plates(10), (700, 0), -1))) == [(12, 11), (10, 9)]


def test_strays_holes_and_steps_make_no_second_stack():
    strays, hole, step = plates(16), plates(16), plates(16)
    strays["cathode"] += [[600.0, 152.0], [900.0, 900.0], [905.0, 910.0], [910.0, 920.0]]
    del hole["cathode"][5:10]
    for row in step.values():
        row[8:] = [[x + 100, y] for x, y in row[8:]]
    assert [counts(from_json(shapes)) for shapes in (strays, hole, step, {})] == [
        [(16, 19)],
        [(16, 10)],
        [(16, 15)],
        [(0, 0)],
    ]
