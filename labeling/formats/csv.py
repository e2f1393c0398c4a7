"""One shape a row, in project coordinates. A row with only an image says that it has no shapes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter

from labeling.errors import InputError
from labeling.formats import catalogue
from labeling.formats.base import Format, by_class
from labeling.formats.dataset import Dataset, Item
from labeling.formats.files import Files, base_name, folder_of, head
from labeling.formats.names import clean_text
from labeling.formats.output import Output
from labeling.formats.records import Found, Record
from labeling.formats.tables import Table, from_text, quoted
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
        return any(map(_has_header, _tables(files)))

    def read(self, files: Files, found: Found) -> None:
        # Other tables may lie beside the labels. If none fits, each says which columns it lacks.
        for entry in list(filter(_has_header, _tables(files))) or _tables(files):
            with found.reading(entry.name):
                found.records += _read_file(Table(files.text(entry), COLUMNS[found.geometry]), entry.name)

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


def _has_header(entry: Entry) -> bool:
    return any(SIGNATURE.match(line[:1000]) for line in head(entry).splitlines()[:50])


def _read_file(table: Table, file: str) -> list[Record]:
    key_of, numbers_of = itemgetter(*table.places[:2]), itemgetter(*table.places[2:])
    cells: list[str] = []
    lines: list[int] = []
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    for line, row in table.rows():
        numbers, own = numbers_of(row), places[key_of(row)]
        if numbers[0].strip() or "".join(numbers).strip() or key_of(row)[1].strip():
            own.append(len(lines))
            cells += numbers
            lines.append(line)
    values = table.numbers(cells, lines).reshape(len(lines), len(table.places) - 2)

    images: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for (image, label), own in places.items():
        if not image.strip():
            raise InputError(f"Line {lines[own[0]]} names no image." if own else "A line names no image.")
        images[from_text(image.strip())][clean_text(from_text(label.strip()))] += own
    if unnamed := [labels[""][0] for labels in images.values() if labels.get("")]:
        raise InputError(f"Line {lines[min(unnamed)]} has coordinates but no label.")
    records = []
    for image, labels in images.items():
        shapes = {label: values[sorted(own)] for label, own in labels.items() if own}
        records.append(Record(folder_of(file) + image, file, shapes, stated_name=image))
    return records
