"""The admin's pages on quality, as an admin uses them."""

import re
from datetime import date

from playwright.sync_api import expect

from annotation.models import RouteDay
from annotation.quality.services.statistics import request_scoring
from tests.support.cast import ANNOTATORS, Cast, plates, run_jobs


def finish_a_dispute(cast):
    cast.sample(name="disputed.png", prelabel=plates(7))
    for name, anodes in zip(ANNOTATORS, (6, 6, 7), strict=True):
        cast.label(name, plates(anodes), active_seconds=90, attributes=["blur", "long", "T"])
    for name in ("reviewer1", "reviewer2"):
        cast.vote(name, plates())
    request_scoring()
    run_jobs()


def test_the_overview_leads_to_what_is_stuck(cast, visit, axe):
    finish_a_dispute(cast)
    cast.sample(name="flagged.png")
    cast.act("annotator1", cast.next("annotator1"), "flag", note="Two cells")
    page = visit("admin", "/p/line/overview")
    expect(page.get_by_text("1 of 2 images are gold (50%).")).to_be_visible()
    expect(page.get_by_text("1 image flagged for an admin")).to_be_visible()
    expect(page.get_by_role("row", name="All routes")).to_contain_text("1.5 min n=3")
    page.get_by_role("button", name="Disputed").click()
    expect(page.get_by_role("img", name="Disputed, in %, by day.")).to_be_visible()
    assert axe(page) == []

    page.get_by_role("link", name="Adjudication").click()
    page.get_by_role("link", name="flagged.png").click()
    expect(page.get_by_text("stay hidden until the round closes")).to_be_visible()


def test_a_chart_over_time_names_its_small_samples(cast, visit):
    cast.gold()
    for route, rounds in (("blind", (3, 5, 40, 30, 19)), ("uncertain", (2, 4)), ("confident", (20, 50))):
        for day, number in enumerate(rounds, 1):
            tally = {"rounds": number, "disputed": 1}
            RouteDay.objects.create(project=cast.project, route=route, day=date(2026, 3, day), **tally)
    page = visit("admin", "/p/line/overview")
    page.get_by_role("button", name="Disputed").click()
    note = "alone: Blind, Mar 1 – 2, Mar 5; Uncertain, every point."
    expect(page.get_by_text("Small samples")).to_contain_text(note)


def test_from_a_person_to_the_history_of_their_mistake(cast, visit, axe):
    finish_a_dispute(cast)
    cast.gold(name="imported.png")
    page = visit("admin", "/p/line/people")
    expect(page.get_by_role("row", name="annotator3")).to_contain_text("100% n=1")
    assert axe(page) == []
    page.get_by_role("button", name="annotator3").click()
    expect(page.get_by_text("Small samples")).to_contain_text("every point")
    page.get_by_role("link", name="Images with their mistakes").click()
    expect(page.get_by_label("1 image")).to_be_visible()
    page.get_by_role("link", name="disputed.png").click()

    expect(page.get_by_text("chosen after 2 votes")).to_be_visible()
    page.get_by_label("annotator3").check()
    expect(page.locator(".picture .rings")).to_have_count(2)
    assert axe(page) == []
    page.get_by_role("button", name="Reopen").click()
    page.get_by_label("Reason").fill("<b>Recount</b>")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Reopened: <b>Recount</b>")).to_be_visible()


def test_filters_stay_in_the_address_and_actions_reach_all_that_match(cast, visit, axe, monkeypatch):
    monkeypatch.setattr("annotation.quality.queries.gallery.PAGE_SIZE", 2)
    for attributes in (["T"], ["T"], ["T", "SI"], ["P"]):
        cast.gold(attributes=attributes)
    page = visit("admin", "/p/line/images")
    page.get_by_role("button", name="Tilted").click()
    page.get_by_label("Name", exact=True).fill("cell")
    page.keyboard.press("Enter")
    page.wait_for_url("**/images?attribute=T&name=cell")
    page.reload()
    page.get_by_label("3 images").check()
    page.get_by_role("button", name="Select all 3 that match").click()
    assert axe(page) == []
    page.get_by_role("button", name="Set aside").click()
    page.get_by_label("Reason").fill("Fixture was loose")
    page.keyboard.press("Enter")
    expect(page.get_by_text("3 images set aside.")).to_be_visible()
    assert cast.project.samples.exclude(state="set_aside").get().label.attributes == ["P"]


def test_a_selection_keeps_to_the_images_that_were_counted(cast, visit, monkeypatch):
    monkeypatch.setattr("annotation.quality.queries.gallery.PAGE_SIZE", 2)
    *_, unticked = (cast.gold() for _ in range(5))
    page = visit("admin", "/p/line/images?state=gold")
    page.get_by_label("5 images").check()
    page.get_by_role("button", name="Select all 5 that match").click()
    expect(page.get_by_label("5 of 5 selected")).to_be_visible()
    later = cast.gold()
    page.get_by_role("checkbox", name=unticked.name).uncheck()
    page.get_by_role("button", name="Reopen").click()
    page.get_by_label("Reason").fill("Recount")
    page.keyboard.press("Enter")
    expect(page.get_by_text("4 images reopened.")).to_be_visible()
    assert set(cast.project.samples.filter(state="gold")) == {unticked, later}


def test_going_back_from_an_image_returns_to_the_same_place_in_the_gallery(cast, visit):
    for _ in range(20):
        cast.sample()
    page = visit("admin", "/p/line/images")
    last = page.get_by_role("link", name="cell-0.png")
    last.click()
    expect(page.get_by_role("heading", name="cell-0.png")).to_be_visible()
    page.go_back()
    expect(last).to_be_in_viewport()


def test_analysis_leads_to_the_images_and_serves_boxes_too(cast, visit, axe):
    cast.gold(name="both.png", attributes=["clear", "close", "T", "SI"])
    cast.gold(attributes=["clear", "close", "P"])
    Cast("casings", "defects").gold({"dirt": [[10, 10, 60, 40]]})
    page = visit("admin", "/p/line/analysis")
    expect(page.get_by_role("img", name="Images by overhang")).to_be_visible()
    assert axe(page) == []
    page.get_by_role("row", name="Separator 0 1").get_by_role("link").first.click()
    expect(page.locator(".gallery li")).to_contain_text(["both.png"])

    page.goto("/p/casings/analysis")
    expect(page.get_by_text("Boxes in an image")).to_be_visible()
    expect(page.get_by_role("row", name="Dirt").get_by_role("cell")).to_have_text(["", "1", "1", "100%"])
    assert axe(page) == []
    page.get_by_role("link", name="Images", exact=True).click()
    expect(page.locator(".gallery li")).to_contain_text("1 box")
    expect(page.locator(".picture .boxes")).to_have_attribute("d", "M10 10H60V40H10Z")


def test_a_reopening_by_mistake_is_undone_from_the_images_page(cast, visit, axe):
    sample = cast.gold()
    page = visit("admin", f"/p/line/images/{sample.pk}")
    expect(page.get_by_role("link", name="Edit the gold")).to_be_visible()
    page.get_by_role("button", name="Send to a panel").click()
    page.get_by_label("Reason").fill("The last plate?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Label now")).to_be_visible()
    page.get_by_role("button", name="Go back to this").click()
    assert axe(page) == []
    page.get_by_label("Reason").fill("Wrong image")
    page.keyboard.press("Enter")
    expect(page.get_by_text("admin went back to the gold of")).to_contain_text("Reason: Wrong image")
    sample.refresh_from_db()
    assert (sample.state, sample.label.shapes) == ("gold", plates())


def test_tags_are_given_in_bulk_and_then_filter_the_gallery(cast, visit):
    cast.sample(name="day.png"), cast.sample(name="night.png")
    page = visit("admin", "/p/line/images")
    page.get_by_role("checkbox", name="night.png").check()
    page.get_by_role("button", name="Add tags").click()
    page.get_by_label("Separate them with commas").fill("shift=night, 7")
    page.keyboard.press("Enter")
    page.get_by_role("combobox", name="Tag").select_option(label="shift=night (1)")
    expect(page.locator(".gallery li")).to_contain_text(["night.png"])
    page.get_by_role("button", name="shift=night").click()
    expect(page.locator(".gallery li")).to_have_count(2)


def test_an_annotator_sees_their_past_work_against_the_gold(cast, visit, axe):
    finish_a_dispute(cast)
    cast.sample(name="agreed.png")
    for name in ANNOTATORS:
        cast.label(name, plates())
    page = visit("annotator3", "/p/line/answers")
    expect(page.locator(".gallery li")).to_contain_text(
        ["You can still change", "Differs from the gold in 2"]
    )
    assert axe(page) == []
    page.get_by_role("button", name="Keep it, and show the gold").click()
    expect(page.get_by_text("Agrees with the gold.")).to_be_visible()


def test_images_are_deleted_from_the_gallery_and_from_their_page(cast, visit):
    first, second, kept = (cast.gold() for _ in range(3))
    page = visit("admin", f"/p/line/images/{first.pk}")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Move to the trash").click()
    page.get_by_role("checkbox", name=second.name).check()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Move to the trash").click()
    expect(page.locator(".gallery li")).to_have_text([re.compile(kept.name)])
