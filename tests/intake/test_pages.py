import numpy as np
from playwright.sync_api import expect

from annotation.learning.services import learning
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
