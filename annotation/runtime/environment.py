"""Reading `PLATEMARK_*` variables, so that a wrong one is named at start-up."""

import os
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any, TypeVar
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")

PREFIX = "PLATEMARK_"
# Those that are read elsewhere; `setting` adds the rest.
_known = {"HOME", "WEIGHTS", "DEVICE"}
# For a server that has gone from the network. `runtime.postgres` deals with one that is frozen.
POSTGRES_TIME_LIMITS = {
    "connect_timeout": 3,
    "tcp_user_timeout": 4000,
    "keepalives_idle": 2,
    "keepalives_interval": 1,
}


def setting(name: str, default: T, parse: Callable[[str], T] = str) -> T:  # type: ignore[assignment]
    _known.add(name)
    text = os.environ.get(PREFIX + name, "").strip()
    try:
        return parse(text) if text else default
    except (ValueError, KeyError) as error:
        # Without the value: it may hold a password.
        raise ImproperlyConfigured(f"{PREFIX}{name} is not valid: {error}") from None


def refuse_misspellings() -> None:
    """A misspelt database URL would otherwise start an empty installation. Other names are left alone."""
    given = {name.removeprefix(PREFIX) for name in os.environ if name.startswith(PREFIX)}
    for name in sorted(given - _known):
        if meant := get_close_matches(name, _known, 1, cutoff=0.8):
            raise ImproperlyConfigured(f"{PREFIX}{name} is not a setting. Did you mean {PREFIX}{meant[0]}?")


def one_of(**choices: T) -> Callable[[str], T]:
    def parse(text: str) -> T:
        if text.lower() not in choices:
            raise ValueError(f"it must be one of {', '.join(choices)}.")
        return choices[text.lower()]

    return parse


switch = one_of(true=True, yes=True, on=True, false=False, no=False, off=False, **{"1": True, "0": False})


def url_with(*schemes: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if urlsplit(text).scheme not in schemes:
            raise ValueError(f"it must begin with {schemes[0]}://")
        return text

    return parse


def postgres_url(text: str) -> dict[str, Any]:
    """The URL's own parameters take the place of our time limits."""
    database = dict(dj_database_url.parse(url_with("postgres", "postgresql")(text), conn_health_checks=True))
    given: Any = database.get("OPTIONS", {})
    # Such cursors outlive their transaction, and a pooler such as PgBouncer then hands over another session.
    return database | {"OPTIONS": POSTGRES_TIME_LIMITS | given, "DISABLE_SERVER_SIDE_CURSORS": True}


def names(text: str) -> list[str]:
    return text.replace(",", " ").split()
