"""Refusing a save that would replace values which its sender has not seen."""

import math
from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from annotation.errors import Conflict


def was_field() -> serializers.DictField:
    return serializers.DictField(
        required=False,
        write_only=True,
        help_text="The values that these replace. If one has changed since, 409 `stale` has it in `current`.",
    )


def refuse_if_stale(was: Mapping[str, Any], now: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    """The caller holds the lock that guards `now`."""
    if newer := _changed_since(was, now, wanted):
        raise Conflict("stale", "Someone else has changed these settings meanwhile.", current=newer)


def _changed_since(
    was: Mapping[str, Any], now: Mapping[str, Any], wanted: Mapping[str, Any]
) -> dict[str, Any]:
    newer = {}
    for name in was.keys() & now.keys() & wanted.keys():
        if isinstance(was[name], dict) and isinstance(now[name], dict):
            if inner := _changed_since(was[name], now[name], wanted[name]):
                newer[name] = inner
        elif not any(_is_same(now[name], seen) for seen in (was[name], wanted[name])):
            newer[name] = now[name]
    return newer


def _is_same(stored: Any, seen: Any) -> bool:
    """A share comes back from a form in percent, and so a little changed."""
    are_fractions = isinstance(stored, float) and isinstance(seen, float)
    return math.isclose(stored, seen) if are_fractions else bool(stored == seen)
