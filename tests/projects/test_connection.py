"""What every page does when the server, the login or the project changes beneath it."""

import pytest
from playwright.sync_api import expect

from annotation.models import ApiToken
from tests.support.browser.pages import navigate
from tests.support.cast import PASSWORD

MOUNT = """async () => {
  const [{ html }, { render }, { Form, Field }, { EditForm }, { ApiError }] = await Promise.all(
    ["lib/html", "vendor/preact", "ui/forms", "ui/edit-form", "lib/api"]
      .map((name) => import(`/static/${name}.js`)),
  );
  const host = document.querySelector("main").appendChild(document.createElement("div"));
  window.calls = [];
  const view = %s;
  window.show = (props) => render(view(props), host);
}"""


@pytest.fixture
def account_page(visit):
    page = visit("annotator1", "/me")
    expect(page.get_by_role("button", name="Make a token")).to_be_visible()
    return page


def make_token(page):
    form = page.locator("form", has=page.get_by_role("button", name="Make a token"))
    form.get_by_role("textbox").fill("Station")
    form.get_by_role("button").click()


def test_a_silent_server_is_shown_and_given_up_on_until_it_is_back(visit):
    page, unanswered = visit("annotator1", "about:blank"), []
    # Before any request, because this clock cannot cancel the timers of the real one.
    page.clock.install()
    page.goto("/me")
    expect(page.get_by_role("button", name="Make a token")).to_be_visible()
    page.route("**/api/**", lambda route: unanswered.append(route))
    make_token(page)
    page.clock.fast_forward(4000)
    expect(page.get_by_text("Waiting for the server…")).to_be_visible()
    page.clock.fast_forward(30_000)
    expect(page.get_by_role("alert")).to_have_text("The server did not answer in time.")

    page.route("**/api/**", lambda route: route.continue_())
    for route in unanswered:
        route.abort()
    expect(page.get_by_role("alert")).to_have_text("The connection failed, and is back now. Try again.")
    expect(page.locator(".connection")).to_be_empty()


def test_a_tab_never_acts_as_the_account_of_another_tab(account_page):
    page, other = account_page, account_page.context.new_page()
    other.goto("/me")
    other.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("dialog")).to_contain_text("You were signed out")
    other.get_by_role("button", name="I already have an account").click()
    other.get_by_label("Name").fill("admin")
    other.get_by_label("Password").fill(PASSWORD)
    other.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("now signed in as admin")

    page.get_by_role("dialog").get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(other.get_by_role("dialog")).to_contain_text("now signed in as annotator1")
    make_token(page)
    expect(page.get_by_role("button", name="Revoke")).to_be_visible()
    assert ApiToken.objects.get().user.username == "annotator1"


def test_the_server_refuses_a_request_from_a_tab_that_shows_someone_else(cast):
    shown = {"X-Platemark-User": str(cast.user("annotator1").pk)}
    response = cast.client("admin").post("/api/tokens/", {"name": "Station"}, headers=shown)
    assert (response.status_code, response.json()["reason"]) == (401, "other_account")


def test_polling_goes_on_after_a_failure_of_any_kind(visit, cast):
    cast.sample()
    page = visit("annotator1", "about:blank")
    page.route("**/queues/", lambda route: route.fulfill(status=500, body="Broken"), times=1)
    page.goto("/p/line")
    expect(page.get_by_role("link", name="Label 1", exact=True)).to_be_visible()


def test_a_refused_field_is_named_by_its_label(account_page):
    account_page.get_by_label("What it is for").fill("x" * 101)
    account_page.get_by_role("button", name="Make a token").click()
    expect(account_page.get_by_role("alert")).to_contain_text("What it is for: Ensure this field")


def test_signing_out_without_a_connection_says_that_it_failed(account_page):
    account_page.context.set_offline(True)
    account_page.get_by_role("button", name="Sign out").click()
    expect(account_page.get_by_text("You are still signed in.")).to_be_visible()


def test_a_removed_member_is_told_so(visit, cast):
    page = visit("annotator1", "/p/line")
    expect(page.get_by_text("To label")).to_be_visible()
    cast.project.memberships.filter(user__username="annotator1").delete()
    # Not by its link, which goes as soon as any request is refused.
    navigate(page, "/p/line/inspect")
    expect(page.get_by_text("You are no longer on the team of line")).to_be_visible()
    expect(page.get_by_role("link", name="Queues")).to_have_count(0)


def test_a_modal_form_gets_every_key_and_leaves_escape_to_an_input_method(account_page):
    page = account_page
    page.evaluate(
        MOUNT
        % """() => html`<${Form} modal submit="Send" onSubmit=${(values) => calls.push(values)}
            onCancel=${() => calls.push("cancelled")}><${Field} label="Note" name="note" /><//>`""",
    )
    page.evaluate("addEventListener('keydown', (event) => calls.push(event.key)); show()")
    page.get_by_role("heading").first.click()
    page.keyboard.type("a1")
    page.get_by_label("Note").dispatch_event("keydown", {"key": "Escape", "isComposing": True})
    page.get_by_label("Note").blur()
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    assert page.evaluate("calls") == [{"note": "a1"}, "cancelled"]


def test_an_edit_form_sends_only_changes_and_shows_newer_values(account_page):
    page = account_page
    page.evaluate(
        MOUNT
        % """(saved) => html`<${EditForm} saved=${saved} submit="Keep" onSave=${(...sent) => {
            const current = { title: "Theirs" };
            if (calls.push(sent) === 1) throw new ApiError(409, { code: "stale", current });
        }}><${Field} label="Title" name="title" />
        <${Field} label="Lease" name="lease" type="number" /><//>`""",
    )
    page.evaluate("show({ title: 'First', lease: 30 })")
    page.get_by_label("Title").fill("Mine")
    page.evaluate("show({ title: 'Theirs', lease: 45 })")
    expect(page.get_by_label("Lease")).to_have_value("45")
    page.get_by_role("button", name="Keep").click()
    expect(page.get_by_role("alert")).to_contain_text("Title: Theirs")
    page.get_by_role("button", name="Keep").click()
    assert page.evaluate("calls") == [
        [{"title": "Mine"}, {"title": "First"}],
        [{"title": "Mine"}, {"title": "Theirs"}],
    ]
