"""The shell on wide screens, on phones and in old browsers."""

import gzip
import re

from playwright.sync_api import expect

from tests.support.browser.editing import open_bench

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}


def test_the_sidebar_folds_and_stays_folded(visit, axe):
    page = visit("admin", "/p/line/team")
    page.get_by_role("button", name="Fold the sidebar").click()
    page.reload()
    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    assert page.get_by_role("navigation").bounding_box()["width"] < 60
    assert axe(page) == []


def test_on_a_phone_the_links_are_behind_a_button(visit):
    page = visit("admin", "/p/line/team", **PHONE)
    page.get_by_role("button", name="Menu").tap()
    page.get_by_role("link", name="Settings").tap()
    expect(page.get_by_role("heading", name="Settings")).to_be_in_viewport()
    expect(page.get_by_role("link", name="Team")).to_be_hidden()


def test_a_browser_without_the_needed_features_is_told_the_least_version(visit):
    page = visit("admin", "/p/line")
    message = page.get_by_text("Use at least Chrome or Edge 111")
    expect(message).to_be_hidden()

    def without_color_mix(route):
        route.fulfill(content_type="text/css", body=route.fetch().text().replace("color-mix", "unknown"))

    page.route("**/base.css", without_color_mix)
    page.reload()
    expect(message).to_be_visible()


def test_the_editor_opens_without_other_pages_files_or_a_catalogue(cast, visit):
    cast.sample()
    page = open_bench(visit).page
    fetched = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert any(url.endswith("/tools/points.js") for url in fetched)
    assert [url for url in fetched if re.search("/features/|/catalogues/|sidebar|boxes|uplot", url)] == []


def test_scripts_are_sent_compressed_and_only_once(client, settings):
    headers = {"Accept-Encoding": "gzip"}
    first = client.get("/static/app.js", headers=headers)
    assert gzip.decompress(first.getvalue()) == (settings.FRONTEND / "app.js").read_bytes()
    again = client.get("/static/app.js", headers=headers | {"If-None-Match": first["ETag"]})
    assert (again.status_code, again.getvalue()) == (304, b"")
