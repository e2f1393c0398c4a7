"""Other keyboards, fingers and pens."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser.editing import answers, assert_shapes, open_bench, saved_draft
from tests.support.cast import plates

CTRL, SHIFT = 2, 8
TABLET = {"has_touch": True, "is_mobile": True, "viewport": {"width": 820, "height": 1180}}


def test_keys_go_by_position_on_any_layout_and_under_an_input_method(cast, visit):
    cast.sample()
    bench = open_bench(visit)
    devices = bench.page.context.new_cdp_session(bench.page)

    def press(key, code, modifiers=0):
        devices.send(
            "Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code, "modifiers": modifiers}
        )

    view = bench.view()
    press("ě", "Digit2")  # Czech
    bench.click((50, 50))
    press("+", "Digit1")
    assert bench.view() == view
    bench.click((50, 100))
    press("ч", "KeyX")  # Russian
    press("a", "KeyQ")  # French
    press("Process", "Digit4")  # Pinyin
    press("Process", "ArrowRight")
    press("z", "KeyY", CTRL)  # German
    press("》", "Period", SHIFT)
    press("Process", "Enter")
    expect(bench.page.get_by_text("You finished 1 image")).to_be_visible()
    [answer] = answers()
    assert_shapes(answer.shapes, {"cathode": [(50, 50), (50, 100)]})
    assert answer.attributes == ["blur", "P"]


def test_fingers_edit_and_zoom_until_a_pen_takes_over(cast, visit, axe):
    cast.sample(prelabel=plates(2))
    bench = open_bench(visit, **TABLET)
    devices = bench.page.context.new_cdp_session(bench.page)

    def touch(*steps):
        """Each step has the places of all fingers."""
        for number, places in enumerate([bench.on_screen(step) for step in steps]):
            fingers = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(places)]
            kind = "touchMove" if number else "touchStart"
            devices.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        devices.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def width_in_view():
        return np.diff(bench.view()[::2])[0]

    touch([(140, 70)], [(141, 71)])
    touch([(100, 40)], [(110, 60)])
    before = width_in_view()
    touch([(80, 100), (120, 100)], [(60, 100), (140, 100)])
    assert width_in_view() == pytest.approx(before / 2, rel=0.02)

    [(x, y)] = bench.on_screen([(140, 90)])
    for kind in "mousePressed", "mouseReleased":
        devices.send(
            "Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"}
        )
    touch([(60, 150)])
    expected = {"anode": plates(4)["anode"], "cathode": [(110, 60)]}
    assert_shapes(saved_draft(bench)["shapes"], expected, within=0.5)
    assert axe(bench.page) == []
    last_tool = bench.page.locator(".toolbar button").last.bounding_box()
    assert last_tool["y"] + last_tool["height"] <= bench.page.locator(".status-bar").bounding_box()["y"]
    with bench.leaving():
        bench.page.get_by_role("button", name="Submit").tap()
