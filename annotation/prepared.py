"""Queries that are compiled once.

Django takes some twenty times longer to build a simple query and its objects than the database takes to run
it. That matters only for the few that run on every request, and this keeps those written as querysets.
"""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from operator import itemgetter
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.query import FlatValuesListIterable, ModelIterable, ValuesListIterable

P = ParamSpec("P")
Row = TypeVar("Row")


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """`build` takes ids and strings, by position, and may do nothing with them but filter.

    Its queryset gives objects, with `select_related` and `defer` if it likes, or a `values_list` of fields.
    """

    @cache
    def compiled(count: int) -> _Compiled:
        return _Compiled(build(*map(_Argument, range(count))))  # type: ignore[call-arg, arg-type]

    @wraps(build)
    def run(*values: Any) -> list[Row]:
        return compiled(len(values)).rows(values)

    return run  # type: ignore[return-value]


class _Argument(Expression):
    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class _Compiled:
    def __init__(self, queryset: Any) -> None:
        self.compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = self.compiler.as_sql()
        columns = [column for column, *_ in self.compiler.select]
        self.converters = self.compiler.get_converters(columns)
        self.result_of: Callable[[Sequence[Any]], Any]
        if queryset._iterable_class is ModelIterable:
            self.result_of = _Objects(self.compiler.klass_info, columns)
        else:
            shapes: dict[type, Any] = {ValuesListIterable: tuple, FlatValuesListIterable: itemgetter(0)}
            self.result_of = shapes[queryset._iterable_class]

    def rows(self, values: tuple[Any, ...]) -> list[Any]:
        bound = [values[p.position] if isinstance(p, _Argument) else p for p in self.parameters]
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(self.sql, bound)
            rows = cursor.fetchall()
        return list(map(self.result_of, self.compiler.apply_converters(rows, self.converters)))


class _Objects:
    """Makes one model's object from a row, and those related to it. Like unpickling, it skips `__init__`."""

    def __init__(self, plan: dict[str, Any], columns: Sequence[Any]) -> None:
        self.model = plan["model"]
        positions = plan["select_fields"]
        self.span = slice(positions[0], positions[-1] + 1)
        self.names = [column.target.attname for column in columns[self.span]]
        self.key = self.span.start + self.names.index(self.model._meta.pk.attname)
        self.related = [
            (other["local_setter"], _Objects(other, columns)) for other in plan.get("related_klass_infos", ())
        ]

    def __call__(self, row: Sequence[Any]) -> Model | None:
        if row[self.key] is None:
            return None
        made: Model = self.model.__new__(self.model)
        vars(made).update(zip(self.names, row[self.span], strict=True), _state=ModelState())
        made._state.adding, made._state.db = False, DEFAULT_DB_ALIAS
        for attach, objects in self.related:
            attach(made, objects(row))
        return made
