"""Guidelines beside the image, and a newcomer's practice."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser.editing import open_bench
from tests.support.browser.strokes import loose_stroke
from tests.support.browser.workbench import Workbench
from tests.support.cast import Cast, plates


def test_changed_guidelines_open_once_beside_the_next_image(cast, visit, axe):
    for _ in range(3):
        cast.sample(prelabel=plates())
    bench = open_bench(visit)
    page = bench.page
    drawer = page.get_by_role("complementary", name="Guidelines")
    assert (
        cast.client("admin").patch(f"{cast.url}/", {"guidelines": "Mark a **fork** once."}).status_code == 200
    )
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_role("button", name="New guidelines")).to_be_visible()
    expect(drawer).to_have_count(0)

    bench.finish()
    drawer.get_by_text("Mark a fork once.").click()
    expect(page.get_by_role("button", name="New guidelines")).to_have_count(0)
    assert drawer.bounding_box()["width"] <= bench.surface.bounding_box()["x"]
    assert axe(page) == []
    bench.finish()
    page.reload()
    bench.image_id()
    expect(drawer).to_have_count(0)


def test_the_practice_gives_feedback_and_is_remembered(cast, visit, axe):
    frames = [
        frame["shapes"] for frame in cast.client("annotator1").get(f"{cast.url}/practice/").json()["frames"]
    ]
    page = visit("annotator1", "/p/line/practice")
    bench = Workbench(page)
    listed, praise = page.locator(".issues button"), page.get_by_text("All your marks are right")
    for key, polarity in zip("12", ("anode", "cathode"), strict=True):
        bench.press(key)
        bench.drag(*loose_stroke(np.array(frames[0][polarity]), np.random.default_rng(0)))
    bench.press("Enter")
    expect(praise).to_be_visible()
    bench.finish()

    expect(listed).to_have_count(2)
    page.get_by_role("button", name="Check", exact=True).click()
    expect(listed).to_have_text(["Anode missed", "Cathode too many"])
    assert axe(page) == []
    bench.finish()

    page.get_by_role("button", name="Check", exact=True).click()
    expect(listed).to_have_text("Anode out of place")
    anodes = frames[2]["anode"]
    bench.press("Tab", "Delete")
    bench.click(anodes[len(anodes) // 2], holding="Alt")
    expect(praise).to_be_visible()
    bench.finish()
    assert cast.client("annotator1").get(f"{cast.url}/").json()["practice_done"]


@pytest.mark.usefixtures("transactional_db")
def test_the_practice_on_casings_names_what_is_wrong(visit):
    Cast("casings", kind="defects")
    page = visit("annotator1", "/p/casings/practice")
    bench = Workbench(page)
    for fault in "missed", "out of place", "missed":
        page.get_by_role("button", name="Check", exact=True).click()
        expect(page.locator(".issues button").first).to_contain_text(fault)
        bench.finish()
