"""The files of an import, and their contents as text, JSON and XML."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from io import TextIOWrapper
from itertools import filterfalse
from typing import Any, BinaryIO, TextIO
from xml.etree import ElementTree

from labeling.errors import InputError
from labeling.formats.json_documents import JsonDocument
from labeling.imaging.sources import Entry
from labeling.text import MARKED, UNICODE, guess_encoding

MAX_LABEL_FILE_BYTES = 500 * 10**6
DOCUMENTS = (".json", ".xml", ".csv")
# Recognition reads this much of this many files of each extension.
HEAD_BYTES, HEADS = 2**16, 20
XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")


class Files:
    def __init__(self, entries: Iterable[Entry], encoding: str = "") -> None:
        """`encoding` is for the files that state none. Without it, it is guessed for each."""
        self.encoding = encoding and checked_encoding(encoding)
        self.guessed_encodings: Counter[str] = Counter()
        self.by_name = {entry.name: entry for entry in entries}
        # Each format looks at a document's start, and opening one in a zip unpacks all of it.
        self.head = lru_cache(maxsize=4 * HEADS)(head)
        self._by_suffix: dict[str, list[Entry]] = defaultdict(list)
        for name, entry in self.by_name.items():
            _, dot, ending = base_name(name).rpartition(".")
            self._by_suffix[f".{ending.lower()}" if dot else ""].append(entry)

    def ending(self, *suffixes: str) -> list[Entry]:
        return [entry for suffix in suffixes for entry in self._by_suffix.get(suffix, [])]

    def any_holds(self, pattern: re.Pattern[bytes], *suffixes: str) -> bool:
        return any(pattern.search(self.head(entry)) for entry in self.ending(*suffixes)[:HEADS])

    @contextmanager
    def stream(self, entry: Entry, declared: Callable[[bytes], str] = lambda start: "") -> Iterator[TextIO]:
        """A file as text. `declared` finds the encoding that a file of this format states at its start."""
        with opened(entry) as file:
            encoding = self._encoding_of(file, declared)
            try:
                yield TextIOWrapper(file, encoding, newline="")
            except UnicodeError:
                raise InputError(
                    "wrong_encoding",
                    "The file is not {encoding} text. Choose its encoding, or save it as UTF-8.",
                    encoding=encoding,
                ) from None

    def text(self, entry: Entry) -> str:
        with self.stream(entry) as text:
            return text.read()

    def json(self, entry: Entry, layout: Any = Any) -> Any:
        with self.json_document(entry) as document:
            return document.whole(layout)

    @contextmanager
    def json_document(self, entry: Entry) -> Iterator[JsonDocument]:
        with self.stream(entry, _json_encoding) as text:
            yield JsonDocument(text)

    def xml(self, entry: Entry, root: str) -> Iterator[ElementTree.Element]:
        """The children of the root element, one at a time; none if the root has another name.

        ElementTree fetches nothing, and expat limits the expansion of entities.
        """
        parents: list[ElementTree.Element] = []
        with self.stream(entry, _xml_encoding) as text:
            for event, element in _xml_events(text):
                if event == "start":
                    parents.append(element)
                    if parents[0].tag != root:
                        return
                    continue
                parents.pop()
                if len(parents) == 1:
                    yield element
                    parents[0].remove(element)

    def _encoding_of(self, file: BinaryIO, declared: Callable[[bytes], str]) -> str:
        stated = declared(file.read(HEAD_BYTES))
        file.seek(0)
        # Label files are nearly all ASCII, which tells nothing.
        telling_line = next(filterfalse(bytes.isascii, iter(partial(file.readline, HEAD_BYTES), b"")), b"")
        file.seek(0)
        guess = guess_encoding(telling_line)
        if guess in MARKED:
            return stated or guess
        if not (stated or self.encoding or guess in UNICODE):
            self.guessed_encodings[guess] += 1
        return stated or self.encoding or guess


def _json_encoding(start: bytes) -> str:
    form = json.detect_encoding(start)
    return "" if form == "utf-8" else form


def _xml_encoding(start: bytes) -> str:
    declaration = XML_ENCODING.match(start)
    return checked_encoding(declaration[1].decode()) if declaration else ""


def _xml_events(text: TextIO) -> Iterator[Any]:
    parser: Any = ElementTree.XMLPullParser(("start", "end"))
    try:
        chunk = text.read(HEAD_BYTES).lstrip()
        while chunk:
            parser.feed(chunk)
            yield from parser.read_events()
            chunk = text.read(HEAD_BYTES)
        parser.close()
        yield from parser.read_events()
    except ElementTree.ParseError as error:
        raise InputError("broken_xml", "The XML is broken: {error}.", error=error) from None


def checked_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            "unknown_encoding",
            "{name!r} is not a text encoding. Examples are gb18030, cp949 and cp1252.",
            name=name,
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
    with opened(entry) as file:
        return file.read()


@contextmanager
def opened(entry: Entry) -> Iterator[BinaryIO]:
    with entry.open() as file:
        if file.seek(0, 2) > MAX_LABEL_FILE_BYTES:
            raise InputError(
                "label_file_too_large",
                "A label file may be at most {most} MB; divide it.",
                most=MAX_LABEL_FILE_BYTES // 10**6,
            )
        file.seek(0)
        yield file
