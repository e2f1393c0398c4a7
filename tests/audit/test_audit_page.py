from playwright.sync_api import expect

from annotation.audit import services as audit
from annotation.models import Action


def test_an_admin_filters_the_log_and_downloads_what_is_shown(cast, visit, axe):
    admin = cast.user("admin")
    audit.record(Action.LIMITS_CHANGED, admin, cast.project, before={"anodes": None}, after={"anodes": 31})
    texts = {"before": {"text": "<b>Old</b>"}, "after": {"text": "Mark every tip. " * 30}}
    audit.record(Action.GUIDELINES_CHANGED, None, cast.project, **texts)
    page = visit("admin", "/p/line/audit")
    expect(page.get_by_text("<b>Old</b>")).to_be_visible()
    assert axe(page) == []
    page.get_by_label("Action").select_option("Limits changed")
    expect(page.get_by_role("heading", name="1 entry")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    [_, line] = download.value.path().read_text().splitlines()
    assert ",admin,line,limits_changed," in line
