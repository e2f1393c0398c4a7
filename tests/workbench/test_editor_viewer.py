from io import BytesIO

import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import ExifTags, Image
from playwright.sync_api import expect

from annotation.files import storage
from annotation.models import Flag, Seat
from tests.support.browser.editing import answers, colours_at, open_bench
from tests.support.browser.workbench import Workbench
from tests.support.cast import plates


def greys_at(bench, *points):
    return [colour[0] for colour in colours_at(bench, points)]


def test_values_one_apart_in_sixteen_bits_can_be_told_apart(cast, visit):
    pixels = np.zeros((301, 403), np.uint16)
    pixels[:, 300:] = 65535
    pixels[100:200, 100:200] = 40_000 + np.arange(100) // 10
    cast.sample(pixels, region=[112, 112, 188, 188])
    bench = open_bench(visit)
    expect(bench.page.locator(".status-bar")).to_contain_text("866%")
    steps = [(x, 150) for x in range(115, 190, 10)]

    assert bench.view()[1] == pytest.approx(112, abs=3)
    assert greys_at(bench, *steps) == pytest.approx(np.linspace(0, 255, 8), abs=1)
    bench.hover(steps[2])
    expect(bench.page.locator(".probe")).to_contain_text("value 40003")

    [plain] = greys_at(bench, steps[2])
    bench.press("v")
    assert greys_at(bench, steps[2]) == pytest.approx([255 - plain], abs=1)
    bench.press("v", *"]" * 8)
    assert greys_at(bench, steps[2]) == pytest.approx([255 * (plain / 255) ** 0.5], abs=1)
    bench.press("Shift+V")
    bench.drag((150, 150), (150, 160), (150, 140), button="right")
    assert greys_at(bench, steps[2])[0] > plain + 40

    bench.press("z", "a")
    assert greys_at(bench, (50, 50), steps[0], (350, 50), (402.5, 300.5)) == [0, 156, 255, 255]


def test_local_contrast_brings_out_faint_plates_in_the_dark(cast, visit):
    pixels = np.full((240, 240), 230, np.uint8)
    pixels[:, :120] = 20 + 4 * (np.arange(240)[:, None] // 4 % 2)
    cast.sample(pixels)
    bench = open_bench(visit)
    assert np.ptp(greys_at(bench, (40, 122), (40, 126))) == 4
    bench.press("c")
    assert np.ptp(greys_at(bench, (40, 122), (40, 126))) >= 16


def test_the_view_moves_and_marks_leave_their_tips_clear(cast, visit, axe):
    pixels = np.full((300, 200), 200, np.uint8)
    pixels[np.arange(300) % 20 // 4 == 2, :140] = 60
    cast.sample(pixels, prelabel=plates())
    cast.project.guidelines = "Mark <every> plate."
    cast.project.save()
    bench = open_bench(visit)
    page, tip = bench.page, (140, 70)

    def inked():
        return [colour[3] > 0 for colour in colours_at(bench, [tip, (100, 80), (144, 70)], layer=1)]

    assert inked() == [False, False, True]
    bench.press("h")
    assert inked() == [False, False, False]

    [before] = bench.on_screen([tip])
    bench.zoom(tip, 350)
    bench.zoom(tip, 350)
    assert bench.on_screen([tip])[0] == pytest.approx(before, abs=4)
    assert greys_at(bench, (139.8, 70), (140.2, 70)) == [60, 200]

    def size_and_centre():
        corners = np.reshape(bench.view(), (2, 2))
        return corners[1] - corners[0], corners.mean(0)

    size, centre = size_and_centre()
    bench.drag(tip, (130, 75), button="middle")
    assert size_and_centre()[1] == pytest.approx(centre + np.array([10, -5]), abs=0.01)
    bench.press("d")
    assert size_and_centre()[0] == pytest.approx(size / np.array([1, 2]))
    page.locator(".minimap").click()
    assert size_and_centre()[1] == pytest.approx([100, 150], abs=3)
    bench.press("l")
    bench.hover((100, 150))
    expect(page.locator(".loupe")).to_be_visible()

    for key, role, name, words, closing in (
        ("?", "dialog", "Keys", "Stretch across the plates", "Escape"),
        ("g", "complementary", "Guidelines", "Mark <every> plate.", "g"),
    ):
        bench.press(key)
        expect(page.get_by_role(role, name=name)).to_contain_text(words)
        assert axe(page) == []
        bench.press(closing)
        expect(page.get_by_role(role, name=name)).to_have_count(0)
    bench.press("Escape", "Tab")
    expect(page.get_by_role("button", name="Anode").first).to_be_focused()


def test_a_turned_photograph_is_shown_upright(cast, visit):
    upright = np.zeros((300, 200), np.uint8)
    upright[:60, :60] = 255
    exif, file = Image.Exif(), BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(upright)).save(file, "JPEG", exif=exif)
    sample = cast.sample()
    sample.sha256 = storage.sha256_of(file)
    sample.file = storage.put(f"images/{sample.sha256}.jpg", file)
    sample.save()
    assert greys_at(open_bench(visit), (30, 30), (170, 30), (30, 270)) == [255, 0, 0]


def test_an_image_that_does_not_open_does_not_block_the_queue(cast, visit, axe):
    broken, sound = cast.sample(np.full((40, 40), 7, np.uint8)), cast.sample()
    default_storage.save(broken.file, BytesIO(b"no image"))
    page = visit("annotator1", "/p/line/label")
    expect(page.get_by_role("alert")).to_contain_text("not a PNG")
    assert axe(page) == []
    page.get_by_role("button", name="Pass it to an admin").click()
    assert Workbench(page).image_id() == sound.pk
    assert Flag.objects.get().round.sample == broken

    admin = visit("admin", "/p/line/adjudicate")
    admin.get_by_role("button", name="Set it aside").click()
    expect(admin.get_by_text("Nothing to adjudicate")).to_be_visible()
    broken.refresh_from_db()
    assert (broken.state, broken.reason[:23]) == ("set_aside", "The image did not open.")


def test_the_next_image_is_fetched_ahead_and_handed_back(cast, visit):
    first, second, third = (cast.sample(prelabel=plates()) for _ in range(3))
    bench = open_bench(visit)
    page = bench.page
    bench.wait_for_replies("/pixels/", 2)
    page.route(f"**/samples/{second.pk}/pixels/", lambda route: route.abort())
    with page.expect_request(f"**/samples/{third.pk}/pixels/"):
        page.keyboard.down("Enter")
    assert bench.image_id() == second.pk
    page.keyboard.down("Enter")  # still held

    with page.expect_response(lambda _: not Seat.objects.filter(status=Seat.Status.HELD).exists()):
        page.get_by_role("link", name="line").click()
    assert [seat.round.sample for seat in answers()] == [first]


def test_memory_stays_flat_from_image_to_image(cast, visit):
    for number in range(12):
        cast.sample(np.full((1200, 1200), number, np.uint16), prelabel=plates())
    bench = open_bench(visit)
    held = []
    for number in range(9):
        bench.finish()
        if number in (1, 8):
            bench.wait_for_replies("/pixels/", number + 3)
            held.append(bench.megabytes_held())
    # Each image's pixels take 3.8 MB.
    assert held[1] - held[0] < 3.8
