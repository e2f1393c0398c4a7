"""Queries that are compiled once.

Django takes some twenty times longer to build a simple query than the database takes to run it. That
matters only for the few that run on every request, and this keeps those written as ordinary querysets.
"""

from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, QuerySet

P = ParamSpec("P")
Row = TypeVar("Row")


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """`build` takes ids and strings, by position, and may do nothing with them but filter."""
    compiled: _Compiled | None = None

    @wraps(build)
    def run(*values: Any) -> list[Row]:
        nonlocal compiled
        if compiled is None:
            compiled = _Compiled(build(*map(_Argument, range(len(values)))))  # type: ignore[call-arg, arg-type]
        return compiled.rows(values)

    return run  # type: ignore[return-value]


class _Argument(Expression):
    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class _Compiled:
    def __init__(self, queryset: Any) -> None:
        self.queryset = queryset
        self.compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = self.compiler.as_sql()
        converters = self.compiler.get_converters([column for column, *_ in self.compiler.select])
        self.compiler.get_converters = lambda columns: converters

    def rows(self, values: tuple[Any, ...]) -> list[Any]:
        bound = [values[p.position] if isinstance(p, _Argument) else p for p in self.parameters]
        compiler = copy(self.compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: (self.sql, bound)
        query = copy(self.queryset.query)
        query.get_compiler = lambda *_, **__: compiler
        queryset: QuerySet[Any] = QuerySet(self.queryset.model, query)
        return list(self.queryset._iterable_class(queryset))
