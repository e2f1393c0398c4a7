"""Reading and writing many rows at once."""

from collections.abc import Iterator, Sequence
from time import monotonic, sleep
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet

T = TypeVar("T")

# Well inside what either database takes in one `IN`.
BATCH_SIZE = 900
# A writer that waits for SQLite tries again at least this often.
RETRY_SECONDS = 0.1


def batched(items: Sequence[T], size: int = BATCH_SIZE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def paged(rows: QuerySet[Any], *columns: str) -> Iterator[tuple[Any, ...]]:
    """Columns of more rows than memory holds. On PostgreSQL, `iterator()` fetches them all at once."""
    remaining = ordered = rows.order_by("pk").values_list("pk", *columns)
    while page := list(remaining[:BATCH_SIZE]):
        yield from (row[1:] for row in page)
        remaining = ordered.filter(pk__gt=page[-1][0])


def in_turns(items: Sequence[T], size: int = BATCH_SIZE) -> Iterator[Sequence[T]]:
    """Batches to write in a transaction each, with pauses between them for everyone else.

    SQLite has one writer at a time, and batches in a tight loop would take its lock again before anyone woke.
    """
    database, took = connections[DEFAULT_DB_ALIAS], 0.0
    for batch in batched(items, size):
        if took and database.vendor == "sqlite":
            sleep(min(took, RETRY_SECONDS))
        began = monotonic()
        yield batch
        took = monotonic() - began
