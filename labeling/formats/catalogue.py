"""`images.tsv`: what every export says about its images and no label format has room for."""

from labeling.formats.dataset import Item
from labeling.formats.files import Files, base_name, folder_of, read_text
from labeling.formats.names import split_suffix
from labeling.formats.records import Found, stated_size
from labeling.formats.tables import Table, from_text, quoted

NAME = "images.tsv"
COLUMNS = ("image", "original", "sha256", "page", "width", "height", "attributes", "split", "grade")
HEADER = ("\t".join(COLUMNS) + "\n").encode("utf-8-sig")


def line(item: Item, original: str) -> bytes:
    facts = (
        item.sha256,
        item.page,
        item.width,
        item.height,
        " ".join(item.attributes),
        item.split,
        item.grade,
    )
    return "\t".join([quoted(item.name), quoted(original), *map(str, facts)]).encode() + b"\n"


def apply(files: Files, found: Found) -> None:
    """Add what the catalogues know to the records that lie beside or below them."""
    for entry in files.ending(".tsv"):
        if base_name(entry.name) != NAME:
            continue
        with found.reading(entry.name):
            folder = folder_of(entry.name)
            records = {record.stem: record for record in found.records if record.file.startswith(folder)}
            table = Table(read_text(entry), {column: [column] for column in COLUMNS})
            for _, row in table.rows():
                image, original, sha256, page, width, height, attributes, split, grade = (
                    from_text(row[place].strip()) for place in table.places
                )
                if record := records.get(split_suffix(image)[0]):
                    record.aliases = [*record.aliases, original]
                    record.origin = (sha256, int(page)) if sha256 else None
                    record.size = record.size or stated_size(width, height)
                    record.attributes = attributes.split()
                    record.split, record.grade = split or record.split, grade or record.grade
