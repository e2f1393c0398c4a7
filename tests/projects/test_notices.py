"""The bell."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from annotation.jobs import table
from annotation.jobs.execution import call_handler
from annotation.jobs.handlers import HANDLERS
from annotation.models import Notice, Role
from annotation.projects.services import projects
from annotation.projects.services.notices import notify, withdraw
from labeling.errors import InputError
from labeling.messages import Message

DISK_FULL = Message("disk_full", "The server's disk is full. Nothing was saved.")


def fill_the_disk(run):
    raise InputError(DISK_FULL)


def bell(cast, name, **headers):
    return cast.client(name).get("/api/notices/", headers=headers).json()


def texts(cast, name):
    return [notice["text"] for notice in bell(cast, name)]


def test_a_notice_goes_to_the_admins_or_to_those_named_in_their_language(cast):
    notify(cast.project, DISK_FULL, link="/models")
    notify(cast.project, "Yours", to=[cast.user("annotator1")])
    [notice] = bell(cast, "admin", **{"Accept-Language": "zh"})
    assert (notice["code"], notice["link"]) == ("disk_full", "/p/line/models")
    assert notice["text"] == "服务器磁盘已满，未保存任何内容。"
    assert (texts(cast, "annotator1"), texts(cast, "reviewer1")) == (["Yours"], [])


def test_site_admins_hear_of_a_project_without_admins(cast):
    owner = cast.user("owner")
    owner.is_site_admin = True
    owner.save()
    notify(cast.project, "Has admins")
    notify(projects.create_project("bare"), "Has none")
    assert texts(cast, "owner") == ["Has none"]


def test_a_key_replaces_withdraws_and_never_repeats(cast):
    notify(cast.project, "One is blocked", key="blocked")
    cast.client("admin").post("/api/notices/read/", {"up_to": bell(cast, "admin")[0]["id"]})
    notify(cast.project, "One is blocked", key="blocked")
    assert [notice["is_read"] for notice in bell(cast, "admin")] == [True]
    notify(cast.project, "Two are blocked", key="blocked")
    assert [(notice["text"], notice["is_read"]) for notice in bell(cast, "admin")] == [
        ("Two are blocked", False)
    ]
    withdraw(cast.project, "blocked")
    assert bell(cast, "admin") == []


def test_notices_end_with_age_and_with_the_role(cast):
    notify(cast.project, "Old")
    Notice.objects.update(created_at=timezone.now() - timedelta(days=31))
    notify(cast.project, "New")
    assert texts(cast, "admin") == ["New"]
    cast.join("admin", Role.ANNOTATOR)
    assert texts(cast, "admin") == []


@pytest.mark.parametrize("is_lost", [False, True])
def test_admins_hear_of_a_training_run_that_failed(cast, monkeypatch, is_lost):
    monkeypatch.setitem(
        HANDLERS, "train", replace(HANDLERS["train"], path=f"{__name__}.fill_the_disk", attempts=1)
    )
    job = table.claim(table.enqueue("train", cast.project, {"model": 3}).pk)
    table.retry(job, DISK_FULL) if is_lost else call_handler(job)
    [notice] = bell(cast, "admin", **{"Accept-Language": "zh"})
    assert (notice["code"], notice["link"]) == ("training_failed", "/p/line/models/3")
    assert "磁盘已满" in notice["text"]


def test_the_bell_counts_what_is_new_and_leads_to_it(visit, cast, axe):
    notify(cast.project, "<b>Look</b> at the team", link="/team")
    page = visit("admin", "/")
    page.get_by_role("button", name="1 new notice").click()
    assert axe(page) == []
    page.get_by_role("link", name="<b>Look</b> at the team").click()
    expect(page.get_by_role("heading", name="Team")).to_be_visible()
    expect(page.get_by_role("button", name="Notices", exact=True)).to_be_visible()
