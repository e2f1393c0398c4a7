"""First steps, the practice's frames, and each person's language."""

import gzip
import struct

import pytest
from playwright.sync_api import expect

from tests.support.cast import PASSWORD, Cast


def test_first_steps_are_ticked_off_in_order_until_hidden(visit, cast, axe):
    page = visit("admin", "/p/line")
    next_step = page.locator("[aria-current=step]")
    expect(next_step).to_contain_text("Add some images")
    assert axe(page) == []
    cast.sample()
    page.reload()
    expect(next_step).to_contain_text("Read or write the guidelines")
    page.get_by_role("button", name="Hide").click()
    expect(next_step).to_have_count(0)
    assert cast.client("admin").get(f"{cast.url}/first-steps/").json() == []


@pytest.mark.parametrize("kind", ["endpoints", "defects"])
def test_the_practice_has_frames_with_their_answers_and_is_remembered(db, kind):
    cast = Cast(kind=kind)
    client = cast.client("annotator1")
    practice = client.get(f"{cast.url}/practice/").json()
    assert (practice["done"], len(practice["frames"])) == (False, 3)
    for frame in practice["frames"]:
        assert frame["shapes"]
        assert set(frame["shapes"]) <= set(cast.project.class_names)
        pixels = gzip.decompress(client.get(f"/api/{frame['pixels']}").content)
        assert struct.unpack_from("<2I", pixels, 4) == (frame["width"], frame["height"])
    assert client.get(f"{cast.url}/practice/3/pixels/").status_code == 404
    client.post(f"{cast.url}/practice/")
    done = [cast.client(name).get(f"{cast.url}/").json()["practice_done"] for name in ("annotator1", "admin")]
    assert done == [True, False]


def test_the_language_follows_the_browser_until_a_person_chooses_and_then_follows_them(visit, cast):
    page = visit("annotator1", "/me", locale="zh-CN")
    page.get_by_label("语言", exact=True).select_option("en")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()

    elsewhere = visit(None, "/", locale="zh-CN")
    elsewhere.get_by_role("button", name="我已有账户").click()
    elsewhere.get_by_label("用户名").fill("annotator1")
    elsewhere.get_by_label("密码").fill(PASSWORD)
    elsewhere.keyboard.press("Enter")
    expect(elsewhere.get_by_role("heading", name="Projects")).to_be_visible()
    assert not elsewhere.evaluate("document.querySelector('script[src^=\"/catalogues\"]')")


def test_built_in_class_names_are_translated_and_saving_them_renames_nothing(db):
    cast, chinese = Cast(kind="defects"), {"Accept-Language": "zh"}
    shown = cast.client("admin").get(f"{cast.url}/", headers=chinese).json()["classes"]
    assert shown[0]["name"] == "划痕"
    change = {"classes": [*shown, {"name": "漏液"}], "was": {"classes": shown}}
    assert cast.client("admin").patch(f"{cast.url}/", change, headers=chinese).status_code == 200
    names = [entry["name"] for entry in cast.client("admin").get(f"{cast.url}/").json()["classes"]]
    assert (names[0], names[-1]) == ("Scratches", "漏液")
