"""Inserting a million rows without making a million model instances."""

from typing import Any

from django.core.management.color import no_style
from django.db import connection
from django.db.models import Max, Model
from django.utils import timezone

ROWS_A_STATEMENT = 500


class Table:
    def __init__(self, model: type[Model]) -> None:
        self.meta, blank = model._meta, model()
        self.defaults = {
            field.attname: field.get_db_prep_save(getattr(blank, field.attname), connection)
            for field in self.meta.concrete_fields
        }
        self.next_id: int = model._default_manager.aggregate(last=Max("pk", default=0))["last"] + 1
        self.values: list[Any] = []

    def flush(self) -> None:
        if rows := len(self.values) // len(self.defaults):
            columns = ", ".join(map(connection.ops.quote_name, self.defaults))
            row = f"({', '.join(['%s'] * len(self.defaults))})"
            with connection.cursor() as cursor:
                cursor.execute(
                    f"INSERT INTO {self.meta.db_table} ({columns}) VALUES {', '.join([row] * rows)}",
                    self.values,
                )
            self.values = []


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
        table.values += row.values()
        table.next_id += 1
        if len(table.values) >= ROWS_A_STATEMENT * len(row):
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
