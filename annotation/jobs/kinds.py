from dataclasses import dataclass
from typing import Literal

Queue = Literal["cpu", "gpu"]


@dataclass(frozen=True)
class Handler:
    # A dotted path to `def handler(run: Run) -> dict | None`, so that the web process never imports it.
    path: str
    queue: Queue = "cpu"
    # Runs in a fresh process, which gives its memory back and can be stopped at any point.
    isolated: bool = False
    # At most one runs for a project at a time.
    exclusive: bool = False


@dataclass(frozen=True)
class Chore:
    """A quick function without arguments, called on a timer. It queues a job for any real work."""

    path: str
    every_seconds: float
