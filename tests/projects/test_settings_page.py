"""Settings and Team, with a second admin at work."""

from playwright.sync_api import expect

from annotation.models import Role
from tests.support.cast import Cast


def test_a_save_keeps_another_admins_changes_or_shows_them_first(cast, visit):
    page = visit("admin", "/p/line/settings")
    expect(page.get_by_label("Experts")).to_have_value("3")
    page.locator("[name=voters]").fill("5")
    theirs = {"guidelines": "Count twice", "policy": {"along_tolerance": 1.5, "voters": 1}}
    cast.client("admin").patch(f"{cast.url}/", theirs)

    page.get_by_label("Name", exact=True).fill("Line 4")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_label("Tolerance along the plates")).to_have_value("1.5")
    page.get_by_role("button", name="Save policy").click()
    expect(page.get_by_role("alert")).to_contain_text("Voters: 1")
    page.get_by_label("Votes per round").fill("9")
    page.get_by_role("button", name="Save policy").click()
    expect(page.get_by_role("alert")).to_have_text(
        "Votes per round: Ensure this value is less than or equal to 5."
    )
    page.get_by_label("Votes per round").fill("2")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_role("button", name="Save policy").click()
    project = cast.project
    project.refresh_from_db()
    assert (project.name, project.guidelines) == ("Line 4", "Count twice")
    assert (project.policy.along_tolerance, project.policy.voters) == (1.5, 5)


def test_a_stale_list_of_classes_does_not_remove_a_new_one(cast, visit):
    casings = Cast("casings", "defects")
    page = visit("admin", "/p/casings/settings")
    page.get_by_label("Class 1").fill("Scuffs")
    casings.client("admin").patch(
        f"{casings.url}/", {"classes": [*casings.project.classes, {"name": "Rust"}]}
    )
    page.get_by_role("button", name="Save classes").click()
    expect(page.get_by_role("alert")).to_contain_text("Pits, Rust")


def test_a_member_is_neither_demoted_nor_removed_by_a_slip(cast, visit):
    cast.join("admin2", Role.ADMIN)
    page = visit("admin", "/p/line/team")
    page.get_by_label("Account name").fill("admin2")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_text("admin2 is already on the team, as admin.")).to_be_visible()
    row = page.get_by_role("row", name="admin2")
    row.get_by_role("button", name="Remove").click()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Role of admin2")).to_have_value("admin")
    row.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(row).to_have_count(0)
