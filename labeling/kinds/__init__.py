"""The kinds of project."""

from functools import cache
from importlib import import_module

from labeling.kinds.base import Kind

KIND_NAMES = ("endpoints", "defects")


@cache
def kind_named(name: str) -> Kind:
    kind: Kind = import_module(f"labeling.kinds.{name}").KIND
    return kind
