import io
import zipfile

import pytest
from playwright.sync_api import expect

from annotation.models import Sample
from tests.exchange.test_imports import table
from tests.support.cast import plates


def test_an_import_is_reported_mended_and_then_applied(cast, visit, axe):
    sample = cast.sample(name="line/a.png")
    rows = [
        f"A.PNG;{label};{x:g},5;{y:g}"
        for label, key in (("pos", "anode"), ("short", "cathode"))
        for x, y in plates()[key]
    ]
    text = "\n".join(["image;label;x;y", *rows, "<b>lost</b>.png;pos;1;1"])
    page = visit("admin", "/p/line/import")
    page.get_by_label("Import as").select_option("gold")
    page.set_input_files(
        "input[name=files]", {"name": "labels.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )
    button = page.get_by_role("button", name="Import 1 image as gold")
    expect(page.get_by_role("row", name="<b>lost</b>.png")).to_contain_text("No image of this name")
    expect(button).to_be_disabled()

    page.get_by_label("Class for short").select_option("anode")
    expect(page.get_by_text("The names look swapped")).to_be_visible()
    expect(page.get_by_label("Import the rest")).to_be_enabled()
    assert axe(page) == []
    page.get_by_role("button", name="Swap anodes and cathodes").click()
    expect(page.get_by_text("will be exchanged")).to_be_visible()
    expect(page.get_by_label("Class for short")).to_have_value("cathode")
    # Choosing in the table means what it says, also after a swap.
    for key in ("", "cathode"):
        page.get_by_label("Class for short").select_option(key)
        expect(page.get_by_label("Class for short")).to_be_enabled()
    page.get_by_label("Import the rest").check()
    assert Sample.objects.get().label is None
    button.click()
    expect(page.get_by_text("Imported 11 shapes on 1 image")).to_be_visible()
    sample.refresh_from_db()
    assert sample.label.shapes == plates(shift=0.5)


@pytest.mark.usefixtures("worker")
def test_releases_are_made_compared_and_downloaded(cast, visit, axe):
    cast.gold(name="first.png")
    page = visit("admin", "/p/line/export")
    for name in ("v1", "v2"):
        page.get_by_role("button", name="New release").click()
        page.get_by_role("button", name="Freeze").click()
        expect(page.get_by_role("rowheader", name=name)).to_be_visible()
        cast.gold(name=f"after-{name}.png")
    expect(page.get_by_role("link", name="after-v1.png")).to_be_visible()

    page.get_by_label("Labels").select_option(label="Release v1 (1 image)")
    page.get_by_label("Format").select_option("csv")
    page.get_by_role("button", name="New release").click()
    page.get_by_role("button", name="Freeze").click()
    expect(page.get_by_role("rowheader", name="v3")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export", exact=True).click()
    assert download.value.suggested_filename == "line-v1-csv.zip"
    with zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes())) as archive:
        assert archive.read("train/labels.csv").splitlines()[1] == b"first.png,anode,140.0,30.0"
    expect(page.get_by_role("link", name="line-v1-csv.zip")).to_be_visible()
    assert axe(page) == []


def test_an_import_that_would_cancel_more_than_it_said_asks_again(cast, visit):
    cast.gold(name="a.png"), cast.sample(name="b.png")
    labels = table(dict.fromkeys(["a.png", "b.png"], plates(7)))
    page = visit("admin", "/p/line/import")
    page.get_by_label("Import as").select_option("gold")
    page.set_input_files("input[name=files]", {"name": "l.csv", "mimeType": "text/csv", "buffer": labels})
    page.get_by_label("Put these labels in place of other gold").check()
    button = page.get_by_role("button", name="Import 2 images as gold")
    expect(button).to_be_enabled()
    cast.next("annotator1")
    button.click()
    expect(page.get_by_text("People have worked on more of these images meanwhile.")).to_be_visible()
    assert Sample.objects.get(name="b.png").state == "labeling"
    button.click()
    expect(page.get_by_text("Imported 26 shapes on 2 images")).to_be_visible()


def test_a_stale_share_is_shown_in_percent_and_another_admins_is_kept(cast, visit):
    page = visit("admin", "/p/line/export")
    page.get_by_label("Validation, % of the rest").fill("15")
    cast.client("admin").put(f"{cast.url}/splits/", {"test": 0.29, "validation": 0.07})
    page.get_by_role("button", name="Save shares").click()
    expect(page.get_by_role("alert")).to_contain_text("Validation, % of the rest: 7")
    page.get_by_role("button", name="Save shares").click()
    expect(page.get_by_label("Test, % of all")).to_have_value("29")
    shares = cast.client("admin").get(f"{cast.url}/splits/").json()
    assert (shares["test"], shares["validation"]) == (0.29, 0.15)


def test_the_models_page_says_that_training_will_move_held_out_gold(cast, visit):
    cast.gold(serial="a", split="train"), cast.gold(serial="a", split="test")
    page = visit("admin", "/p/line/models")
    expect(page.get_by_text("1 held-out image has a view of its cell")).to_be_visible()
