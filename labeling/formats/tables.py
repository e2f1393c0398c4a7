"""Tables as spreadsheets save them, in any locale."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from labeling.errors import InputError

# Each row's line number and cells.
Rows = Sequence[tuple[int, Sequence[str]]]

CHUNK_ROWS = 20_000
DELIMITERS = ",;\t|"
# How far down, below titles and notes, the header may be.
HEADER_WITHIN = 50
# Apostrophes count too, so that removing one always restores the text.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠\t\r\n]")
SPACING = re.compile(r"[\s'’]")
# Could be a whole number with a thousands mark, or three decimals.
EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
GROUPED = {
    ".": re.compile(r"[+-]?\d{1,3}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?\d{1,3}(\.\d{3})+(,\d*)?"),
}


def as_text(value: str) -> str:
    """A cell that no spreadsheet will run as a formula."""
    return f"'{value}" if FORMULA.match(value) else value


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def quoted(value: str) -> str:
    """Quoted for every locale's delimiter, so that no part of the text can start a cell of its own."""
    value = as_text(value)
    return '"' + value.replace('"', '""') + '"' if re.search(r'[",;\t\r\n|]', value) else value


class Table:
    """The rows below the first line that names all the wanted columns."""

    def __init__(
        self, text: Iterable[str], columns: Mapping[str, Sequence[str]], least_columns: int = 1
    ) -> None:
        """`columns` maps each wanted column to the headings that it goes by."""
        self._text = iter(text)
        for number, line in enumerate(islice(self._text, HEADER_WITHIN), 1):
            self._top = number
            for self.delimiter in DELIMITERS:
                self.headings = next(self._cells([line]), [])
                self.header = [_plain(cell) for cell in self.headings]
                places = [
                    [at for at, cell in enumerate(self.header) if cell in names] for names in columns.values()
                ]
                if all(places) and len(self.header) >= least_columns:
                    if twice := [name for name, found in zip(columns, places, strict=True) if len(found) > 1]:
                        raise InputError(
                            "repeated_column",
                            "Line {line} has two columns for {column}; remove one.",
                            line=self._top,
                            column=twice[0],
                        )
                    self.places = [found[0] for found in places]
                    return
        raise InputError("no_header", "No line names the columns {columns}.", columns=list(columns))

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds anything, as wide as the header, with its line number."""
        width = len(self.header)
        for line, row in enumerate(self._cells(self._text), self._top + 1):
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise InputError(
                        "too_many_cells",
                        "Line {line} has more cells than the header. Put quotes around any value that "
                        "holds {delimiter!r}.",
                        line=line,
                        delimiter=self.delimiter,
                    )
                row = (row + [""] * width)[:width]
            if row[0].strip() or "".join(row).strip():
                yield line, row

    def numbers(self, rows: Iterable[tuple[int, Sequence[str]]]) -> NDArray[np.float64]:
        """The numbers in rows of cells, each with its line number, as one flat array."""
        rows, parts = iter(rows), [np.empty(0)]
        mark = ""
        # Rows wait here until some number shows which decimal mark the table uses.
        undecided: list[tuple[int, Sequence[str]]] = []
        while chunk := list(islice(rows, CHUNK_ROWS)):
            mark = mark or _decimal_mark(chunk)
            undecided += chunk
            if mark or not any(_cells_with_marks(undecided[:CHUNK_ROWS])):
                parts.append(_parsed(undecided, mark or "."))
                undecided = []
        for line, cell in _cells_with_marks(undecided):
            if self.delimiter != "," or "," in cell:
                raise InputError(
                    "ambiguous_number",
                    "Line {line}: {cell!r} could have three decimals or a thousands mark. "
                    "Save the file with no thousands marks and with 2 or 4 decimals.",
                    line=line,
                    cell=cell,
                )
        return np.concatenate([*parts, _parsed(undecided, ".")])

    def _cells(self, lines: Iterable[str]) -> Iterator[list[str]]:
        try:
            yield from csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        except csv.Error as error:
            raise InputError("broken_table", "The table is broken: {error}.", error=error) from None


def _cells_with_marks(rows: Rows) -> Iterator[tuple[int, str]]:
    for line, cells in rows:
        row = "".join(cells)
        if "." in row or "," in row or not row.isascii():
            tidied = map(_tidied, cells)
            yield from ((line, cell) for cell in tidied if "." in cell or "," in cell)


def _decimal_mark(rows: Rows) -> str:
    """Empty if no number shows it."""
    telling = (cell for _, cell in _cells_with_marks(rows) if not EITHER_WAY.fullmatch(cell))
    return next((cell[max(cell.rfind("."), cell.rfind(","))] for cell in telling), "")


def _parsed(rows: Rows, mark: str) -> NDArray[np.float64]:
    if mark == ".":
        with suppress(ValueError):
            return np.array([cell for _, cells in rows for cell in cells], np.float64)
    return np.array([_number(_tidied(cell), mark, line) for line, cells in rows for cell in cells])


def _number(cell: str, mark: str, line: int) -> float:
    other = "," if mark == "." else "."
    ungrouped = cell.replace(other, "" if GROUPED[mark].fullmatch(cell) else "?")
    try:
        return float(ungrouped.replace(mark, "."))
    except ValueError:
        raise InputError(
            "not_a_number",
            "Line {line}: {cell!r} is not a number with the decimal mark {mark!r}.",
            line=line,
            cell=cell,
            mark=mark,
        ) from None


def _tidied(cell: str) -> str:
    return SPACING.sub("", normalize("NFKC", cell)).replace("−", "-")


def _plain(heading: str) -> str:
    """`File name`, `file_name` and `X (px)` as `filename` and `x`."""
    return re.sub(r"[(\[].*|[\W_]", "", heading.casefold())
