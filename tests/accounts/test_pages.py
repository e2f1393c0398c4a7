from playwright.sync_api import expect

from annotation.accounts.services import people
from tests.support.cast import PASSWORD

LONG_NAME = "a" * 64


def test_a_site_admin_revokes_resets_and_deactivates_an_account_with_a_long_name(cast, visit):
    people.create_user("owner", PASSWORD, is_site_admin=True)
    secrets = [people.create_token(cast.user(LONG_NAME), name)[1] for name in ("Line 1", "Line 2")]
    page = visit("owner", "/accounts", viewport={"width": 1100, "height": 900})
    row, dialog = page.get_by_role("listitem", name=LONG_NAME), page.get_by_role("dialog")
    expect(row.get_by_role("button", name="Reset password")).to_be_in_viewport(ratio=1)

    row.get_by_role("button", name="Tokens (2)").click()
    dialog.get_by_role("button", name="Revoke").first.click()
    expect(dialog.get_by_text("Line 1")).to_be_hidden()
    assert [bool(people.token_owner(secret)) for secret in secrets] == [False, True]
    dialog.get_by_role("button", name="Close").click()

    row.get_by_label("Active").click()
    dialog.get_by_role("button", name="Cancel").click()
    expect(row.get_by_label("Active")).to_be_checked()

    row.get_by_role("button", name="Reset password").click()
    dialog.get_by_label("New password").fill("another long one")
    dialog.get_by_role("button", name="Reset").click()
    expect(row.get_by_role("button", name="Tokens (0)")).to_be_visible()

    row.get_by_label("Active").click()
    dialog.get_by_role("button", name="Deactivate").click()
    expect(dialog).to_be_hidden()
    expect(row.get_by_label("Active")).not_to_be_checked()


def test_a_change_of_password_offers_to_revoke_tokens(cast, visit):
    people.create_token(cast.user("admin"), "Script")
    page = visit("admin", "/me")
    expect(page.get_by_label("Also revoke my API tokens")).to_be_checked()
    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("New password").fill("another long one")
    page.get_by_role("button", name="Change password").click()
    expect(page.get_by_text("There are no tokens.")).to_be_visible()
