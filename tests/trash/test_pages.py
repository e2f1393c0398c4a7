from playwright.sync_api import expect

from annotation.accounts.services import people
from annotation.exchange.services import releases
from annotation.models import Project, Sample
from tests.support.cast import PASSWORD
from tests.support.images.small_files import frame


def test_an_admin_restores_one_image_and_purges_the_rest_with_their_release(cast, trash, visit, axe):
    released = cast.gold(pixels=frame(0))
    releases.start_release(cast.project, "v1")
    trash.run_jobs()
    wanted = cast.sample(frame(1))
    trash.delete(released, wanted)
    page = visit("admin", "/p/line/trash")
    page.get_by_role("button", name="Show images").click()
    restore = page.get_by_role("button", name=f"Restore {wanted.name}")
    expect(restore).to_be_visible()
    assert axe(page) == []
    restore.click()
    expect(page.get_by_role("heading", name="1 image")).to_be_visible()

    page.get_by_role("button", name="Purge now").click()
    expect(page.get_by_role("dialog")).to_contain_text(released.name)
    page.get_by_label("I understand").check()
    page.get_by_role("button", name="Purge for good").click()
    assert not cast.project.deletions.get().is_purging
    page.get_by_label("Withdraw the releases").check()
    page.get_by_role("button", name="Purge for good").click()
    expect(page.get_by_text("Being purged")).to_be_visible()
    trash.run_jobs()
    expect(page.get_by_text("The trash is empty.")).to_be_visible()
    assert list(Sample.with_trashed.all()) == [wanted]


def test_a_project_is_archived_deleted_seen_in_storage_and_restored(cast, visit, axe):
    people.create_user("owner", PASSWORD, is_site_admin=True)
    cast.sample(frame(0))
    page = visit("owner", "/p/line/settings")
    expect(page.get_by_role("link", name="Settings")).to_be_in_viewport()
    page.get_by_role("button", name="Archive the project").click()
    confirm = page.get_by_role("dialog").get_by_role("button", name="Archive the project")
    expect(confirm).to_be_visible()
    assert not Project.objects.get().archived_at
    confirm.click()
    expect(page.get_by_role("button", name="Take out of the archive")).to_be_visible()
    page.get_by_role("link", name="Queues").click()
    expect(page.get_by_text("This project is archived")).to_be_visible()
    page.get_by_role("link", name="Trash").click()
    page.get_by_role("button", name="Delete the project").click()
    page.get_by_role("button", name="Move to the trash").click()
    page.get_by_role("link", name="Storage").click()
    expect(page.get_by_role("row", name="line").get_by_role("cell").last).not_to_have_text("0 kB")
    assert axe(page) == []
    page.get_by_role("link", name="line").click()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("The trash is empty.")).to_be_visible()
    assert Project.objects.get().archived_at


def test_an_entry_that_another_admin_restored_leaves_the_page(cast, trash, visit):
    entry = trash.delete(cast.sample())
    page = visit("admin", "/p/line/trash")
    restore = page.get_by_role("button", name="Restore")
    expect(restore).to_be_visible()
    trash.restore(entry)
    restore.click()
    expect(page.get_by_text("This is no longer in the trash.")).to_be_visible()
    expect(page.get_by_text("The trash is empty.")).to_be_visible()


def test_a_model_is_deleted_from_its_page(cast, trash, visit):
    model = trash.model(1)
    page = visit("admin", "/p/line/models/1")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Move to the trash").click()
    expect(page.get_by_text("Model 1 was moved to the trash.")).to_be_visible()
    assert cast.project.deletions.get().model == model
