"""The Line page and its setup, in the browser."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from annotation.demo import line as demo_line
from annotation.models import User
from labeling.shapes import from_json
from tests.support.cast import plates


def test_the_line_page_shows_figures_alerts_and_a_cell(cast, visit, axe):
    demo_line.run_for_a_day(cast.project, [from_json(plates(11))], cells=200)
    page = visit("admin", "/p/line/line")
    expect(page.get_by_text("RECHECK at X-ray 2 rose")).to_be_visible()
    expect(page.get_by_role("img", name="Control chart of the hourly mean")).to_be_visible()
    page.get_by_label("Serial number").fill(" DEMO00007 ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="The cell's inspections").locator("tbody tr")).to_have_count(2)
    page.keyboard.type("DEMO9\n")
    expect(page.get_by_text("No inspection has the serial number DEMO9.")).to_be_visible()
    assert axe(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Download all as CSV").click()
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == 1 + 400


def test_an_admin_adds_a_station_and_a_product_scaled_by_a_gauge(cast, visit, axe, tmp_path):
    User.objects.filter(username="admin").update(is_site_admin=True)
    Image.fromarray(np.tile(np.arange(200, dtype=np.uint8), (100, 1))).save(tmp_path / "gauge.png")
    page = visit("admin", "/p/line/line/setup")
    page.get_by_label("Name of the station").fill("X-ray 1")
    page.get_by_role("button", name="Add a station").click()
    expect(page.get_by_text("pms_")).to_be_visible()

    page.get_by_role("button", name="Add a product").click()
    page.get_by_label("Name", exact=True).fill("Small")
    page.get_by_role("button", name="Take it from an image").click()
    page.get_by_label("A DICOM file").set_input_files(tmp_path / "gauge.png")
    box = page.locator(".gauge image").bounding_box()
    for share in (0.25, 0.75):
        page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
    page.get_by_label("That length, in millimetres").fill("5")
    page.get_by_role("button", name="mm per pixel").click()
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(page.get_by_role("rowheader", name="Small")).to_be_visible()
    assert cast.project.products.get().limits.mm_per_pixel == pytest.approx(0.05, rel=0.01)

    page.get_by_label("Views of a cell").fill("top，bottom")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Views of a cell")).to_have_value("top, bottom")
    assert axe(page) == []
