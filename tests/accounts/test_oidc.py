"""Signing in through a real OpenID Connect provider."""

from dataclasses import replace
from datetime import timedelta
from unittest.mock import Mock

import pytest
from authlib.integrations.django_client import DjangoOAuth2App, OAuthError
from django.db.models import F
from django.utils import timezone
from playwright.sync_api import expect
from requests import Timeout
from rest_framework.test import APIClient

from annotation.accounts.services import people
from annotation.accounts.services.directory_accounts import check_all
from annotation.models import DirectoryLink
from annotation.runtime.sign_on_settings import group_roles, oidc_settings
from tests.support.directories import Glewlwyd


@pytest.fixture(scope="module")
def server(live_server):
    with Glewlwyd() as server:
        server.set_up(["http://localhost/api/sign-on/callback/", f"{live_server.url}/api/sign-on/callback/"])
        yield server


@pytest.fixture
def provider(server, cast, settings, monkeypatch):
    for name, value in server.environment().items():
        monkeypatch.setenv(name, value)
    settings.OIDC, settings.GROUP_ROLES = oidc_settings(), group_roles("quality=line:reviewer")
    return server


def new_browser():
    return APIClient(headers={"Host": "localhost"})


def sign_on(provider, name, destination="/"):
    """A browser, and the page on which it ends."""
    browser = new_browser()
    start = browser.get(browser.get("/api/session/").json()["sign_on_url"], {"next": destination})
    return browser, browser.get(provider.approve(name, start["Location"]))["Location"]


def check_again():
    DirectoryLink.objects.update(checked_at=timezone.now() - timedelta(hours=1))
    check_all()


def test_someone_signs_in_gets_their_groups_roles_and_loses_them(provider):
    provider.add_person("person1", ["quality", "canteen"])
    browser, page = sign_on(provider, "person1", "/p/line/vote")
    assert page == "/p/line/vote"
    assert browser.get("/api/session/").json()["user"]["username"] == "person1"
    # Twice, since each refresh token is good for one use.
    for _ in range(2):
        check_again()
        assert browser.get("/api/projects/line/").json()["role"] == "reviewer"
    provider.change_person("person1", groups=[])
    check_again()
    assert browser.get("/api/projects/line/").status_code == 404
    assert sign_on(provider, "person1", "//elsewhere.example")[1] == "/"


def test_someone_who_is_removed_loses_cookies_and_tokens(provider):
    provider.add_person("leaver")
    browser, _ = sign_on(provider, "leaver")
    secret = browser.post("/api/tokens/", {"name": "Script"}).json()["secret"]
    provider.remove_person("leaver")
    check_again()
    assert browser.get("/api/projects/").status_code == 401
    assert people.token_owner(secret) is None


def test_a_refresh_token_that_is_refused_as_invalid_ends_access_for_good(provider, monkeypatch):
    provider.add_person("person5")
    secret = sign_on(provider, "person5")[0].post("/api/tokens/", {"name": "Script"}).json()["secret"]
    # The standard's answer, which this provider does not give.
    with monkeypatch.context() as patched:
        patched.setattr(DjangoOAuth2App, "fetch_access_token", Mock(side_effect=OAuthError("invalid_grant")))
        check_again()
    sign_on(provider, "person5")
    assert people.token_owner(secret) is None


def test_a_local_account_of_the_same_name_is_not_taken_over(provider):
    provider.add_person("reviewer1")
    browser, _ = sign_on(provider, "reviewer1")
    state = browser.get("/api/session/").json()
    assert state["user"] is None
    assert "Another account is named reviewer1" in state["sign_on_problem"]
    assert "sign_on_problem" not in browser.get("/api/session/").json()


def test_a_reply_that_another_browser_asked_for_signs_nobody_in(provider):
    provider.add_person("person2")
    reply, other = provider.approve("person2", new_browser().get("/api/sign-on/")["Location"]), new_browser()
    other.get(reply)
    assert other.get("/api/session/").json()["user"] is None
    assert not DirectoryLink.objects.exists()


def test_an_outage_or_a_wrong_client_secret_revokes_nothing(provider, settings):
    provider.add_person("person3")
    browser, _ = sign_on(provider, "person3")
    secret = browser.post("/api/tokens/", {"name": "Script"}).json()["secret"]
    provider.stop()
    check_again()
    provider.start()
    check_again()
    assert browser.get("/api/projects/").status_code == 200
    working, settings.OIDC = settings.OIDC, replace(settings.OIDC, client_secret="mistyped")
    check_again()
    settings.OIDC = working
    sign_on(provider, "person3")
    assert people.token_owner(secret)


def test_a_fault_after_the_refresh_loses_no_token(provider, monkeypatch):
    provider.add_person("person6", ["quality"])
    browser, _ = sign_on(provider, "person6")
    with monkeypatch.context() as patched:
        patched.setattr(DjangoOAuth2App, "userinfo", Mock(side_effect=Timeout))
        check_again()
    check_again()
    assert browser.get("/api/projects/line/").json()["role"] == "reviewer"


def test_an_error_about_one_person_does_not_hide_that_another_has_left(provider, monkeypatch):
    for name in ("person7", "person8"):
        provider.add_person(name)
    _, (leaver, _) = sign_on(provider, "person7"), sign_on(provider, "person8")
    answers = [
        OAuthError("interaction_required"),
        OAuthError("invalid_grant"),
        OAuthError("interaction_required"),
    ]
    monkeypatch.setattr(DjangoOAuth2App, "fetch_access_token", Mock(side_effect=answers))
    for _ in range(2):
        DirectoryLink.objects.update(checked_at=F("checked_at") - timedelta(hours=1))
        check_all()
    assert leaver.get("/api/projects/").status_code == 401


def test_the_sign_in_page_leads_through_the_provider_and_back(provider, visit):
    provider.add_person("person4", ["quality"])
    page = visit(None, "/p/line/queues")
    link = page.get_by_role("link", name="Sign in with your company account")
    start = page.request.get(link.get_attribute("href"), max_redirects=0)
    page.goto("/api/sign-on/callback/?error=access_denied")
    expect(page.get_by_role("alert")).to_contain_text("access_denied")
    page.goto(provider.approve("person4", start.headers["location"]))
    expect(page.get_by_role("link", name="person4")).to_be_visible()
    assert page.url.endswith("/p/line/queues")
