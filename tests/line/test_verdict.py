import csv
import json
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from labeling.errors import InputError
from labeling.geometry.stack import Stack
from labeling.inspection import limits as known
from labeling.inspection.limits import Limits, Setup
from labeling.inspection.overlay import LEAST_SIDE, overlay_jpeg
from labeling.inspection.tables import as_csv
from labeling.inspection.verdict import inspect
from labeling.prediction import Prediction
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate


def predicted(shapes):
    shapes = {key: np.array(rows, float) for key, rows in shapes.items()}
    return Prediction(shapes, {key: np.linspace(0.6, 0.9, len(rows)) for key, rows in shapes.items()}, 0.25)


def cell(anodes=9):
    """Plates that point right, 20 px apart, with an overhang of 30 px."""
    return {
        "anode": [[130, 20 + 20 * index] for index in range(anodes)],
        "cathode": [[100, 30 + 20 * index] for index in range(anodes - 1)],
    }


def result_of(shapes, kind="endpoints", **limits):
    result = inspect(Setup(kind, Limits(**limits)), predicted(shapes))
    return json.loads(json.dumps(result, allow_nan=False))


@pytest.mark.parametrize("turn", [[[1, 0], [0, 1]], [[-1, 0], [0, 1]], [[0, 1], [1, 0]], [[0, -1], [1, 0]]])
def test_a_sound_cell_is_measured_in_every_direction(turn):
    result = result_of({key: np.array(rows) @ turn + 500 for key, rows in cell(3).items()}, mm_per_pixel=0.05)
    assert (result["verdict"], result["anode_count"], result["cathode_count"]) == ("OK", 3, 2)
    assert result["overhangs_px"] == [[30, 30], [30, 30]]
    assert result["overhangs_mm"] == [[1.5, 1.5], [1.5, 1.5]]


def test_millimetres_need_a_calibration():
    assert result_of(cell())["overhangs_mm"] is None


def test_a_short_overhang_is_named_and_placed():
    shapes = cell()
    shapes["cathode"][3] = [122, 90]
    shapes["cathode"][4] = [122, 110]
    result = result_of(shapes, mm_per_pixel=0.05, overhang_unit="mm", min_overhang=0.5)
    assert result["verdict"] == "NG"
    assert result["reasons"][0].startswith("Overhang below 0.5 mm at cathode 4, 5 (worst: 0.")
    assert result["faults"] == [[122, 90], [122, 110]]


def test_an_overhang_on_its_limit_passes_and_one_beyond_fails():
    assert result_of(cell(), min_overhang=30, max_overhang=30)["verdict"] == "OK"
    assert "above 29 px" in result_of(cell(), max_overhang=29)["reasons"][0]


def test_a_cathode_that_passes_its_anodes_fails_by_default():
    shapes = cell(21)
    shapes["cathode"][10][0] = 135
    assert "below 0 px at cathode 11 " in result_of(shapes)["reasons"][0]


def test_a_missing_pair_fails_although_the_counts_still_fit():
    shapes = cell()
    del shapes["anode"][4], shapes["cathode"][4]
    assert any("seems to be missing" in reason for reason in result_of(shapes)["reasons"])


def test_the_count_is_checked_against_the_expected_one():
    assert result_of(cell(9), anodes=10)["reasons"] == ["Anodes: 9, where 10 are expected."]


@pytest.mark.parametrize("shapes", [{}, {"anode": [[5, 5]]}, {"cathode": [[5, 5], [5, 9]]}])
def test_an_image_without_a_stack_is_never_ok(shapes):
    assert (result_of(shapes)["verdict"], result_of(shapes)["codes"]) == ("RECHECK", ["no_cell"])


@pytest.mark.parametrize(
    ("setup", "prediction", "codes"),
    [
        ({}, {"problems": ("cut_off",)}, ["cut_off"]),
        ({"limits": Limits(anodes=10)}, {"problems": ("blank",)}, ["blank"]),
        ({"limits": Limits(anodes=10)}, {"threshold": 0.2}, ["uncertain", "anode_count"]),
        ({"threshold": 0.2}, {"threshold": 0.9}, ["uncertain"]),
        ({"threshold": 0.25}, {"threshold": 0.1}, []),
        ({}, {"uncertainty": 0.95}, ["uncertain"]),
        ({"has_skill": False}, {}, ["no_skill"]),
    ],
)
def test_a_measurement_in_doubt_is_neither_ok_nor_ng(setup, prediction, codes):
    result = inspect(Setup("endpoints", **setup), replace(predicted(cell()), **prediction))
    assert (result["verdict"], result["codes"]) == ("RECHECK" if codes else "OK", codes)


def test_each_stack_is_judged_on_its_own():
    short = {
        "anode": [[110, y + 300] for _, y in cell()["anode"]],
        "cathode": [[x, y + 300] for x, y in cell()["cathode"]],
    }
    result = result_of({key: cell()[key] + short[key] for key in short}, anodes=9, min_overhang=20)
    assert (result["anode_count"], [stack["anode_count"] for stack in result["stacks"]]) == (18, [9, 9])
    assert (result["codes"], result["reasons"][0][:23]) == (["short_overhang"], "Stack 2: Overhang below")


def test_a_wound_cell_passes_once_its_rules_are_switched_off():
    shapes = cell(15)
    del shapes["anode"][-1], shapes["cathode"][5]
    assert result_of(shapes)["codes"] == ["missing_cathode", "outer_cathode"]
    assert result_of(shapes, ignored_rules=["missing_cathode", "outer_cathode"])["verdict"] == "OK"


def test_two_miscounts_that_cancel_are_seen_in_the_image():
    frame = simulate(0, Product.small(), attributes=["P"], defect="none")
    stack = Stack.of(frame.shapes)
    slipped = stack.shapes | {
        "anode": np.vstack([stack.anodes[0] - stack.pitch * stack.across, stack.anodes[:-1]])
    }
    codes = [
        inspect(Setup("endpoints"), predicted(shapes), frame.pixels)["codes"]
        for shapes in (frame.shapes, slipped)
    ]
    assert codes == [[], ["rows_shifted"]]


def test_class_names_in_any_script_are_legible_on_the_overlay():
    pictures = {
        overlay_jpeg(Image.new("L", (99, 99)), result_of({name: [[20, 20, 60, 60]]}, "defects"))
        for name in ("划痕", "凹坑", "흠집", "구멍")
    }
    assert len(pictures) == 4


def test_a_frame_gets_the_limits_of_the_product_that_its_name_fits_best():
    products = [
        known.Product(name, text, Limits(anodes=n)) for name, text, n in [("S", "yx", 5), ("L", "yxtp", 9)]
    ]
    setup = Setup("endpoints", products=tuple(products))
    names = [("a/YXTP1.png", ""), ("YX2.png", ""), ("other.png", ""), ("YXTP1.png", "s")]
    assert [setup.for_frame(*name).limits.anodes for name in names] == [9, 5, None, 5]
    with pytest.raises(InputError, match="no product named M"):
        setup.for_frame("a.png", "M")


def test_boxes_are_listed_by_score_and_counted_against_the_limit():
    shapes = {"pits": [[1, 2, 3, 4], [5, 6, 9, 10]]}
    result = result_of(shapes, "defects")
    assert result["boxes"][0] == {"label": "pits", "box": [5, 6, 9, 10], "score": 0.9}
    assert result["reasons"] == ["Found 2 × pits."]
    assert (
        result_of(shapes, "defects", max_defects=2)["verdict"] == result_of({}, "defects")["verdict"] == "OK"
    )


def test_the_csv_has_a_line_for_each_cathode_and_keeps_names_as_text():
    results = [
        result_of(cell(3), mm_per_pixel=0.1) | {"file": "测试, 1.png"},
        result_of({}) | {"file": "=1+1.png"},
        {"file": "c.png", "error": "Cut short."},
    ]
    rows = list(csv.DictReader(as_csv("endpoints", results).removeprefix("\ufeff").splitlines()))
    assert [
        [row[name] for name in ("file", "verdict", "cathode", "after_mm", "reasons")] for row in rows
    ] == [
        ["测试, 1.png", "OK", "1", "3.0", ""],
        ["测试, 1.png", "OK", "2", "3.0", ""],
        ["'=1+1.png", "RECHECK", "", "", "No cell was found."],
        ["c.png", "", "", "", "Cut short."],
    ]


@pytest.mark.parametrize(
    "limits",
    [
        {"mm_per_pixel": 0},
        {"mm_per_pixel": float("nan")},
        {"overhang_unit": "mm"},
        {"min_overhang": 5, "max_overhang": 4},
        {"min_overhang": float("nan")},
        {"anodes": 1},
        {"ignored_rules": ["uncertain"]},
    ],
)
def test_limits_that_make_no_sense_are_refused(limits):
    with pytest.raises(InputError):
        Limits(**limits)


def test_the_overlay_marks_each_point_where_it_is():
    picture = Image.open(BytesIO(overlay_jpeg(Image.new("L", (200, 200)), result_of(cell()))))
    scale = LEAST_SIDE // 200
    anode, cathode, between = (
        picture.getpixel((x * scale, y * scale)) for x, y in ((130, 60), (100, 70), (115, 65))
    )
    assert anode[0] > 200 > anode[2]
    assert cathode[2] > 200 > cathode[0]
    assert max(between) < 20


@pytest.mark.parametrize(
    ("apart", "limits", "verdict"),
    [
        (400, {}, "RECHECK"),
        (400, {"ignored_rules": ("missing_cathode",)}, "OK"),
        (400, {"ignored_rules": ("wound_cell",)}, "NG"),
        (400, {"min_overhang": 40}, "NG"),
        (2000, {}, "NG"),
    ],
)
def test_a_wound_cell_is_not_rejected_for_the_gap_at_its_tab(apart, limits, verdict):
    sides = {key: np.vstack([rows, np.add(rows, (0, apart))]) for key, rows in cell().items()}
    sides["cathode"] = np.delete(sides["cathode"], 3, axis=0)
    assert result_of(sides, **limits)["verdict"] == verdict
