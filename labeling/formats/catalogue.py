"""`images.tsv`: what every export says about its images and no label format has room for."""

from unicodedata import normalize

from labeling.errors import InputError
from labeling.evaluation.splits import SPLITS
from labeling.formats.dataset import GRADES, Item
from labeling.formats.files import Files, base_name, folder_of
from labeling.formats.names import split_named, split_suffix
from labeling.formats.records import Found, Record, stated_size
from labeling.formats.tables import Table, from_text, quoted
from labeling.quality.tags import parse_new

NAME = "images.tsv"
COLUMNS = ("image", "original", "sha256", "page", "width", "height", "attributes", "split", "grade")
TAGS = "tags"


def header(has_tags: bool) -> bytes:
    return ("\t".join([*COLUMNS, *[TAGS] * has_tags]) + "\n").encode("utf-8-sig")


def line(item: Item, original: str, has_tags: bool) -> bytes:
    facts = (
        item.sha256,
        item.page,
        item.width,
        item.height,
        " ".join(item.attributes),
        item.split,
        item.grade,
        *[quoted(", ".join(item.tags))] * has_tags,
    )
    return "\t".join([quoted(item.name), quoted(original), *map(str, facts)]).encode() + b"\n"


def apply(files: Files, found: Found) -> None:
    """Add what the catalogues know to the records that lie beside or below them."""
    for entry in files.ending(".tsv"):
        if base_name(entry.name) == NAME:
            folder = folder_of(entry.name)
            records = {record.stem: record for record in found.records if record.file.startswith(folder)}
            with found.reading(entry.name), files.stream(entry) as text:
                _apply_table(Table(text, {column: [column] for column in COLUMNS}), records)


def _apply_table(table: Table, records: dict[str, Record]) -> None:
    places = table.places + [place for place, heading in enumerate(table.header) if heading == TAGS]
    rows = {line: [from_text(row[place].strip()) for place in places] for line, row in table.rows()}
    numbers = table.numbers((line, row[3:6]) for line, row in rows.items()).reshape(-1, 3)
    for row, (page, width, height) in zip(rows.values(), numbers.tolist(), strict=True):
        image, original, sha256, _, _, _, attributes, split, grade, *tags = row
        if record := records.get(split_suffix(normalize("NFC", image))[0]):
            record.aliases = [*record.aliases, original]
            record.origin = (sha256, int(page)) if sha256 else None
            record.size = record.size or stated_size(width, height)
            record.attributes = attributes.split()
            record.tags = parse_new(tags)
            if split and not split_named(split):
                raise InputError(
                    "unknown_split", "{split!r} is not a split; use {splits}.", split=split, splits=SPLITS
                )
            if grade and grade.lower() not in GRADES:
                raise InputError(
                    "unknown_grade", "{grade!r} is not a grade; use {grades}.", grade=grade, grades=GRADES
                )
            record.split, record.grade = split_named(split) or record.split, grade.lower() or record.grade
