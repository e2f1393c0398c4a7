"""Results as CSV."""

from collections.abc import Iterable, Mapping
from typing import Any

from labeling.formats.tables import quoted
from labeling.kinds import kind_named


def as_csv(kind: str, results: Iterable[Mapping[str, Any]]) -> str:
    """A line for each cathode or box, and one for an image that has none or could not be read."""
    inspector = kind_named(kind).inspector
    columns = ("file", "page", "verdict", "confident", "uncertainty", *inspector.totals)
    rows: list[list[Any]] = [[*columns, "reasons", *inspector.columns, "codes"]]
    for result in results:
        head = [*map(result.get, columns), result.get("error") or " ".join(result["reasons"])]
        parts = [] if "error" in result else inspector.parts(result)
        codes = " ".join(result.get("codes", []))
        rows += [[*head, *part, codes] for part in parts or [[None] * len(inspector.columns)]]
    # The byte-order mark tells Excel that names are in UTF-8.
    return "\ufeff" + "".join(map(csv_line, rows))


def csv_line(values: Iterable[object]) -> str:
    return ",".join(map(_cell, values)) + "\r\n"


def _cell(value: object) -> str:
    return quoted(value) if isinstance(value, str) else "" if value is None else str(value)
