import numpy as np
import pytest

from labeling.geometry.stack import Stack, stacks_of
from labeling.shapes import from_json
from tests.support.cast import plates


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
    assert oddities(shapes) == [("missing_anode", (140, 90))]


def test_a_doubled_mark_is_found():
    shapes = plates(8)
    shapes["cathode"].append([100.0, 82.0])
    assert oddities(shapes) == [("doubled_plate", pytest.approx((100, 82)))]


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


def fanned(first=0.0, pinch=0.0):
    """Twenty anodes whose first stands `first` pitches further out, and whose last five are pressed in."""
    shapes = from_json(plates(20))
    shapes["anode"][:, 0] += 160
    shapes["anode"][0, 1] -= 20 * first
    shapes["anode"][-5:, 1] -= 20 * pinch * np.arange(1, 6) / 5
    return shapes


@pytest.mark.parametrize(("first", "pinch"), [(1.5, 0), (0, 1.7), (1.5, 1.7)])
def test_tips_that_fan_and_pinch_are_sound_and_pair_in_order(first, pinch):
    stack = Stack.of(fanned(first, pinch))
    assert stack.oddities() == []
    assert stack.neighbours.tolist() == [[n, n + 1] for n in range(19)]


@pytest.mark.parametrize(("key", "plate"), [("anode", 9), ("anode", 17), ("anode", 18), ("cathode", 6)])
def test_a_plate_missing_from_a_fanned_stack_is_marked_where_it_was(key, plate):
    shapes = fanned(1.5, 1.7)
    [oddity] = Stack.of(shapes | {key: np.delete(shapes[key], plate, 0)}).oddities()
    assert (oddity.type, oddity.at) == (f"missing_{key}", pytest.approx(shapes[key][plate], abs=2))


def test_plates_after_a_missing_one_keep_their_own_neighbours():
    shapes = plates(6)
    del shapes["anode"][2]
    assert Stack.of(from_json(shapes)).neighbours.tolist() == [[0, 1], [1, -1], [-1, 2], [2, 3], [3, 4]]


def test_a_stray_mark_is_one_oddity_and_has_no_overhang():
    shapes = plates(8)
    shapes["cathode"].append([900.0, 95.0])
    assert oddities(shapes) == [("stray_mark", pytest.approx((900, 95)))]
    assert np.nanmin(Stack.of(from_json(shapes)).overhangs()) == pytest.approx(40)


def test_a_stray_mark_past_the_end_of_a_row_is_no_run_of_missing_plates():
    shapes = plates(11)
    shapes["anode"].append([-20.0, -40.0])
    assert oddities(shapes) == [("stray_mark", pytest.approx((-20, -40)))]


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
