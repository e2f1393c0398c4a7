"""The files of an import, and their contents as text, JSON and XML."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

import msgspec

from labeling.errors import InputError
from labeling.imaging.sources import Entry
from labeling.text import decoded

MAX_LABEL_FILE_BYTES = 500 * 10**6
DOCUMENTS = (".json", ".xml", ".csv")
# Recognition reads this much of this many files of each extension.
HEAD_BYTES, HEADS = 2**16, 20


class Files:
    def __init__(self, entries: Iterable[Entry]) -> None:
        # Each format looks at a document's start, and opening one in a zip unpacks all of it.
        latest = lru_cache(maxsize=1)(contents)

        def reopened(entry: Entry) -> Entry:
            return Entry(entry.name, lambda: BytesIO(latest(entry)))

        self.by_name = {
            entry.name: reopened(entry) if entry.name.lower().endswith(DOCUMENTS) else entry
            for entry in entries
        }
        self._by_suffix: dict[str, list[Entry]] = defaultdict(list)
        for name, entry in self.by_name.items():
            _, dot, ending = base_name(name).rpartition(".")
            self._by_suffix[f".{ending.lower()}" if dot else ""].append(entry)

    def ending(self, *suffixes: str) -> list[Entry]:
        return [entry for suffix in suffixes for entry in self._by_suffix.get(suffix, [])]

    def any_holds(self, pattern: re.Pattern[bytes], *suffixes: str) -> bool:
        return any(pattern.search(head(entry)) for entry in self.ending(*suffixes)[:HEADS])


def base_name(name: str) -> str:
    return name.rpartition("/")[2]


def folder_of(name: str) -> str:
    """With its closing slash, or empty."""
    return name[: name.rfind("/") + 1]


def without_suffix(name: str) -> str:
    return name.rpartition(".")[0]


def head(entry: Entry) -> bytes:
    """A file's start, with its ASCII readable whichever Unicode form it is in."""
    with suppress(InputError), entry.open() as file:
        return file.read(HEAD_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return b""


def contents(entry: Entry) -> bytes:
    with entry.open() as file:
        if file.seek(0, 2) > MAX_LABEL_FILE_BYTES:
            raise InputError(f"A label file may be at most {MAX_LABEL_FILE_BYTES // 10**6} MB; divide it.")
        file.seek(0)
        return file.read()


def read_text(entry: Entry) -> str:
    """A file that people edit, in whatever encoding their program chose."""
    try:
        return decoded(contents(entry))
    except UnicodeDecodeError:
        raise InputError("The file's encoding is not known; save it as UTF-8.") from None


def read_unicode(entry: Entry) -> str:
    data = contents(entry)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise InputError("The file is not Unicode text; save it as UTF-8.") from None


def read_json(entry: Entry, layout: Any = Any) -> Any:
    """With a `layout`, only its fields are kept, which for a million points saves seconds and a gigabyte."""
    text = read_unicode(entry)
    try:
        return msgspec.json.decode(text, type=layout, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}.") from None
    except msgspec.DecodeError as error:
        place = re.search(r"\(byte (\d+)\)", str(error))
        line = text.encode().count(b"\n", 0, int(place[1]) if place else None) + 1
        raise InputError(f"The JSON is broken at line {line}. {error}.") from None


def read_xml(entry: Entry) -> ElementTree.Element:
    """ElementTree fetches nothing, and expat limits the expansion of entities."""
    try:
        return ElementTree.fromstring(contents(entry).lstrip())
    except (ElementTree.ParseError, LookupError) as error:
        raise InputError(f"The XML is broken: {error}.") from None
