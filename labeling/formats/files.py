"""The files of an import, and their contents as text, JSON and XML."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

import msgspec

from labeling.errors import InputError
from labeling.imaging.sources import Entry
from labeling.text import UNICODE, guess_encoding

MAX_LABEL_FILE_BYTES = 500 * 10**6
DOCUMENTS = (".json", ".xml", ".csv")
# Recognition reads this much of this many files of each extension.
HEAD_BYTES, HEADS = 2**16, 20
XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")


class Files:
    def __init__(self, entries: Iterable[Entry], encoding: str = "") -> None:
        """`encoding` is for the files that are not Unicode. Without it, it is guessed for each."""
        self.encoding = encoding and checked_encoding(encoding)
        self.guessed_encodings: Counter[str] = Counter()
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

    def text(self, entry: Entry) -> str:
        return self._decoded(contents(entry))

    def json(self, entry: Entry, layout: Any = Any) -> Any:
        """With a `layout`, only its fields are kept: for a million points, seconds and a gigabyte less."""
        data = contents(entry)
        unicode_form = json.detect_encoding(data)
        text = self._decoded(data, "" if unicode_form == "utf-8" else unicode_form)
        try:
            return msgspec.json.decode(text, type=layout, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"{error}.") from None
        except msgspec.DecodeError as error:
            place = re.search(r"\(byte (\d+)\)", str(error))
            line = text.encode().count(b"\n", 0, int(place[1]) if place else None) + 1
            raise InputError(f"The JSON is broken at line {line}. {error}.") from None

    def xml(self, entry: Entry) -> ElementTree.Element:
        """ElementTree fetches nothing, and expat limits the expansion of entities."""
        data = contents(entry)
        declared = XML_ENCODING.match(data)
        text = self._decoded(data, checked_encoding(declared[1].decode()) if declared else "")
        try:
            return ElementTree.fromstring(text.lstrip())
        except ElementTree.ParseError as error:
            raise InputError(f"The XML is broken: {error}.") from None

    def _decoded(self, data: bytes, declared: str = "") -> str:
        guess = guess_encoding(data)
        chosen = "" if guess in UNICODE else self.encoding
        if not (chosen or declared or guess in UNICODE):
            self.guessed_encodings[guess] += 1
        encoding = chosen or declared or guess
        try:
            return data.decode(encoding)
        except UnicodeError:
            raise InputError(
                f"The file is not {encoding} text. Choose its encoding, or save it as UTF-8."
            ) from None


def checked_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"{name!r} is not a text encoding. Examples are gb18030, cp949 and cp1252."
        ) from None
    return name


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
