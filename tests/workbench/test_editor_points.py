import json
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from annotation.line.services import inspection
from annotation.models import Prediction
from labeling.imaging.decoding import read_image
from labeling.shapes import to_json
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.browser.editing import answers, assert_shapes, open_bench, saved_draft
from tests.support.browser.strokes import loose_stroke, tips_found
from tests.support.cast import plates


@pytest.mark.parametrize("pixel_ratio", [1, 2])
def test_every_gesture_stores_its_coordinates(cast, visit, pixel_ratio):
    cast.sample()
    bench = open_bench(visit, device_scale_factor=pixel_ratio)

    def assert_draft(**shapes):
        assert_shapes(saved_draft(bench)["shapes"], shapes)

    bench.click((50.25, 40.5), (60, 80), (70, 120), (-30, 100))
    bench.press("2")
    bench.click((120, 60))
    assert_draft(anode=[(50.25, 40.5), (60, 80), (70, 120)], cathode=[(120, 60)])

    bench.press("ArrowRight", "ArrowUp", "Shift+ArrowLeft", "Shift+ArrowDown")
    bench.drag((50.25, 40.5), (45, 45), (40, 50))
    assert_draft(anode=[(40, 50), (60, 80), (70, 120)], cathode=[(120.75, 59.25)])

    bench.drag((50, 70), (90, 70), (90, 130), (50, 130), holding="Shift")
    bench.drag((60, 80), (65, 85), (70, 90))
    bench.press("x")
    assert_draft(anode=[(40, 50)], cathode=[(120.75, 59.25), (70, 90), (80, 130)])

    bench.click((80, 130), (40, 50), holding="Shift")
    bench.press("Delete")
    bench.click((120.75, 59.25), button="right")
    assert_draft(cathode=[(80, 130)])

    bench.press(*["Control+z"] * 4, "Control+Shift+z")
    assert_draft(anode=[(40, 50), (70, 90), (80, 130)], cathode=[(120.75, 59.25)])

    # A group stops at the image's edge as one.
    bench.press("Control+a", "Shift+1")
    bench.drag((40, 50), (0, 50), (-60, 50))
    row = [(0, 50), (30, 90), (40, 130), (80.75, 59.25)]
    assert_draft(anode=row)

    # Places stay true in a zoomed, panned and stretched view.
    bench.zoom((100, 200), 300)
    bench.drag((100, 200), (90, 190), holding="Space")
    bench.press("d")
    bench.click((101.5, 180.25))
    bench.hover((110, 170))
    bench.press("n")
    bench.finish()
    [answer] = answers()
    assert_shapes(answer.shapes, {"anode": row, "cathode": [(101.5, 180.25), (110, 170)]})
    assert answer.edits == 17
    assert answer.active_seconds > 0


def test_escape_cancels_a_drag_and_a_held_key_is_one_step(cast, visit):
    cast.sample(prelabel=plates(2))
    bench = open_bench(visit)
    page = bench.page
    bench.hover((140, 30))
    page.mouse.down()
    bench.hover((160, 90))
    bench.press("Escape")
    page.mouse.up()
    for _ in range(5):
        page.keyboard.down("ArrowRight")
    page.keyboard.up("ArrowRight")
    assert [145, 30] in saved_draft(bench)["shapes"]["anode"]
    bench.press("Control+z")
    assert saved_draft(bench)["shapes"] == plates(2)


@pytest.mark.parametrize(("pixel_ratio", "inverted"), [(1, False), (2, True)])
def test_strokes_and_snapping_find_both_polarities(cast, visit, pixel_ratio, inverted):
    frame = simulate(0, Product.small())
    cast.sample(255 - frame.pixels if inverted else frame.pixels)
    bench = open_bench(visit, device_scale_factor=pixel_ratio)
    random = np.random.default_rng(0)
    for key, tips in zip("12", frame.shapes.values(), strict=True):
        bench.press(key)
        bench.drag(*loose_stroke(tips, random))
    assert_shapes(saved_draft(bench)["shapes"], to_json(frame.shapes), within=frame.pitch / 2)

    bench.drag(*loose_stroke(frame.shapes["cathode"], random))
    expect(bench.page.get_by_text("have their points already")).to_be_visible()

    snapped, exact = frame.shapes["anode"][[3, 7]]
    placed = saved_draft(bench)["shapes"]["anode"]
    bench.click(placed[3], placed[7], button="right")
    bench.press("1")
    aside = np.array([0.5, 0.3]) * frame.pitch
    bench.click(snapped + aside)
    bench.click(exact + aside, holding="Alt")
    bench.finish()
    [answer] = answers()
    assert answer.assists["anode"] == ["stroke"] * 9 + ["snap", ""]
    assert answer.shapes["anode"][-2] == pytest.approx(placed[3], abs=1)
    assert answer.shapes["anode"][-1] == pytest.approx(exact + aside, abs=0.01)


def test_a_loose_stroke_finds_nine_in_ten_tips_on_real_frames(cast, visit, shared_data):
    listed = json.loads((shared_data / "xray/anode_tips.json").read_text())
    references = {name: np.array(listed[name]) for name in list(listed)[::9]}
    for name in references:
        cast.sample(read_image(shared_data / "xray/img" / name), name)
    bench = open_bench(visit)
    for _ in references:
        bench.drag(*loose_stroke(references[bench.image_name()], np.random.default_rng(0)))
        bench.finish()
    pairs = [(references[seat.round.sample.name], np.array(seat.shapes["anode"])) for seat in answers()]
    found = sum(tips_found(*pair) for pair in pairs)
    assert found >= 0.9 * sum(len(reference) for reference, _ in pairs)
    assert found >= 0.85 * sum(len(placed) for _, placed in pairs)


def test_the_warning_is_at_the_plate_that_strokes_missed_and_not_between_fanned_tips(
    cast, visit, shared_data
):
    [path] = (shared_data / "xray/img").glob("YXTP00292*301961*")
    cast.sample(read_image(path), region=[500, 480, 970, 1400])
    bench = open_bench(visit)
    bench.drag((903, 525), (895, 900), (868, 1345))
    bench.press("2")
    bench.drag((600, 555), (595, 900), (570, 1345))
    expect(bench.page.locator(".issues button")).to_have_text("Missing anode?after anode 29")
    bench.press("j")
    assert np.reshape(bench.view(), (2, 2)).mean(0) == pytest.approx([860, 1302], abs=20)


def test_a_stroke_over_noise_places_nothing(cast, visit):
    cast.sample(np.random.default_rng(0).normal(128, 10, (300, 200)).astype(np.uint8))
    bench = open_bench(visit)
    bench.drag((100, 20), (105, 150), (100, 280))
    expect(bench.page.get_by_text("No plate ends there")).to_be_visible()
    bench.click((50, 50))
    assert_shapes(saved_draft(bench)["shapes"], {"anode": [(50, 50)]})


def test_tab_takes_doubtful_points_first_and_warnings_never_block(cast, visit, axe):
    shapes = plates(8)
    missing = shapes["anode"].pop(4)
    shapes["anode"].append([140.0, 190.0])
    sample = cast.sample(prelabel=shapes)
    sample.prediction.scores = {"anode": [0.9] * 8, "cathode": [0.9, 0.5, 0.9, 0.9, 0.9, 0.2, 0.9]}
    sample.prediction.save()
    bench = open_bench(visit)
    page = bench.page

    def centre():
        return np.reshape(bench.view(), (2, 2)).mean(0).tolist()

    for tip in shapes["cathode"][5], shapes["cathode"][1], shapes["anode"][0]:
        bench.press("Tab", "ArrowRight", "ArrowLeft")
        assert centre() == pytest.approx(tip)
    expect(page.get_by_text("Shortest 40.0 px")).to_be_visible()
    expect(page.locator(".issues button")).to_have_text(
        ["Missing anode?after anode 4", "Missing cathode?after anode 7"]
    )
    page.get_by_role("button", name="Missing anode?").click()
    assert centre() == pytest.approx(missing)
    assert axe(page) == []

    # Hidden marks are kept, and the shots exclude each other.
    page.get_by_role("button", name="Hide Cathode").click()
    bench.press("Control+a", "ArrowRight", "3", "5", "7", "u", "w", "w", "h")
    bench.finish()
    [answer] = answers()
    assert answer.shapes == {"anode": [[x + 1, y] for x, y in shapes["anode"]], "cathode": shapes["cathode"]}
    assert answer.attributes == ["clear", "long", "TRI"]


def test_each_stack_has_its_own_warnings_pitch_and_overhangs(cast, visit):
    dense, wide = (simulate(0, replace(Product.small(), pitch=pitch, size=(400, 400))) for pitch in (10, 22))
    beside = {key: rows + np.array([400, 0]) for key, rows in wide.shapes.items()}
    cast.sample(np.hstack([dense.pixels, wide.pixels]), prelabel=to_json(dense.shapes))
    bench = open_bench(visit)
    random = np.random.default_rng(0)
    for key, tips in zip("12", beside.values(), strict=True):
        bench.press(key)
        bench.drag(*loose_stroke(tips, random))
    both = {key: np.vstack([rows, beside[key]]).tolist() for key, rows in dense.shapes.items()}
    draft = saved_draft(bench)["shapes"]
    assert_shapes(draft, both, within=wide.pitch / 2)
    expect(bench.page.get_by_role("heading", name="11 + 10")).to_have_count(2)
    expect(bench.page.locator(".issues button")).to_have_count(0)

    bench.click(draft["anode"][-6], button="right")
    expect(bench.page.locator(".issues button")).to_have_text("Missing anode?stack 2, after anode 5")


def test_a_box_round_a_missed_zone_gets_the_models_points(cast, visit, request):
    request.addfinalizer(inspection._inspector.stop)
    frame = simulate(0, Product.small())
    sample = cast.sample(frame.pixels, prelabel={"anode": frame.shapes["anode"][4:5].tolist()})
    Prediction.objects.filter(sample=sample).update(attributes=["clear", "P"])
    bench = open_bench(visit)
    expect(bench.page.get_by_text("Suggested; please check")).to_be_visible()
    points = np.concatenate(list(frame.shapes.values()))
    bench.press("Shift+F")
    bench.drag(points.min(0) - 25, points.max(0) + 25)
    expect(bench.page.locator(".class-row strong")).to_have_text(["11", "10"])
    bench.finish()
    [answer] = answers()
    assert_shapes(answer.shapes, to_json(frame.shapes), within=frame.pitch)
    assert (answer.assists["anode"], answer.attributes) == (["", *["model"] * 10], ["clear", "P"])
