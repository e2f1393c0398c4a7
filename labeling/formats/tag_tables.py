"""A spreadsheet of tags. Every column but the image's is a key, and one called `tags` holds any tags."""

from collections.abc import Iterable, Iterator

from labeling.errors import InputError
from labeling.formats.csv import NAMES
from labeling.formats.tables import Table, from_text
from labeling.quality.tags import Tag, parse_new, tag_of

FREE_TAGS = ("tags", "tag", "标签")


def tag_rows(text: Iterable[str]) -> Iterator[tuple[str, list[Tag]]]:
    """Each row's image name and tags."""
    table = Table(text, {"image": (*NAMES["image"], "图像", "图片", "文件名")}, least_columns=2)
    [name_place] = table.places
    keys = {place: heading for place, heading in enumerate(table.headings) if place != name_place}
    for line, row in table.rows():
        cells = [from_text(cell.strip()) for cell in row]
        tags: list[str] = []
        try:
            for place, key in keys.items():
                if table.header[place] in FREE_TAGS:
                    tags += map(str, parse_new(cells[place]))
                elif cells[place] and key.strip():
                    tags.append(str(tag_of(key, cells[place])))
            yield cells[name_place], parse_new(tags)
        except InputError as error:
            raise InputError("bad_line", "Line {line}: {cause}", line=line, cause=error) from error
