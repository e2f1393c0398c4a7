"""Webhooks, signed as standardwebhooks.com describes. A message is queued in the transaction of its event."""

import base64
import hmac
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any
from uuid import uuid4

import orjson
import urllib3
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.audit import services as audit
from annotation.bulk import in_turns
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.models import Action, Delivery, Project, User, Webhook
from labeling.errors import InputError
from labeling.messages import Message

EVENTS = (
    *("verdict.ok", "verdict.ng", "verdict.recheck", "line.drifted"),
    *("model.in_use", "model.published", "release.made", "work.blocked"),
)
MAX_WEBHOOKS, MAX_WAITING = 10, 10_000
ANSWER_SECONDS = 5
# The pauses before each further attempt, which span about a day.
RETRY_SECONDS = (5, 60, 300, 1800, 7200, 18_000, 36_000, 36_000)
# A receiver that is down costs one attempt in this time, however many messages wait for it.
REST = timedelta(seconds=5)
# A job ends after this long, so that it never keeps a worker from other work.
TURN_SECONDS = 20
LOG_KEPT_FOR = timedelta(days=7)
SECRET_PREFIX = "whsec_"


@transaction.atomic
def add(project: Project, url: str, events: Sequence[str], user: User | None = None) -> Webhook:
    try:
        parts = urllib3.util.parse_url(url)
    except ValueError:
        parts = urllib3.util.Url()
    if parts.scheme not in ("http", "https") or not parts.host or parts.auth:
        raise InputError(
            "bad_address", "The address must begin with http:// or https://, and hold no password."
        )
    if project.webhooks.count() >= MAX_WEBHOOKS:
        raise InputError("too_many_webhooks", "A project has at most {most} webhooks.", most=MAX_WEBHOOKS)
    secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    audit.record(Action.WEBHOOK_ADDED, user, project, parts.host, after={"events": list(events)})
    return project.webhooks.create(
        url=url, secret=secret, events=[event for event in EVENTS if event in events]
    )


@transaction.atomic
def remove(webhook: Webhook, user: User | None = None) -> None:
    audit.record(
        Action.WEBHOOK_REMOVED, user, webhook.project, urllib3.util.parse_url(webhook.url).host or ""
    )
    webhook.delete()


def announce(project: Project, event: str, data: Mapping[str, Any]) -> None:
    announce_all(project, [(event, data)])


def announce_all(project: Project, news: Iterable[tuple[str, Mapping[str, Any]]]) -> None:
    if webhooks := list(project.webhooks.all()):
        news = list(news)
        for webhook in webhooks:
            _queue(webhook, [(event, data) for event, data in news if event in webhook.events])


def send_test(webhook: Webhook) -> None:
    _queue(webhook, [("test", {})])


def send_again(webhook: Webhook) -> None:
    failed = webhook.deliveries.filter(status=Delivery.Status.FAILED)
    failed.update(status=Delivery.Status.WAITING, attempts=0, due_at=timezone.now())


def _queue(webhook: Webhook, news: Sequence[tuple[str, Mapping[str, Any]]]) -> None:
    if not news:
        return
    room = max(MAX_WAITING - webhook.deliveries.filter(status=Delivery.Status.WAITING).count(), 0)
    if len(news) > room:
        Webhook.objects.filter(pk=webhook.pk).update(dropped=F("dropped") + len(news) - room)
    now, slug = timezone.now(), webhook.project.slug
    Delivery.objects.bulk_create(
        Delivery(
            webhook=webhook,
            key=uuid4(),
            event=event,
            body=orjson.dumps({"type": event, "timestamp": now, "data": {"project": slug, **data}}).decode(),
        )
        for event, data in news[:room]
    )


def signature(secret: str, message_id: str, timestamp: int, body: str) -> str:
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    return (
        "v1,"
        + base64.b64encode(hmac.digest(key, f"{message_id}.{timestamp}.{body}".encode(), "sha256")).decode()
    )


def _due() -> QuerySet[Delivery]:
    now = timezone.now()
    return Delivery.objects.filter(
        status=Delivery.Status.WAITING, due_at__lte=now, webhook__resting_until__lte=now
    )


def queue_deliveries() -> None:
    for project in Project.objects.filter(pk__in=_due().values("webhook__project")):
        enqueue("deliver_webhooks", project, coalesce=True)


def deliver(run: Run) -> None:
    """Send what is due, oldest first. A crash may repeat a message, under the same id."""
    deadline = time.monotonic() + TURN_SECONDS
    with urllib3.PoolManager(retries=False, timeout=urllib3.Timeout(total=ANSWER_SECONDS)) as pool:
        while time.monotonic() < deadline:
            due = _due().filter(webhook__project=run.project).select_related("webhook")
            if not (delivery := due.order_by("due_at", "id").first()):
                return
            accepted, outcome = _post(pool, delivery)
            with run.transaction():
                _note_attempt(delivery, accepted, outcome)


def _post(pool: urllib3.PoolManager, delivery: Delivery) -> tuple[bool, Message]:
    message_id, timestamp = f"msg_{delivery.key.hex}", int(time.time())
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": signature(delivery.webhook.secret, message_id, timestamp, delivery.body),
    }
    try:
        # The reply's body is never read, and a redirect is never followed.
        response = pool.request(
            "POST",
            delivery.webhook.url,
            body=delivery.body.encode(),
            headers=headers,
            redirect=False,
            preload_content=False,
        )
    except urllib3.exceptions.HTTPError as error:
        return False, Message("no_answer", "No answer: {cause}", cause=type(error).__name__)
    response.close()
    return 200 <= response.status < 300, Message("answered", "Status {status}", status=response.status)


def _note_attempt(delivery: Delivery, accepted: bool, outcome: Message) -> None:
    now, changes = timezone.now(), {"attempts": delivery.attempts + 1, "outcome": outcome}
    if accepted:
        changes["status"] = Delivery.Status.DELIVERED
    elif delivery.attempts < len(RETRY_SECONDS):
        changes["due_at"] = now + timedelta(seconds=RETRY_SECONDS[delivery.attempts])
    else:
        changes["status"] = Delivery.Status.FAILED
    if not accepted:
        Webhook.objects.filter(pk=delivery.webhook_id).update(resting_until=now + REST)
    Delivery.objects.filter(pk=delivery.pk).update(**changes)


def remove_old_deliveries() -> None:
    old = Delivery.objects.filter(created_at__lt=timezone.now() - LOG_KEPT_FOR).exclude(
        status=Delivery.Status.WAITING
    )
    for batch in in_turns(list(old.values_list("id", flat=True)[:20_000])):
        Delivery.objects.filter(pk__in=batch).delete()
