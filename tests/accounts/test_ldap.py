"""Signing in against a real OpenLDAP, over StartTLS."""

import socket
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone
from rest_framework.test import APIClient

from annotation.accounts.services import people
from annotation.accounts.services.directory_accounts import check_all
from annotation.models import FailedSignIn, Role, User
from annotation.runtime.sign_on_settings import group_roles, ldap_settings, oidc_settings
from tests.support import cast as local
from tests.support.directories import PASSWORD, OpenLdap

RULES = "IT=site_admin; labelers = line:annotator; Quality team=*:reviewer"


@pytest.fixture
def directory(cast, settings, monkeypatch):
    with OpenLdap() as server:
        server.add_base()
        for name in ("person1", "person2"):
            server.add_person(name)
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        settings.LDAP, settings.GROUP_ROLES = ldap_settings(), group_roles(RULES)
        yield server


def sign_in(name, password=PASSWORD, browser=None):
    return (browser or APIClient()).post("/api/session/", {"username": name, "password": password})


def ways_in(name):
    browser = APIClient()
    assert sign_in(name, browser=browser).status_code == 200
    secret = browser.post("/api/tokens/", {"name": "Script"}).json()["secret"]
    return browser, APIClient(headers={"Authorization": f"Bearer {secret}"})


def statuses(clients):
    return [client.get("/api/projects/").status_code for client in clients]


def standing(name):
    user = people.user_named(name)
    return user.is_site_admin, list(user.memberships.values_list("role", flat=True))


def test_directory_and_local_accounts_both_sign_in(directory):
    assert sign_in(" Person1").json()["user"]["sign_on"] == "ldap"
    assert sign_in("admin", local.PASSWORD).json()["user"]["sign_on"] == "local"
    for name, password in (
        ("person1", "wrong"),
        ("person*", PASSWORD),
        ("nobody", PASSWORD),
        ("person1", ""),
    ):
        assert sign_in(name, password).status_code == 400
    assert standing("person1") == (False, [])


def test_a_directory_account_never_takes_over_another(directory, cast):
    directory.add_person("admin")
    assert sign_in("admin").json()["code"] == "name_taken"
    people.create_user("owner", local.PASSWORD, is_site_admin=True)
    cast.client("owner").patch(f"/api/users/{cast.user('admin').pk}/", {"username": "admin-local"})
    assert sign_in("admin").status_code == 200
    assert standing("admin") == (False, [])

    # A new person who is given a leaver's name.
    directory.remove("uid=admin")
    directory.add_person("admin")
    assert sign_in("admin").json()["code"] == "name_taken"


def test_groups_give_roles_and_take_back_only_what_they_gave(directory, cast):
    for group in ("it", "labelers", "Quality team"):
        directory.add_group(group, "person1", "person2")
    sign_in("person1"), sign_in("person2")
    assert standing("person1") == (True, ["reviewer"])
    cast.join("person2", Role.ADMIN)
    for group, left in (("it", ["reviewer"]), ("Quality team", ["annotator"]), ("labelers", [])):
        directory.remove(f"cn={group}")
        check_all()
        assert [standing("person1"), standing("person2")] == [(False, left), (False, ["admin"])]


def test_someone_removed_or_disabled_loses_cookies_and_tokens_for_good(directory):
    directory.add_person("person3")
    removed, disabled, staying = map(ways_in, ("person1", "person2", "person3"))

    def set_flags(flags):
        change = [(directory.ldap.MOD_REPLACE, "userAccountControl", flags)]
        directory.manager().modify_s(f"uid=person2,{directory.BASE}", change)

    directory.remove("uid=person1")
    set_flags(b"514")
    directory.manager().rename_s(f"uid=person3,{directory.BASE}", "uid=renamed")
    check_all()
    assert statuses([*removed, *disabled, *staying]) == [401] * 4 + [200] * 2
    assert sign_in("person2").status_code == 400
    set_flags(b"512")
    assert sign_in("person2").status_code == 200
    assert statuses(disabled) == [401, 401]


def test_the_directory_does_not_undo_an_admin_s_deactivation_or_keep_a_local_password(directory):
    browser, _ = ways_in("person1")
    change = {"current": PASSWORD, "password": "a local one now"}
    assert browser.put("/api/session/password/", change).json()["reason"] == "directory_account"
    people.update_user(people.user_named("person1"), is_active=False)
    check_all()
    assert sign_in("person1").status_code == 403


def test_an_outage_removes_nobody_until_their_trust_runs_out(directory, settings):
    clients, working = ways_in("person1"), settings.LDAP
    settings.LDAP = replace(working, user_filter="(objectClass=device)")
    check_all()
    settings.LDAP = working
    directory.stop()
    check_all()
    assert statuses(clients) == [200, 200]
    assert sign_in("person2").status_code == 503
    assert not FailedSignIn.objects.exists()
    assert [sign_in("admin", password).status_code for password in ("wrong", local.PASSWORD)] == [400, 200]
    User.objects.filter(username="person1").update(confirmed_until=timezone.now() - timedelta(seconds=1))
    assert statuses(clients) == [401, 401]


def test_no_password_is_sent_to_a_server_that_is_not_trusted(directory, settings):
    trusting = settings.LDAP
    for url in (directory.url(), directory.secure_url):
        for ca_file, status in ((trusting.ca_file, 200), ("", 503)):
            settings.LDAP = replace(trusting, url=url, ca_file=ca_file)
            assert sign_in("person1").status_code == status


@pytest.mark.parametrize("scheme", ["ldap", "ldaps"])
def test_a_silent_server_is_given_up_on(directory, settings, monkeypatch, scheme):
    monkeypatch.setattr("annotation.accounts.directories.ldap.TIME_LIMIT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.LDAP = replace(settings.LDAP, url=f"{scheme}://127.0.0.1:{silent.getsockname()[1]}")
        assert sign_in("person1").status_code == 503


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("LDAP_URL", "ldap://127.0.0.1", "LDAP_BASE must be set too"),
        ("OIDC_ISSUER", "http://sign-on.example.test", "must begin with https"),
        ("OIDC_CLIENT_ID", "platemark", "OIDC_ISSUER must be set too"),
    ],
)
def test_half_or_unsafe_settings_stop_the_start(monkeypatch, name, value, message):
    monkeypatch.setenv(f"PLATEMARK_{name}", value)
    with pytest.raises(ImproperlyConfigured, match=message):
        ldap_settings(), oidc_settings()


def test_a_role_that_a_group_raised_falls_back_to_the_one_that_an_admin_gave(directory, cast):
    sign_in("person1")
    cast.join("person1", Role.ANNOTATOR)
    directory.add_group("Quality team", "person1")
    check_all()
    assert standing("person1") == (False, ["reviewer"])
    directory.remove("cn=Quality team")
    check_all()
    assert standing("person1") == (False, ["annotator"])
