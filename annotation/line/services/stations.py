"""Stations and their tokens. These belong to no account, so they open only the routes for stations."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotation.audit import services as audit
from annotation.errors import Conflict
from annotation.line.services import line
from annotation.models import Action, Project, Station, User

# A station calls every few seconds, which is not worth a write each time.
SEEN_PRECISION = timedelta(seconds=30)


@transaction.atomic
def add(project: Project, name: str, user: User | None = None) -> tuple[Station, str]:
    """The station and its token. One that was revoked comes back under its name, with its history."""
    line.lock(project)
    station, _ = project.stations.get_or_create(name=name)
    if station.digest:
        raise Conflict("station_exists", "There is a station named {name} already.", name=name)
    token = f"pms_{secrets.token_urlsafe(32)}"
    station.digest = _digest(token)
    station.save(update_fields=["digest"])
    audit.record(Action.STATION_ADDED, user, project, name)
    return station, token


@transaction.atomic
def revoke(station: Station, user: User | None = None) -> None:
    station.digest = None
    station.save(update_fields=["digest"])
    audit.record(Action.STATION_REVOKED, user, station.project, station.name)


def station_with(token: str) -> Station | None:
    stations = Station.objects.filter(project__in=Project.objects.all()).select_related("project")
    return stations.filter(digest=_digest(token)).first()


def note_seen(station: Station) -> None:
    now = timezone.now()
    if station.seen_at is None or now - station.seen_at > SEEN_PRECISION:
        Station.objects.filter(pk=station.pk).update(seen_at=now)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
