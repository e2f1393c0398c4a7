import numpy as np
import pytest
from playwright.sync_api import expect

from annotation.projects.services import projects
from tests.support.browser.editing import answers, assert_shapes, colours_at, open_bench, saved_draft
from tests.support.cast import Cast


@pytest.fixture
def cast(transactional_db):
    return Cast(kind="defects")


@pytest.mark.parametrize("pixel_ratio", [1, 2])
def test_every_gesture_stores_its_corners(cast, visit, pixel_ratio):
    cast.sample(np.full((300, 400, 3), (200, 120, 40), np.uint8))
    bench = open_bench(visit, device_scale_factor=pixel_ratio)
    assert colours_at(bench, [(10, 10)]) == [[200, 120, 40, 255]]

    def assert_draft(**shapes):
        assert_shapes(saved_draft(bench)["shapes"], shapes)

    bench.drag((150.5, 120), (50, 40.25))
    bench.press("3")
    bench.drag((350, 250), (420, 305))
    assert_draft(scratches=[(50, 40.25, 150.5, 120)], holes=[(350, 250, 400, 300)])

    bench.click((100, 80))
    bench.drag((100, 80), (110, 100))
    bench.drag((160.5, 140), (170, 150))
    bench.drag((60, 100), (40, 90))
    assert_draft(scratches=[(40, 60.25, 170, 150)], holes=[(350, 250, 400, 300)])

    bench.press("ArrowLeft", "Shift+ArrowUp", "Alt+ArrowRight", "Alt+ArrowUp", "Shift+4")
    bench.drag((80, 80), (90, 95), holding="Alt")
    bench.page.get_by_label("Class of the selection").select_option("pits")
    assert_draft(dirt=[(39, 60, 170, 148.75)], pits=[(80, 80, 90, 95)], holes=[(350, 250, 400, 300)])

    # An edge stops short of the opposite one.
    bench.drag((90, 88), (20, 88))
    bench.click((350, 270), button="right")
    bench.press("Tab", "Delete", "f")
    bench.finish()
    assert_shapes(answers()[0].shapes, {"pits": [(80, 80, 80.5, 95)]})


def test_no_defects_is_an_answer_that_must_be_meant(cast, visit, axe):
    cast.sample()
    bench = open_bench(visit)
    assert axe(bench.page) == []
    bench.page.get_by_role("button", name="No defects").click()
    expect(bench.page.get_by_role("dialog", name="No defects in this image?")).to_be_visible()
    assert answers() == []
    bench.finish()
    assert answers()[0].shapes == {}
    expect(bench.page.get_by_text("Nothing to label")).to_be_visible()
    assert axe(bench.page) == []


def test_work_is_saved_after_its_classes_are_renamed_and_removed(cast, visit):
    cast.sample()
    bench = open_bench(visit)
    shapes = {"scratches": [(20, 20, 60, 60)], "wrinkles": [(100, 100, 150, 180)]}
    bench.place(shapes)
    projects.set_classes(cast.project, [{"key": "wrinkles", "name": "<b>Creases</b>"}])
    bench.page.reload()
    expect(bench.page.get_by_text("Scratches (retired)")).to_be_visible()
    expect(bench.page.get_by_text("<b>Creases</b>").first).to_be_visible()
    bench.finish()
    assert_shapes(answers()[0].shapes, shapes)


def test_a_thousand_boxes_can_be_edited_and_keep_their_order(cast, visit):
    boxes = [[x, y, x + 4.0, y + 4.0] for x in range(0, 200, 8) for y in range(0, 280, 7)]
    cast.sample(prelabel={"pits": boxes})
    bench = open_bench(visit)
    bench.press("Control+a", "ArrowRight")
    bench.finish()
    assert answers()[0].shapes == {"pits": (np.array(boxes) + np.array([1, 0, 1, 0])).tolist()}


def test_a_level_drag_says_why_it_draws_no_box(cast, visit):
    cast.sample()
    bench = open_bench(visit)
    bench.drag((20, 100), (150, 100))
    expect(bench.page.get_by_text("A box needs a width and a height")).to_be_visible()
    assert not any(bench.class_counts())
