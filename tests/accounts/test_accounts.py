"""The first admin, signing in, tokens and members."""

import pytest
from django.core.management import call_command
from rest_framework.test import APIClient

from annotation.accounts.services import people
from annotation.accounts.services.sign_in import check_credentials
from annotation.models import ApiToken, User
from tests.support.cast import PASSWORD

pytestmark = pytest.mark.django_db


def sign_in(client, name, password=PASSWORD):
    return client.post("/api/session/", {"username": name, "password": password})


def test_the_first_admin_needs_the_printed_code_and_can_be_made_once():
    client, code = APIClient(), people.setup_code()
    owner = {"username": "owner", "password": PASSWORD}
    assert client.get("/api/session/").json() == {"user": None, "needs_setup": True}
    assert client.post("/api/setup/", owner | {"code": "guess"}).status_code == 400
    assert client.post("/api/setup/", owner | {"code": code}).json()["user"]["is_site_admin"]
    assert client.post("/api/projects/", {"slug": "line"}).json()["role"] == "admin"
    assert APIClient().post("/api/setup/", owner | {"username": "other", "code": code}).status_code == 409


def test_names_ignore_case_and_stray_spaces(cast):
    assert sign_in(APIClient(), " Annotator1 ").json()["user"]["username"] == "annotator1"
    new = {"username": "ANNOTATOR1", "role": "admin", "password": PASSWORD}
    assert "already an account" in cast.client("admin").post(f"{cast.url}/members/", new).json()["detail"]


def test_guessing_is_throttled_per_account(cast):
    client = APIClient()
    assert {sign_in(client, "admin", "wrong").status_code for _ in range(10)} == {400}
    assert sign_in(client, "admin").status_code == 429
    assert sign_in(client, "annotator1").status_code == 200


def test_a_browser_must_send_the_csrf_token(cast):
    client = APIClient(enforce_csrf_checks=True)
    assert sign_in(client, "admin").status_code == 403
    client.credentials(HTTP_X_CSRFTOKEN=client.get("/").cookies["platemark_csrf"].value)
    assert sign_in(client, "admin").status_code == 200
    client.credentials()
    assert client.post(f"{cast.url}/next/").status_code == 403


def test_tokens_are_stored_hashed_and_can_be_revoked(cast):
    token = cast.client("annotator1").post("/api/tokens/", {"name": "Script"}).json()
    assert token["secret"] not in str(list(ApiToken.objects.values()))
    program = APIClient(headers={"Authorization": f"Bearer {token['secret']}"})
    assert [project["slug"] for project in program.get("/api/projects/").json()] == ["line"]
    assert cast.client("admin").delete(f"/api/tokens/{token['id']}/").status_code == 404
    assert program.delete(f"/api/tokens/{token['id']}/").status_code == 204
    assert program.get("/api/projects/").status_code == 401


def test_changing_a_password_signs_out_other_browsers(cast):
    here, there = APIClient(), APIClient()
    sign_in(here, "admin"), sign_in(there, "admin")
    assert here.put("/api/session/password/", {"current": PASSWORD, "password": "short"}).status_code == 400
    assert (
        here.put("/api/session/password/", {"current": PASSWORD, "password": "a longer one"}).status_code
        == 204
    )
    assert [client.get("/api/projects/").status_code for client in (here, there)] == [200, 401]


def test_deactivation_ends_access_and_frees_seats(cast):
    owner = people.create_user("owner", PASSWORD, is_site_admin=True)
    sample, user = cast.sample(), cast.user("annotator1")
    _, secret = people.create_token(user, "Script")
    cast.next("annotator1")
    assert cast.client("owner").patch(f"/api/users/{user.pk}/", {"is_active": False}).status_code == 200
    assert people.token_owner(secret) is None
    assert sign_in(APIClient(), "annotator1").status_code == 400
    assert sample.rounds.get().seats.filter(status="open").count() == 3
    assert cast.client("owner").patch(f"/api/users/{owner.pk}/", {"is_site_admin": False}).status_code == 400


def ways_in(cast, name):
    """A signed-in browser and a program with a token."""
    browser, (_, secret) = APIClient(), people.create_token(cast.user(name), "Script")
    sign_in(browser, name)
    return browser, APIClient(headers={"Authorization": f"Bearer {secret}"})


def statuses(*clients):
    return [client.get("/api/projects/").status_code for client in clients]


@pytest.mark.parametrize(
    "changes",
    [[{"password": PASSWORD}], [{"is_active": False}, {"is_active": True}]],
    ids=["reset", "off-on"],
)
def test_a_reset_or_deactivation_ends_cookies_and_tokens_for_good(cast, changes):
    people.create_user("owner", PASSWORD, is_site_admin=True)
    old, others = ways_in(cast, "annotator1"), ways_in(cast, "annotator2")
    for change in changes:
        cast.client("owner").patch(f"/api/users/{cast.user('annotator1').pk}/", change)
    assert statuses(*old) == [401, 401]
    assert statuses(*others, *ways_in(cast, "annotator1")) == [200] * 4


def test_a_reset_from_the_command_line_revokes_tokens(cast):
    old = ways_in(cast, "admin")
    call_command("user", "password", "admin")
    assert statuses(*old) == [401, 401]


def test_a_request_that_began_before_a_reset_opens_no_new_way_in(cast):
    overtaken = cast.client("annotator1")
    people.update_user(cast.user("annotator1"), password=PASSWORD)
    assert overtaken.post("/api/tokens/", {"name": "Late"}).json()["code"] == "access_ended"
    change = {"current": PASSWORD, "password": "a longer one"}
    assert overtaken.put("/api/session/password/", change).json()["code"] == "access_ended"
    assert not ApiToken.objects.exists()


@pytest.mark.parametrize(("choice", "status"), [({}, 200), ({"revoke_tokens": True}, 401)])
def test_a_change_of_password_revokes_tokens_on_request(cast, choice, status):
    browser, program = ways_in(cast, "admin")
    browser.put("/api/session/password/", {"current": PASSWORD, "password": "a longer one", **choice})
    assert statuses(browser, program) == [200, status]


def test_a_site_admin_lists_and_revokes_anyone_s_tokens(cast):
    people.create_user("owner", PASSWORD, is_site_admin=True)
    owner, path = cast.client("owner"), f"/api/users/{cast.user('admin').pk}/tokens/"
    browser, program = ways_in(cast, "admin")
    assert owner.get("/api/users/").json()[0]["token_count"] == 1
    [token] = owner.get(path).json()
    assert set(token) == {"id", "name", "created_at"}
    assert owner.delete(f"{path}{token['id']}/").status_code == 204
    assert statuses(browser, program) == [200, 401]


def test_an_admin_adds_promotes_and_removes_a_member(cast):
    admin, path = cast.client("admin"), f"{cast.url}/members/"
    member = admin.post(path, {"username": "annotator4", "role": "annotator", "password": PASSWORD}).json()
    assert not User.objects.get(pk=member["id"]).is_site_admin
    assert set(cast.client("annotator4").get(f"{cast.url}/queues/").json()) == {"label"}
    admin.post(path, {"username": "annotator4", "role": "reviewer"})
    assert set(cast.client("annotator4").get(f"{cast.url}/queues/").json()) == {"label", "vote"}
    admin.delete(f"{path}{member['id']}/")
    assert cast.client("annotator4").get(f"{cast.url}/").status_code == 404


def test_the_schema_is_complete(tmp_path):
    call_command("spectacular", "--fail-on-warn", "--validate", "--file", tmp_path / "schema.yml")
    assert "/api/seats/{seat_id}/answer/" in (tmp_path / "schema.yml").read_text()


def test_the_migrations_match_the_models(capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out


@pytest.mark.parametrize("typed", ["rene\u0301e", "\uff41nnotator9"])
def test_a_name_signs_in_as_it_was_typed_when_the_account_was_made(db, typed):
    user = people.create_user(typed, PASSWORD)
    assert check_credentials(typed, PASSWORD, "") == people.user_named(typed) == user


def test_slugs_that_differ_only_in_case_cannot_both_exist(cast):
    people.create_user("owner", PASSWORD, is_site_admin=True)
    refusal = cast.client("owner").post("/api/projects/", {"slug": "LINE"}).json()
    assert refusal["detail"] == "There is already a project called line."


def test_a_refused_change_of_an_account_changes_no_part_of_it(cast):
    owner, user = people.create_user("owner", PASSWORD, is_site_admin=True), cast.user("annotator1")
    for account, password in ((user, "short"), (owner, "another long one")):
        change = {"password": password, "is_active": False}
        assert cast.client("owner").patch(f"/api/users/{account.pk}/", change).status_code == 400
        assert sign_in(APIClient(), account.username).status_code == 200
