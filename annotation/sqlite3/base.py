"""Django's SQLite backend, with a queue for transactions.

SQLite has none. A writer that finds the database busy sleeps, for longer each time and up to 100 ms, so the
database stands idle while writers wait, and whoever has waited longest is the least likely to be next.
"""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base

from annotation.locks import file_lock


class DatabaseWrapper(base.DatabaseWrapper):
    """The queue only orders writers. SQLite's own lock still keeps them apart, also those that skip it."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._turn = ExitStack()

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=_Cursor)

    def _start_transaction_under_autocommit(self) -> None:
        with ExitStack() as turn:
            turn.enter_context(file_lock(Path(f"{self.settings_dict['NAME']}-queue")))
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
            self._turn = turn.pop_all()

    def _set_autocommit(self, autocommit: bool) -> None:
        """Called when a transaction has ended either way, and before its `on_commit` hooks."""
        self._turn.close()
        super()._set_autocommit(autocommit)  # type: ignore[misc]

    def _close(self) -> None:
        with self._turn:
            super()._close()  # type: ignore[misc]


class _Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        """Django's regular expression takes longer over a query than SQLite takes to run it."""
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)
