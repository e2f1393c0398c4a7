"""Every endpoint in the URL table, tried as everyone. One that is not listed here is for project admins."""

import re
from copy import deepcopy
from uuid import uuid4

import pytest
from django.db import transaction
from rest_framework.test import APIClient

from annotation.accounts.services import people
from annotation.exchange.services import exports, releases
from annotation.jobs.execution import run_job
from annotation.line.services import stations
from annotation.models import Role, Watch
from annotation.projects.services import projects
from annotation.trash.services.images import delete_images
from annotation.urls import api_patterns
from tests.support.cast import PASSWORD, plates

# Each is allowed all that those before are. The outsider is an admin of another project.
LADDER = ["stranger", "outsider", "annotator1", "reviewer1", "admin", "owner"]
LEAST = {
    "stranger": ["* session/", "POST setup/", "GET health/", "GET schema/", "GET docs/"],
    "outsider": [
        "GET projects/",
        "GET policy-presets/",
        "GET trash/",
        "GET notices/",
        "POST notices/read/",
        "* preferences/",
        "* tokens/",
        "PUT session/password/",
    ],
    "annotator1": [
        "GET projects/<slug>/",
        "GET projects/<slug>/queues/",
        "GET projects/<slug>/my-work/",
        "GET projects/<slug>/guidelines/",
        "POST projects/<slug>/guidelines/seen/",
        "GET projects/<slug>/guidelines/pictures/<picture_id>/",
        "GET projects/<slug>/guidelines/examples/<example>/",
        "GET projects/<slug>/guidelines/gold/<sample_id>/",
        "* projects/<slug>/practice/",
        "GET projects/<slug>/practice/<frame>/pixels/",
        "POST projects/<slug>/next/",
        "POST projects/<slug>/inspect/",
        "GET projects/<slug>/products/",
        "GET samples/<sample_id>/thumbnail/",
        "GET samples/<sample_id>/preview/",
        "GET samples/<sample_id>/pixels/",
    ],
    "owner": [
        "POST projects/",
        "* users/",
        "* users/<user_id>/",
        "GET users/<user_id>/tokens/",
        "DELETE users/<user_id>/tokens/<token_id>/",
        "GET metrics/",
        "* projects/<slug>/webhooks/",
        "* projects/<slug>/webhooks/<webhook_id>/",
        "* projects/<slug>/webhooks/<webhook_id>/deliveries/",
        "* projects/<slug>/webhooks/<webhook_id>/retry/",
        "GET storage/",
        "GET audit/",
        "GET audit/download/",
        "POST projects/<slug>/watches/",
        "DELETE projects/<slug>/watches/<watch_id>/",
    ],
}
# annotator2 holds the seat and the token. No role opens them to anyone else.
PERSONAL = ("seats/", "tokens/<token_id>/")
REFUSED = (401, 403, 404)

ENDPOINTS = [
    (method.upper(), re.sub(r"<\w+:", "<", str(pattern.pattern)))
    for pattern in api_patterns
    for method in ("get", "post", "put", "patch", "delete")
    if hasattr(pattern.callback.cls, method)
]


@pytest.fixture
def ids(cast):
    """One of each thing that an address can name."""
    project, admin = cast.project, cast.user("admin")
    people.create_user("owner", PASSWORD, is_site_admin=True)
    projects.set_role(projects.create_project("other"), cast.user("outsider"), Role.ADMIN)
    gold = cast.gold(plates())
    cast.sample()
    run_job(releases.start_release(project, "one").pk)
    release = project.releases.get()
    deleted = cast.sample()
    station = project.stations.create(name="X-ray")
    return {
        "station_id": station.pk,
        "alert_id": station.alerts.create(usual=0, recent=1, margin=1).pk,
        "product_id": project.products.create(name="Small").pk,
        "webhook_id": project.webhooks.create(events=["work.blocked"]).pk,
        "result_id": uuid4(),
        "image_id": deleted.pk,
        "deletion_id": delete_images(project, [deleted.pk], admin).pk,
        "slug": project.slug,
        "picture_id": project.guidelines_pictures.create(file=gold.file).pk,
        "example": "plain",
        "frame": 0,
        "batch_id": project.batches.create(source="upload", name="a.png").pk,
        "sample_id": gold.pk,
        "seat_id": cast.next("annotator2")["id"],
        "user_id": cast.user("annotator2").pk,
        "token_id": people.create_token(cast.user("annotator2"), "Script")[0].pk,
        "job_id": exports.start_export(project, "csv", None, False, admin).pk,
        "upload_id": project.label_uploads.create().pk,
        "watch_id": Watch.objects.create(project=project, location="/srv/line").pk,
        "number": project.trained_models.create(number=1, origin="trained", file=gold.file).number,
        "before_id": release.pk,
        "after_id": release.pk,
    }


def bearer(token):
    return APIClient(headers={"Authorization": f"Bearer {token}"})


def with_token(user):
    return bearer(people.create_token(user, "Program")[1])


def with_cookie(user):
    client = APIClient()
    client.force_login(user)
    return client


def is_refused(client, method, route, ids):
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        response = client.generic(method, "/api/" + re.sub(r"<(\w+)>", lambda part: str(ids[part[1]]), route))
        transaction.set_rollback(True)
    # Signing out is one of the endpoints.
    client.cookies = cookies
    return response.status_code in REFUSED


def allowed_to(method, route):
    if route.startswith("station/"):
        return []  # only a station's token opens these
    if route.startswith("sign-on/"):
        return []  # without OpenID Connect, its two pages exist for nobody
    if route.startswith(PERSONAL):
        return ["annotator2"]
    listed = (name for name, rules in LEAST.items() if {f"{method} {route}", f"* {route}"} & set(rules))
    least = next(listed, "admin")
    return LADDER[LADDER.index(least) :] + ["annotator2"] * (
        LADDER.index(least) <= LADDER.index("annotator1")
    )


def private_endpoints_open_to(client, ids):
    return [e for e in ENDPOINTS if "stranger" not in allowed_to(*e) and not is_refused(client, *e, ids)]


def test_every_rule_above_names_an_endpoint():
    known = {f"{prefix} {route}" for method, route in ENDPOINTS for prefix in (method, "*")}
    assert [rule for rules in LEAST.values() for rule in rules if rule not in known] == []


@pytest.mark.parametrize("signed_in", [with_cookie, with_token])
def test_each_endpoint_admits_exactly_those_it_should(cast, ids, signed_in):
    clients = {"stranger": APIClient()} | {n: signed_in(cast.user(n)) for n in [*LADDER[1:], "annotator2"]}
    admitted = {e: [name for name in clients if not is_refused(clients[name], *e, ids)] for e in ENDPOINTS}
    assert {endpoint: names for endpoint, names in admitted.items() if names != allowed_to(*endpoint)} == {}


def test_a_stations_token_opens_its_own_endpoints_until_it_is_revoked(cast, ids):
    station, token = stations.add(cast.project, "Line PC")
    opened = private_endpoints_open_to(bearer(token), ids)
    assert ("POST", "station/results/") in opened
    assert [route for _, route in opened if not route.startswith("station/")] == []
    stations.revoke(station)
    assert private_endpoints_open_to(bearer(token), ids) == []


@pytest.mark.parametrize("signed_in", [with_cookie, with_token])
def test_a_sign_in_from_before_a_reset_of_the_password_opens_nothing(cast, ids, signed_in):
    client = signed_in(cast.user("owner"))
    people.update_user(cast.user("owner"), password="another row of plates")
    assert private_endpoints_open_to(client, ids) == []


def test_one_project_is_no_way_into_another(cast, ids):
    nested = [(method, route) for method, route in ENDPOINTS if re.search("<slug>.*<", route)]
    # A person's figures are summed within the project, so for a non-member they are merely empty.
    nested.remove(("GET", "projects/<slug>/people/<user_id>/trend/"))
    # Simulated frames belong to no project.
    nested = [(method, route) for method, route in nested if not re.search("<example>|<frame>", route)]
    outsider = cast.client("outsider")
    reached = [e for e in nested if not is_refused(outsider, *e, ids | {"slug": "other"})]
    assert nested
    assert reached == []


def test_pages_carry_a_strict_policy_and_answer_only_to_known_hosts(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';")
    assert "unsafe" not in policy
    refusal = client.get("/", headers={"Host": "elsewhere.example"})
    assert refusal.status_code == 400
    assert "PLATEMARK_ALLOWED_HOSTS" in refusal.text


def test_a_forgotten_slash_is_pointed_out_without_telling_what_exists(cast, client):
    for slug in ("line", "absent"):
        response = client.post(f"/api/projects/{slug}/next")
        assert (response.status_code, response.json()["detail"]) == (404, "End the path with a slash.")
    assert client.get("/api/nothing").json()["detail"] == "Not found."
