"""Every endpoint in the URL table, tried as everyone. One that is not listed here is for project admins."""

import re
from uuid import uuid4

import pytest
from django.db import transaction
from rest_framework.test import APIClient

from annotation.accounts.services import people
from annotation.exchange.services import exports, releases
from annotation.jobs.execution import run_job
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
    # Without OpenID Connect, its two pages exist for nobody.
    if hasattr(pattern.callback.cls, method) and not str(pattern.pattern).startswith("sign-on/")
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


def is_refused(cast, name, method, route, ids):
    client = APIClient() if name == "stranger" else cast.client(name)
    with transaction.atomic():
        response = client.generic(method, "/api/" + re.sub(r"<(\w+)>", lambda part: str(ids[part[1]]), route))
        transaction.set_rollback(True)
    return response.status_code in REFUSED


def allowed_to(method, route):
    if route.startswith("station/"):
        return []  # only a station's token opens these
    if route.startswith(PERSONAL):
        return ["annotator2"]
    listed = (name for name, rules in LEAST.items() if {f"{method} {route}", f"* {route}"} & set(rules))
    least = next(listed, "admin")
    return LADDER[LADDER.index(least) :] + ["annotator2"] * (
        LADDER.index(least) <= LADDER.index("annotator1")
    )


def test_each_endpoint_admits_exactly_those_it_should(cast, ids):
    everyone = [*LADDER, "annotator2"]
    admitted = {e: [name for name in everyone if not is_refused(cast, name, *e, ids)] for e in ENDPOINTS}
    assert {endpoint: names for endpoint, names in admitted.items() if names != allowed_to(*endpoint)} == {}


def test_one_project_is_no_way_into_another(cast, ids):
    nested = [(method, route) for method, route in ENDPOINTS if re.search("<slug>.*<", route)]
    # A person's figures are summed within the project, so for a non-member they are merely empty.
    nested.remove(("GET", "projects/<slug>/people/<user_id>/trend/"))
    # Simulated frames belong to no project.
    nested = [(method, route) for method, route in nested if not re.search("<example>|<frame>", route)]
    reached = [e for e in nested if not is_refused(cast, "outsider", *e, ids | {"slug": "other"})]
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
