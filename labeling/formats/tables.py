"""Tables as spreadsheets save them, in any locale."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from labeling.errors import InputError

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

    def __init__(self, text: str, columns: Mapping[str, Sequence[str]]) -> None:
        """`columns` maps each wanted column to the headings that it goes by."""
        self._text = io.StringIO(text, newline="")
        for number, line in enumerate(islice(self._text, HEADER_WITHIN), 1):
            self._top = number
            for self.delimiter in DELIMITERS:
                self.header = [_plain(cell) for cell in next(self._cells([line]), [])]
                places = [
                    [at for at, cell in enumerate(self.header) if cell in names] for names in columns.values()
                ]
                if all(places):
                    if twice := [name for name, found in zip(columns, places, strict=True) if len(found) > 1]:
                        raise InputError(f"Line {self._top} has two columns for {twice[0]}; remove one.")
                    self.places = [found[0] for found in places]
                    return
        raise InputError(f"No line names the columns {', '.join(columns)}.")

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds anything, as wide as the header, with its line number."""
        width = len(self.header)
        for line, row in enumerate(self._cells(self._text), self._top + 1):
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise InputError(
                        f"Line {line} has more cells than the header. Put quotes around any value that holds "
                        f"{self.delimiter!r}."
                    )
                row = (row + [""] * width)[:width]
            if row[0].strip() or "".join(row).strip():
                yield line, row

    def numbers(self, cells: Sequence[str], lines: Sequence[int]) -> NDArray[np.float64]:
        """All the numbers at once, since one may show how to read the others. `lines` has one a row."""
        if self.delimiter == ",":
            try:
                return np.array(cells, np.float64)
            except ValueError:
                pass
        cells = [SPACING.sub("", normalize("NFKC", cell)).replace("−", "-") for cell in cells]
        per_row = len(cells) // max(len(lines), 1)
        mark = self._decimal_mark(cells, lines, per_row)
        other = "," if mark == "." else "."
        values = np.empty(len(cells))
        for at, cell in enumerate(cells):
            plain = cell.replace(other, "") if GROUPED[mark].fullmatch(cell) else cell.replace(other, "?")
            try:
                values[at] = float(plain.replace(mark, "."))
            except ValueError:
                raise InputError(
                    f"Line {lines[at // per_row]}: {cell!r} is not a number with the decimal mark {mark!r}."
                ) from None
        return values

    def _decimal_mark(self, cells: Sequence[str], lines: Sequence[int], per_row: int) -> str:
        doubtful = None
        for at, cell in enumerate(cells):
            if (last := max(cell.rfind("."), cell.rfind(","))) >= 0:
                if not EITHER_WAY.fullmatch(cell):
                    return cell[last]
                doubtful = at if doubtful is None else doubtful
        if doubtful is not None and (self.delimiter != "," or any("," in cell for cell in cells)):
            raise InputError(
                f"Line {lines[doubtful // per_row]}: {cells[doubtful]!r} could have three decimals or "
                "a thousands mark. Save the file with no thousands marks and with 2 or 4 decimals."
            )
        return "."

    def _cells(self, lines: Iterable[str]) -> Iterator[list[str]]:
        try:
            yield from csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        except csv.Error as error:
            raise InputError(f"The table is broken: {error}.") from None


def _plain(heading: str) -> str:
    """`File name`, `file_name` and `X (px)` as `filename` and `x`."""
    return re.sub(r"[(\[].*|[\W_]", "", heading.casefold())
