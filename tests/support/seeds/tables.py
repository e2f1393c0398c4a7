"""Inserting a million rows without making a million model instances."""

from collections.abc import Sequence
from typing import Any

from django.core.management.color import no_style
from django.db import connection
from django.db.models import Max, Model
from django.utils import timezone

from annotation.bulk import BATCH_SIZE, batched


class Table:
    def __init__(self, model: type[Model]) -> None:
        self.model, blank = model, model()
        self.defaults = {
            field.attname: field.get_db_prep_save(getattr(blank, field.attname), connection)
            for field in model._meta.concrete_fields
        }
        self.next_id: int = model._default_manager.aggregate(last=Max("pk", default=0))["last"] + 1
        self.rows: list[list[Any]] = []

    def flush(self) -> None:
        _insert_rows(self.model, list(self.defaults), self.rows)
        self.rows = []


class Tables:
    """Takes values as the database does. Use it in a transaction, where rows may refer to later ones."""

    def __init__(self) -> None:
        self.now = connection.ops.adapt_datetimefield_value(timezone.now())
        self._tables: dict[type[Model], Table] = {}

    def next_id(self, model: type[Model]) -> int:
        return self._table(model).next_id

    def add(self, model: type[Model], **fields: Any) -> int:
        """Fields that are left out take their defaults. Returns the row's id."""
        table = self._table(model)
        row = table.defaults | fields
        if "id" in row:
            row["id"] = table.next_id
        table.rows.append(list(row.values()))
        table.next_id += 1
        if len(table.rows) >= BATCH_SIZE:
            table.flush()
        return table.next_id - 1

    def finish(self) -> None:
        for table in self._tables.values():
            table.flush()
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), list(self._tables)):
                cursor.execute(statement)

    def _table(self, model: type[Model]) -> Table:
        if model not in self._tables:
            self._tables[model] = Table(model)
        return self._tables[model]


def _insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Insert values as the database takes them. `bulk_create` spends most of its time on model instances."""
    quote = connection.ops.quote_name
    start = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES "
    places = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        for batch in batched(rows):
            cursor.execute(
                start + ", ".join([places] * len(batch)), [value for row in batch for value in row]
            )
