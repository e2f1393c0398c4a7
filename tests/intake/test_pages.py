import numpy as np
from playwright.sync_api import expect

from annotation.learning.services import learning
from annotation.models import Sample
from tests.support.images.alterations import levels
from tests.support.images.small_files import frame, png, zipped

DROP = """([zone, files]) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    zone.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def test_dropped_files_are_screened_and_can_be_restored(cast, visit, worker, axe):
    learning.configure(cast.project, uses_starter=False, is_automatic=False)
    files = {
        "cell.png": png(frame(0)),
        "more.zip": zipped({"dim.png": png(levels(frame(0) * 0.6)), "black.png": png(frame(0) * 0)}),
        "<b>broken.png": b"not an image",
    }
    page = visit("admin", "/p/line/upload")
    zone = page.locator(".dropzone").element_handle()
    page.evaluate(DROP, [zone, [[name, list(data)] for name, data in files.items()]])
    expect(page.get_by_role("row")).to_contain_text("<b>broken.pngThe file is not a PNG")
    expect(page.get_by_role("link", name="2 set aside")).to_be_visible()
    assert axe(page) == []

    page.get_by_role("link", name="2 set aside").click()
    expect(page.locator(".cluster")).to_contain_text("Keptcell.png")
    assert axe(page) == []
    page.get_by_role("checkbox", name="dim.png").check()
    page.get_by_role("button", name="Restore 1 selected").click()
    expect(page.get_by_role("checkbox", name="black.png")).to_be_visible()
    page.get_by_role("button", name="Restore all").click()
    page.get_by_role("dialog").get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Nothing is set aside")).to_be_visible()
    assert cast.project.samples.filter(state="pool").count() == 3


def test_a_folder_goes_in_batches_and_what_was_not_sent_can_be_sent_again(
    cast, visit, worker, tmp_path, monkeypatch
):
    monkeypatch.setattr("annotation.intake.services.ingest.request_screening", lambda project: None)
    (tmp_path / "day/a").mkdir(parents=True)
    for number in range(230):
        (tmp_path / f"day/a/{number:03}.png").write_bytes(png(np.full((2, 2), number, np.uint8)))
    page = visit("admin", "/p/line/upload")
    calls = []

    def fill_the_disk_once(route):
        calls.append(route)
        full = {"code": "disk_full", "detail": "The server's disk is full."}
        route.fulfill(status=507, json=full) if len(calls) == 2 else route.continue_()

    page.route("**/uploads/", fill_the_disk_once)
    page.set_input_files("input[name=folder]", tmp_path / "day")
    page.get_by_role("button", name="Send 30 files again").click()
    expect(page.get_by_text("Finished with 30 files")).to_be_visible()
    assert cast.project.samples.filter(name__startswith="day/a/").count() == 230
    assert cast.project.batches.get().added == 230


def test_a_tagged_upload_has_a_report_and_is_undone_after_a_preview(cast, visit, worker, axe):
    learning.configure(cast.project, uses_starter=False, is_automatic=False)
    files = {"a.png": png(frame(0)), "copy.png": png(frame(0)), "broken.png": b"x"}
    page = visit("admin", "/p/line/upload")
    page.get_by_label("Tags").first.fill("night, lot=A12")
    page.set_input_files(
        "input[name=files]",
        [{"name": name, "mimeType": "image/png", "buffer": data} for name, data in files.items()],
    )
    page.get_by_role("link", name="Report and undo").click()
    expect(page.get_by_role("row", name="broken.png")).to_contain_text("not a PNG")
    page.get_by_role("button", name="Already here 1").click()
    expect(page.get_by_role("row", name="copy.png")).to_contain_text("as a.png")
    expect(page.get_by_role("link", name="lot=A12")).to_be_visible()
    assert axe(page) == []

    page.get_by_role("button", name="Undo this batch").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 image goes to the trash.")
    assert cast.project.samples.count() == 1
    page.get_by_role("button", name="Undo the batch").click()
    expect(page.get_by_text("Images moved to the trash: 1.")).to_be_visible()
    assert cast.project.samples.count() == 0
    page.get_by_role("link", name="Batches").click()
    expect(page.get_by_role("row", name="a.png")).to_contain_text("Undone")
    assert axe(page) == []


def test_tags_come_from_names_and_a_spreadsheet_and_attributes_reach_the_editor(cast, visit, axe):
    cast.sample(name="L1_7.png")
    page = visit("admin", "/p/line/tags")
    page.get_by_label("Pattern").fill(r"(?P<line>L\d)_")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("row", name="line")).to_contain_text("L1 (1)")

    table = "image,班次\nL1_7.png,夜班\nlost.png,白班".encode("gbk")
    page.get_by_label("CSV file").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": table})
    expect(page.get_by_text("1 row is left out.")).to_be_visible()
    page.get_by_role("button", name="Add an attribute").click()
    page.get_by_label("Name", exact=True).fill("Wet")
    assert axe(page) == []
    page.get_by_role("button", name="Tag 1 image").click()
    expect(page.get_by_role("row", name="班次")).to_contain_text("夜班")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.get_by_role("button", name="Save attributes").click()
    editor = visit("annotator1", "/p/line/label")
    expect(editor.get_by_role("button", name="Wet")).to_be_visible()


def test_a_serial_pattern_that_ties_the_splits_asks_first(cast, visit):
    for number, split in enumerate(("train", "test")):
        Sample.objects.filter(pk=cast.gold(name=f"SN{number}_1_a.png").pk).update(split=split)
    page = visit("admin", "/p/line/upload")
    page.get_by_label("Pattern").fill(r"_(\d)_")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("1 test or validation image would lose its split")
    page.get_by_role("button", name="Save it anyway").click()
    expect(page.get_by_text("2 images have a serial number")).to_be_visible()

    page.get_by_role("link", name="Export").click()
    expect(page.get_by_text("1 held-out image has a view of its cell")).to_be_visible()
    page.get_by_role("button", name="Draw afresh").click()
    page.get_by_role("dialog").get_by_role("button", name="Draw afresh").click()
    expect(page.get_by_text("1 held-out image has a view of its cell")).to_be_hidden()
