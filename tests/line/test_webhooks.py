"""Webhooks, against a receiver on this machine's loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.db import transaction
from django.utils import timezone

from annotation.exchange.services import releases
from annotation.jobs.execution import run_job
from annotation.learning.services import learning, predictions
from annotation.line.services import drift, line, webhooks
from annotation.models import Delivery, User, Webhook
from annotation.workflow.services import rounds
from labeling.workflow import notes
from tests.support.cast import REVIEWERS, plates, run_jobs
from tests.support.line import result


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(
            (self.headers, self.rfile.read(int(self.headers["Content-Length"])).decode())
        )
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.status = [], 204
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def hook(cast, receiver):
    User.objects.filter(username="admin").update(is_site_admin=True)
    wanted = {"url": f"http://127.0.0.1:{receiver.server_port}/in", "events": ["verdict.ng"]}
    made = cast.client("admin").post(f"{cast.url}/webhooks/", wanted).json()
    return made | {"path": f"{cast.url}/webhooks/{made['id']}"}


def deliver_after_every_pause():
    Delivery.objects.update(due_at=timezone.now())
    Webhook.objects.update(resting_until=timezone.now())
    webhooks.queue_deliveries()
    run_jobs()


def test_the_signature_is_that_of_the_standards_own_example():
    example = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330
    assert (
        webhooks.signature(*example, '{"test": 2432232314}')
        == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
    )


def test_chosen_events_arrive_signed_and_once(cast, station, receiver, hook):
    rejected = result("NG", serial="电池-7")
    station.send(result(), rejected)
    station.send(rejected)
    deliver_after_every_pause()
    deliver_after_every_pause()
    [(headers, body)] = receiver.received
    signed = webhooks.signature(hook["secret"], headers["webhook-id"], headers["webhook-timestamp"], body)
    assert headers["webhook-signature"] == signed
    assert (json.loads(body)["type"], json.loads(body)["data"]["serial"]) == ("verdict.ng", "电池-7")
    assert "secret" not in cast.client("admin").get(f"{cast.url}/webhooks/").json()[0]


@pytest.mark.parametrize("status", [500, 307])
def test_a_refused_message_is_tried_again_under_one_id_until_it_fails(cast, receiver, hook, status):
    admin, receiver.status = cast.client("admin"), status
    admin.post(f"{hook['path']}/deliveries/")
    for _ in range(len(webhooks.RETRY_SECONDS) + 2):
        deliver_after_every_pause()
    [logged] = admin.get(f"{hook['path']}/deliveries/").json()
    assert (logged["status"], logged["attempts"], logged["outcome"]) == ("failed", 9, f"Status {status}")
    receiver.status = 200
    admin.post(f"{hook['path']}/retry/")
    deliver_after_every_pause()
    assert admin.get(f"{hook['path']}/deliveries/").json()[0]["status"] == "delivered"
    assert (len(receiver.received), len({headers["webhook-id"] for headers, _ in receiver.received})) == (
        10,
        1,
    )


def test_a_full_queue_drops_messages_and_says_so_but_keeps_the_results(cast, station, hook, monkeypatch):
    monkeypatch.setattr(webhooks, "MAX_WAITING", 2)
    station.send(*(result("NG") for _ in range(5)))
    assert (Delivery.objects.count(), Webhook.objects.get().dropped, cast.project.inspections.count()) == (
        2,
        3,
        5,
    )


@pytest.mark.parametrize("url", ["words", "http://", "http://["])
def test_text_that_is_no_address_is_refused(cast, hook, url):
    refusal = cast.client("admin").post(f"{cast.url}/webhooks/", {"url": url, "events": ["verdict.ng"]})
    assert refusal.json()["reason"] == "bad_address"


def drift_away(cast, station):
    station.send(*(result() for _ in range(100)))
    station.send(*(result("RECHECK", uncertainty=0.1) for _ in range(40)))
    drift.check_stations()


def put_a_model_in_use(cast, station):
    model = cast.project.trained_models.create(number=3, origin="trained", file="models/a")
    with transaction.atomic():
        learning.put_in_use(predictions.lock_learning(cast.project), model, None)


def publish_a_model(cast, station):
    files = {"file": "models/a", "station_file": "models/b"}
    line.publish(cast.project, cast.project.trained_models.create(number=3, origin="trained", **files))


def make_a_release(cast, station):
    cast.gold()
    run_job(releases.start_release(cast.project, "first").pk)


def run_out_of_annotators(cast, station):
    cast.sample()
    cast.label("annotator1", plates())
    cast.project.memberships.filter(user__username__in=("annotator2", "annotator3", *REVIEWERS)).delete()
    with transaction.atomic():
        rounds.advance(rounds.lock_round(cast.project, cast.project.rounds.get()))


@pytest.mark.parametrize(
    ("event", "happen", "data"),
    [
        ("line.drifted", drift_away, {"station": "X-ray 1", "measure": "recheck_rate"}),
        ("model.in_use", put_a_model_in_use, {"model": 3}),
        ("model.published", publish_a_model, {"model": 3}),
        ("release.made", make_a_release, {"release": "first"}),
        ("work.blocked", run_out_of_annotators, {"detail": notes.BLOCKED}),
    ],
)
def test_other_events_arrive(
    cast, station, receiver, hook, event, happen, data, django_capture_on_commit_callbacks
):
    Webhook.objects.update(events=[event])
    with django_capture_on_commit_callbacks(execute=True):
        happen(cast, station)
    webhooks.queue_deliveries()
    run_job(cast.project.jobs.get(kind="deliver_webhooks").pk)
    [(_, body)] = receiver.received
    assert json.loads(body)["type"] == event
    assert json.loads(body)["data"].items() >= data.items()
