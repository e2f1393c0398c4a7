"""Writing many rows at once."""

from collections.abc import Iterator, Mapping, Sequence
from time import monotonic, sleep
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

T = TypeVar("T")

# Well inside what either database takes in one `IN`.
BATCH_SIZE = 900
# A writer that waits for SQLite tries again at least this often.
RETRY_SECONDS = 0.1


def batched(items: Sequence[T], size: int = BATCH_SIZE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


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


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Insert values as the database takes them. `bulk_create` spends most of its time on model instances."""
    database = connections[DEFAULT_DB_ALIAS]
    quote = database.ops.quote_name
    start = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES "
    places = f"({', '.join(['%s'] * len(columns))})"
    with database.cursor() as cursor:
        for batch in batched(rows):
            cursor.execute(
                start + ", ".join([places] * len(batch)), [value for row in batch for value in row]
            )


def create_rows(rows: Sequence[models.Model]) -> None:
    """Insert instances, without learning their ids or paying for the query compiler of `bulk_create`."""
    if rows:
        fields = [field for field in rows[0]._meta.concrete_fields if not field.primary_key]
        insert_rows(type(rows[0]), [str(field.column) for field in fields], _stored(rows, fields))


def update_rows(rows: Sequence[models.Model], field_names: Sequence[str]) -> None:
    """Save these fields of each row. Django's `bulk_update` builds a CASE per field, which is far slower."""
    if not rows:
        return
    database = connections[DEFAULT_DB_ALIAS]
    meta, quote = rows[0]._meta, database.ops.quote_name
    fields = [field for field in meta.concrete_fields if field.name in field_names]
    assignments = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
    values = _stored(rows, [*fields, meta.pk])
    with database.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote(meta.db_table)} SET {assignments} WHERE id = %s", values)


def update_where(model: type[models.Model], equal: Mapping[str, Any], **values: Any) -> int:
    """`filter(**equal).update(**values)` for plain values, without the cost of compiling it."""
    database = connections[DEFAULT_DB_ALIAS]
    terms, parameters = [], []
    for name, value in (*values.items(), *equal.items()):
        field: Any = model._meta.get_field(name)
        terms.append(f"{database.ops.quote_name(field.column)} = %s")
        parameters.append(field.get_db_prep_save(value, database))
    assignments, conditions = ", ".join(terms[: len(values)]), " AND ".join(terms[len(values) :])
    with database.cursor() as cursor:
        table = database.ops.quote_name(model._meta.db_table)
        cursor.execute(f"UPDATE {table} SET {assignments} WHERE {conditions}", parameters)
        return int(cursor.rowcount)


def _stored(rows: Sequence[models.Model], fields: Sequence[Any]) -> list[list[Any]]:
    database = connections[DEFAULT_DB_ALIAS]
    return [
        [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields] for row in rows
    ]
