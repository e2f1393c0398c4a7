"""Setting up, signing in, and the pages that manage people and projects."""

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.accounts.services import people
from annotation.models import Project
from tests.support.browser.pages import navigate
from tests.support.cast import PASSWORD

MARKUP = "<img src=x onerror=alert(1)> & co"


def test_the_owner_sets_up_a_project_and_its_team(visit, axe):
    page = visit(None, f"/?setup={people.setup_code()}")
    page.get_by_label("Name").fill("owner")
    assert axe(page) == []
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create and sign in").click()

    page.get_by_role("button", name="New project").click()
    page.get_by_label("Name").fill("Línea 4")
    page.get_by_label("Who marks it").select_option("small_team")
    page.get_by_role("button", name="Create").click()
    page.get_by_role("link", name="Team", exact=True).click()
    page.get_by_label("Account name").fill("reviewer1")
    page.locator("select[name=role]").select_option("reviewer")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_label("Role of reviewer1")).to_have_value("reviewer")

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="One person").click()
    page.get_by_label("Lease").fill("45")
    page.get_by_role("button", name="Save policy").click()
    expect(page.get_by_text("Saved")).to_be_visible()
    policy = Project.objects.get(slug="linea-4").policy
    assert (policy.experts, policy.voters, policy.lease_minutes) == (1, 0, 45)


def test_names_and_guidelines_stay_text(visit, cast):
    cast.client("admin").patch(f"{cast.url}/", {"name": MARKUP, "guidelines": MARKUP})
    page = visit("annotator1", "/p/line")
    expect(page.get_by_text(MARKUP)).to_have_count(2)
    page.get_by_role("link", name="Guidelines", exact=True).click()
    expect(page.locator(".markdown")).to_have_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_an_expired_login_asks_again_and_keeps_what_was_typed(visit, cast):
    page = visit("admin", "/p/line/settings")
    page.get_by_label("Name").fill("Line 4")
    Session.objects.all().delete()
    page.evaluate("document.querySelector('form').requestSubmit()")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved")).to_be_visible()
    assert Project.objects.get().name == "Line 4"


def test_a_page_that_could_not_reach_the_server_recovers_once_it_is_in_view(visit):
    page = visit("admin", "/p/line")
    page.route("**/members/", lambda route: route.abort(), times=1)
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    page.get_by_role("link", name="Team", exact=True).click()
    expect(page.get_by_role("alert")).to_have_text("The server cannot be reached.")
    page.evaluate("setInterval(() => document.dispatchEvent(new Event('visibilitychange')), 100)")
    expect(page.get_by_label("Role of reviewer1")).to_be_visible()


def test_an_annotator_is_offered_only_their_pages(visit):
    page = visit("annotator1", "/p/line/settings")
    expect(page.get_by_text("This page needs the admin role.")).to_be_visible()
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Platemark", "Queues", "My work", "Label", "Guidelines", "Inspect", "annotator1"]
    )


def test_pages_are_accessible(visit, axe):
    people.create_user("owner", PASSWORD, is_site_admin=True)
    page = visit("owner", "/me")
    for path, title, text in (
        ("/", "Projects", "Plate endpoints"),
        ("/accounts", "Accounts", "reviewer3"),
        ("/me", "owner", "Make a token"),
        ("/p/line", "line", "To label"),
        ("/p/line/team", "Team", "reviewer3"),
        ("/p/line/settings", "Settings", "Save policy"),
    ):
        navigate(page, path)
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        expect(page.get_by_text(text)).to_be_visible()
        assert axe(page) == [], path


def test_the_api_reference_needs_no_network(visit, server_url):
    page = visit("annotator1", "/api/docs/")
    page.get_by_role("link", name="accounts", exact=True).click()
    expect(page.get_by_text("/api/tokens/", exact=True).first).to_be_visible()
    fetched = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert all(url.startswith(server_url) for url in fetched)
