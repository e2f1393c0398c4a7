"""One shape a row, in project coordinates. A row with only an image says that it has no shapes."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

import numpy as np

from labeling.errors import InputError
from labeling.formats import catalogue
from labeling.formats.base import Format, by_class
from labeling.formats.dataset import Dataset, Item
from labeling.formats.files import Files, base_name, folder_of
from labeling.formats.names import clean_text
from labeling.formats.output import Output
from labeling.formats.records import Found, Record
from labeling.formats.tables import CHUNK_ROWS, HEADER_WITHIN, Table, from_text, quoted
from labeling.imaging.sources import Entry

NAMES = {"image": ("image", "imagename", "filename", "file"), "label": ("label", "labelname", "class")}
COLUMNS = {
    "point": {**NAMES, "x": ("x",), "y": ("y",)},
    "box": {
        **NAMES,
        "left": ("left", "xmin", "x1"),
        "top": ("top", "ymin", "y1"),
        "right": ("right", "xmax", "x2"),
        "bottom": ("bottom", "ymax", "y2"),
    },
}
SIGNATURE = re.compile(rb"(?im)^(?=.*(label|class))(?=.*\b([xy]|[xy]_?min|[xy]1|left)\b)")


class Csv(Format):
    name, title = "csv", "CSV"

    def recognises(self, files: Files) -> bool:
        return bool(_label_tables(files))

    def read(self, files: Files, found: Found) -> None:
        # Other tables may lie beside the labels. If none fits, each says which columns it lacks.
        for entry in _label_tables(files) or _tables(files):
            with found.reading(entry.name), files.stream(entry) as text:
                found.records += _read_file(Table(text, COLUMNS[found.geometry]), entry.name, found)

    def write(self, out: Output, dataset: Dataset, split: str, items: Iterable[Item]) -> None:
        columns = COLUMNS[dataset.geometry]
        with out.growing("labels.csv") as file:
            file.write(f"{','.join(columns)}\r\n".encode())
            for item in items:
                name, lines = quoted(item.name), []
                for _, label, rows in by_class(dataset, item):
                    template = f"{name},{quoted(label)}".replace("%", "%%") + ",%r" * rows.shape[1] + "\r\n"
                    lines.append(template * len(rows) % tuple(rows.ravel().tolist()))
                file.write(("".join(lines) or name + "," * (len(columns) - 1) + "\r\n").encode())


def _tables(files: Files) -> list[Entry]:
    return [entry for entry in files.ending(".csv", ".tsv") if base_name(entry.name) != catalogue.NAME]


def _label_tables(files: Files) -> list[Entry]:
    return [
        entry
        for entry in _tables(files)
        if any(SIGNATURE.match(line[:1000]) for line in files.head(entry).splitlines()[:HEADER_WITHIN])
    ]


def _read_file(table: Table, file: str, found: Found) -> list[Record]:
    key_of, numbers_of = itemgetter(*table.places[:2]), itemgetter(*table.places[2:])
    # Image -> label -> the places of its rows in `values`; and the same by the cells as they are written.
    images: dict[str, dict[str, array[int]]] = defaultdict(dict)
    by_cells: dict[tuple[str, str], array[int]] = {}

    def places_for(image: str, label: str, line: int) -> "array[int]":
        if not image.strip():
            raise InputError("line_without_image", "Line {line} names no image.", line=line)
        return images[from_text(image.strip())].setdefault(clean_text(from_text(label.strip())), array("I"))

    def shape_rows() -> Iterator[tuple[int, Sequence[str]]]:
        count = 0
        for line, row in table.rows():
            key, numbers = key_of(row), numbers_of(row)
            if key not in by_cells:
                by_cells[key] = places_for(key[0], key[1], line)
                found.check_room(len(images), count)
            if key[1].strip():
                by_cells[key].append(count)
                count += 1
                if count % CHUNK_ROWS == 0:
                    found.check_room(len(images), count)
                yield line, numbers
            elif "".join(numbers).strip():
                raise InputError("line_without_label", "Line {line} has coordinates but no label.", line=line)

    values = table.numbers(shape_rows()).reshape(-1, len(table.places) - 2)
    return [
        Record(
            folder_of(file) + image,
            file,
            {label: values[np.asarray(places)] for label, places in labels.items() if places},
            stated_name=image,
        )
        for image, labels in images.items()
    ]
