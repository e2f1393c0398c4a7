"""Writing many rows at once."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

T = TypeVar("T")

# Well inside what either database takes in one `IN`.
BATCH_SIZE = 900


def batched(items: Sequence[T], size: int = BATCH_SIZE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def update_rows(rows: Sequence[models.Model], field_names: Sequence[str]) -> None:
    """Save these fields of each row. Django's `bulk_update` builds a CASE per field, which is far slower."""
    if not rows:
        return
    database = connections[DEFAULT_DB_ALIAS]
    meta, quote = rows[0]._meta, database.ops.quote_name
    fields = [field for field in meta.concrete_fields if field.name in field_names]
    assignments = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
    values = [
        [*(f.get_db_prep_save(getattr(row, f.attname), database) for f in fields), row.pk] for row in rows
    ]
    with database.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote(meta.db_table)} SET {assignments} WHERE id = %s", values)
