import json
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from annotation.models import Flag, Seat
from annotation.projects.services import projects
from annotation.workflow.services import leases
from tests.support.browser.editing import answers, assert_shapes, open_bench, saved_draft
from tests.support.browser.workbench import Workbench
from tests.support.cast import PASSWORD

FIRST, SECOND, THIRD = (50, 50), (60, 100), (70, 150)
FILL_STORAGE = """() => {
  for (let size = 2 ** 23; size >= 1; size /= 2) {
    try { localStorage.setItem(size, "x".repeat(size)) } catch {}
  }
}"""


@pytest.fixture
def bench(cast, visit):
    cast.sample()
    return open_bench(visit)


def another_tab(bench):
    page = bench.page.context.new_page()
    page.goto("/p/line/label")
    return Workbench(page)


def cut_off(bench):
    """For the rest of the page's life. Chromium's offline mode lets through what a closing page sends."""
    bench.page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError('Failed to fetch')) }")


def lose_replies(bench, ending):
    """From a request with this ending on, replies are lost until the returned function is called.

    All of them are, since any other reply would tell the page that the connection is back.
    """
    has_begun = is_over = False

    def handle(route):
        nonlocal has_begun
        has_begun |= route.request.url.endswith(ending)
        if is_over or not has_begun:
            return route.continue_()
        route.fetch()
        return route.abort()

    def restore():
        nonlocal is_over
        is_over = True

    bench.page.route("**/api/**", handle)
    return restore


def downloaded_marks(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Download my marks").click()
    return json.loads(download.value.path().read_text())["shapes"]


def let_leases_run_out():
    Seat.objects.filter(status=Seat.Status.HELD).update(lease_until=timezone.now() - timedelta(minutes=1))
    leases.expire_leases()


def test_a_draft_survives_a_reload_a_lost_network_and_a_closed_tab(bench):
    bench.click(FIRST)
    bench.press("4")
    bench.page.reload()
    assert bench.class_counts() == [1, 0]
    saved_draft(bench)

    bench.page.context.set_offline(True)
    bench.click(SECOND)
    bench.press("Enter")
    expect(bench.page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(bench.page.locator(".save-status")).to_contain_text("Kept in this browser")
    bench.page.context.set_offline(False)
    assert_shapes(saved_draft(bench)["shapes"], {"anode": [FIRST, SECOND]})

    cut_off(bench)
    bench.click(THIRD)
    bench.page.close()
    reopened = another_tab(bench)
    reopened.finish()
    [answer] = answers()
    assert_shapes(answer.shapes, {"anode": [FIRST, SECOND, THIRD]})
    assert (answer.attributes, answer.edits) == (["blur"], 4)
    assert reopened.page.evaluate("localStorage.length") == 0


def test_a_lost_reply_is_not_taken_for_another_tab(bench):
    restore = lose_replies(bench, "/draft/")
    bench.click(FIRST)
    expect(bench.page.locator(".save-status")).to_contain_text("Kept in this browser")
    bench.click(SECOND)
    restore()
    assert_shapes(saved_draft(bench)["shapes"], {"anode": [FIRST, SECOND]})


def test_an_answer_whose_reply_was_lost_can_be_submitted_again(bench):
    restore = lose_replies(bench, "/answer/")
    bench.click(FIRST)
    bench.press("Enter")
    expect(bench.page.get_by_role("alert")).to_contain_text("cannot be reached")
    restore()
    bench.press("Enter")
    expect(bench.page.get_by_text("You finished 1 image")).to_be_visible()
    assert len(answers()) == 1


def test_work_reaches_the_server_when_the_browsers_storage_is_full(bench):
    bench.page.evaluate(FILL_STORAGE)
    bench.page.context.set_offline(True)
    bench.click(FIRST)
    expect(bench.page.locator(".save-status")).to_have_text("Not saved; keep this tab open")
    bench.page.context.set_offline(False)
    bench.finish()
    assert_shapes(answers()[0].shapes, {"anode": [FIRST]})


def test_a_draft_is_sent_again_to_a_server_that_has_lost_it(bench):
    bench.click(FIRST)
    saved_draft(bench)
    Seat.objects.update(draft=None, draft_version=0)
    bench.click(SECOND)
    assert_shapes(saved_draft(bench)["shapes"], {"anode": [FIRST, SECOND]})


def test_a_draft_survives_an_expired_login(bench):
    Session.objects.all().delete()
    bench.click(FIRST)
    bench.page.get_by_label("Password").fill(PASSWORD)
    bench.page.keyboard.press("Enter")
    assert_shapes(saved_draft(bench)["shapes"], {"anode": [FIRST]})


def test_a_second_tab_gives_a_choice_and_overwrites_nothing(bench, axe):
    other = another_tab(bench)
    other.click(FIRST, SECOND)
    saved_draft(other)

    bench.click(THIRD)
    expect(bench.page.get_by_role("dialog")).to_contain_text("The other (2 points)")
    expect(bench.page.get_by_role("dialog").get_by_role("img")).to_have_count(2)
    expect(bench.page.get_by_text("Last changed")).to_have_count(2)
    assert axe(bench.page) == []
    assert len(Seat.objects.get(draft__isnull=False).draft["shapes"]["anode"]) == 2
    bench.page.get_by_role("button", name="This one (1 point)").click()
    assert_shapes(saved_draft(bench)["shapes"], {"anode": [THIRD]})

    other.press("Enter")
    other.page.get_by_role("button", name="The other (1 point)").click()
    assert answers() == []
    other.finish()
    assert_shapes(answers()[0].shapes, {"anode": [THIRD]})

    bench.click(FIRST)
    expect(bench.page.get_by_role("dialog")).to_contain_text("already submitted")


def test_an_expired_lease_is_renewed_or_else_the_work_is_offered(bench, cast):
    let_leases_run_out()
    bench.click(FIRST)
    saved_draft(bench)

    let_leases_run_out()
    for name in "annotator2", "annotator3", "reviewer1":
        cast.next(name)
    bench.click(SECOND)
    expect(bench.page.get_by_role("dialog")).to_contain_text("someone else has taken it over")
    assert_shapes(downloaded_marks(bench.page), {"anode": [FIRST, SECOND]})
    bench.page.get_by_role("button", name="Go on").click()
    expect(bench.page.get_by_text("Nothing to label")).to_be_visible()
    expect(bench.page.get_by_role("dialog")).to_have_count(0)


def test_a_draft_whose_seat_was_taken_while_the_tab_was_closed_is_offered(bench, cast, axe):
    bench.click(FIRST)
    saved_draft(bench)
    bench.page.close()
    let_leases_run_out()
    for name in "annotator2", "annotator3", "reviewer1":
        cast.next(name)
    following = cast.sample()

    reopened = another_tab(bench)
    page = reopened.page
    assert reopened.image_id() == following.pk
    reopened.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("While you were away, cell-0.png was taken over")
    assert axe(page) == []
    assert_shapes(downloaded_marks(page), {"anode": [FIRST]})
    page.get_by_role("button", name="Go on").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_skipping_asks_before_dropping_work_and_a_flag_is_pinned(cast, visit):
    skipped, flagged = cast.sample(), cast.sample()
    bench = open_bench(visit)
    bench.click(FIRST)
    bench.press("k")
    expect(bench.page.get_by_role("dialog")).to_contain_text("will not be used")
    bench.finish()
    assert Seat.objects.filter(status=Seat.Status.SKIPPED, round__sample=skipped).exists()

    bench.press("p")
    bench.click(SECOND)
    expect(bench.page.get_by_label("What is wrong?")).to_be_focused()
    bench.page.keyboard.type("A tab covers plate 2")
    bench.finish()
    flag = Flag.objects.get()
    assert (flag.round.sample, flag.note) == (flagged, "A tab covers plate 2")
    assert flag.at == pytest.approx(SECOND, abs=0.01)


@pytest.mark.parametrize("saved", [[], [FIRST]])
def test_work_done_offline_is_offered_after_the_seat_is_lost(bench, cast, saved):
    if saved:
        bench.click(*saved)
        saved_draft(bench)
    cut_off(bench)
    bench.click(SECOND)
    bench.page.close()
    let_leases_run_out()
    for name in "annotator2", "annotator3", "reviewer1":
        cast.next(name)

    page = another_tab(bench).page
    assert_shapes(downloaded_marks(page), {"anode": [*saved, SECOND]})
    page.get_by_role("button", name="Go on").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert page.evaluate("localStorage.length") == 0


def test_a_submit_that_hangs_says_so_freezes_the_marks_and_ends(cast, visit):
    cast.sample()
    page = visit("annotator1", "about:blank")
    page.clock.install()
    page.goto("/p/line/label")
    bench = Workbench(page)
    bench.click(FIRST)
    page.route("**/answer/", lambda route: None, times=1)
    with page.expect_request("**/answer/"):
        bench.press("Enter")
    expect(page.get_by_text("Sending…")).to_be_visible()
    expect(page.locator(".save-status")).to_have_text("")
    page.get_by_role("button", name="Undo").click()
    assert bench.class_counts() == [1, 0]

    page.clock.fast_forward(60_000)
    expect(page.locator(".answer").get_by_role("alert")).to_be_visible()
    bench.finish()
    assert_shapes(answers()[0].shapes, {"anode": [FIRST]})


def test_a_flag_whose_reply_was_lost_can_be_sent_again(bench):
    restore = lose_replies(bench, "/flag/")
    bench.press("p")
    bench.page.keyboard.type("Torn\n")
    alert = bench.page.locator(".answer").get_by_role("alert")
    expect(alert).to_be_visible()
    restore()
    expect(bench.page.get_by_text("cannot be reached")).to_have_count(0)
    bench.finish()
    assert Flag.objects.get().note == "Torn"
    expect(bench.page.get_by_role("dialog")).to_have_count(0)


def test_a_removed_member_is_told_and_offered_their_marks(bench, cast):
    projects.set_role(cast.project, cast.user("annotator1"), None)
    bench.click(FIRST)
    expect(bench.page.get_by_role("dialog")).to_contain_text("no longer on this project's team")
    assert_shapes(downloaded_marks(bench.page), {"anode": [FIRST]})
    bench.page.get_by_role("button", name="Go on").click()
    expect(bench.page.get_by_role("link", name="Go to your projects")).to_be_visible()


def test_the_waiting_page_goes_on_asking_after_a_failure(cast, visit):
    page = visit("annotator1", "about:blank")
    page.clock.install()
    page.route("**/next/", lambda route: route.fulfill(status=500))
    page.goto("/p/line/label")
    expect(page.get_by_text("No work could be fetched")).to_be_visible()
    sample = cast.sample()
    page.unroute_all(behavior="wait")
    page.clock.fast_forward(5000)
    assert Workbench(page).image_id() == sample.pk
