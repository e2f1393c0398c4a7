"""Slips of the hand do no harm, and warnings can be worked through."""

import numpy as np
import pytest
from playwright.sync_api import expect

from annotation.models import Flag
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.browser.editing import answers, open_bench, saved_draft
from tests.support.cast import plates


def centre_of(bench):
    return pytest.approx(np.reshape(bench.view(), (2, 2)).mean(0).tolist(), abs=0.01)


@pytest.mark.parametrize(("name", "task"), [("annotator1", "label"), ("reviewer1", "vote")])
def test_a_flags_note_keeps_the_keyboard_whatever_the_mouse_does(cast, visit, name, task):
    cast.dispute() if task == "vote" else cast.sample(prelabel=plates())
    bench = open_bench(visit, name, task)
    bench.press("p")
    bench.page.keyboard.type("Plate ")
    bench.drag((60, 100), (63, 100))
    bench.drag((60, 200), (100, 200))
    bench.page.keyboard.type("1 is torn")
    bench.finish()
    flag = Flag.objects.get()
    assert (flag.note, flag.at) == ("Plate 1 is torn", pytest.approx([60, 100], abs=0.01))
    assert answers(task) == []


def test_a_double_click_places_one_point(cast, visit):
    frame = simulate(0, Product.small())
    cast.sample(frame.pixels)
    bench = open_bench(visit)
    beside = frame.shapes["anode"][3] + np.array([0.5, 0.3]) * frame.pitch
    bench.page.mouse.dblclick(*bench.on_screen([beside])[0])
    assert saved_draft(bench)["assists"] == {"anode": ["snap"]}


def test_hidden_marks_cannot_be_changed_and_escape_stays_on_the_page(cast, visit):
    cast.sample(prelabel=plates())
    bench = open_bench(visit)
    bench.press("Control+a", "h", "Delete", "x", "ArrowRight")
    expect(bench.page.get_by_role("button", name="Delete")).to_be_disabled()
    bench.press("h", "Escape", "Escape", "Tab")
    expect(bench.page.get_by_role("button", name="Anode 6")).to_be_focused()
    bench.finish("Escape", "Enter")
    assert answers()[0].shapes == plates()


def test_pure_excludes_interference(cast, visit):
    cast.sample(prelabel=plates())
    bench = open_bench(visit)
    for name in "Blurred", "Tray", "Tabs", "Pure":
        bench.page.get_by_role("button", name=name).click()
    assert saved_draft(bench)["attributes"] == ["blur", "P"]
    bench.page.get_by_role("button", name="Tray").click()
    assert saved_draft(bench)["attributes"] == ["blur", "TRI"]


def test_warnings_keep_their_place_through_a_mend_and_can_be_dismissed(cast, visit):
    shapes = plates(13)
    last, middle, first = (shapes["anode"].pop(n) for n in (9, 6, 3))
    cast.sample(prelabel=shapes)
    bench = open_bench(visit)
    bench.press("j", "j")
    assert centre_of(bench) == middle
    bench.click(middle, holding="Alt")
    bench.press("j")
    assert centre_of(bench) == last

    bench.press("Shift+X")
    expect(bench.page.get_by_text("1 to see")).to_be_visible()
    bench.press("j", "j")
    assert centre_of(bench) == first


def test_two_warnings_at_one_place_are_both_passed(cast, visit):
    shapes = plates(12)
    shapes["anode"] += [shapes["anode"][2]] * 2
    missing = shapes["anode"].pop(8)
    cast.sample(prelabel=shapes)
    bench = open_bench(visit)
    expect(bench.page.locator(".issues button")).to_have_count(3)
    bench.press("j", "j", "j")
    assert centre_of(bench) == missing


def test_new_guidelines_reach_an_open_editor(cast, visit):
    cast.sample()
    bench = open_bench(visit)
    reply = cast.client("admin").patch(f"{cast.url}/", {"guidelines": "Mark a fork once."})
    assert reply.status_code == 200
    bench.press("g")
    expect(bench.page.get_by_text("Mark a fork once.")).to_be_visible()
