"""JSON files whose lists may be too long to hold in memory."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TextIO

import ijson
import msgspec

from labeling.errors import InputError

# Up to this size a file is parsed whole, which is several times as fast as reading it as a stream.
WHOLE_BYTES = 200 * 10**6
CHUNK_CHARACTERS = 2**20


class JsonDocument:
    """A `layout` is a type for msgspec. Only its fields are kept."""

    def __init__(self, text: TextIO) -> None:
        self._text, self._is_large = text, text.buffer.seek(0, os.SEEK_END) > WHOLE_BYTES

    def whole(self, layout: Any) -> Any:
        return _parse(self._bytes, layout)

    def items(self, layout: Any, field: str = "") -> Iterator[Any]:
        """Of the list in a field, or of the list that the document is. Finish one list before the next."""
        if self._is_large:
            items = self._streamed(f"{field}.item" if field else "item")
            return (_parse(msgspec.json.encode(item), layout) for item in items)
        if not field:
            return iter(self.whole(list[layout]))
        return iter(getattr(self.whole(msgspec.defstruct("Document", [(field, list[layout], [])])), field))

    @cached_property
    def _bytes(self) -> bytearray:
        data = bytearray()
        for chunk in self._chunks():
            data += chunk
        return data

    def _chunks(self) -> Iterator[bytes]:
        self._text.seek(0)
        while chunk := self._text.read(CHUNK_CHARACTERS):
            yield chunk.encode()

    def _streamed(self, path: str) -> Iterator[Any]:
        found = ijson.sendable_list()
        parser = ijson.items_coro(found, path, use_float=True)
        try:
            for chunk in self._chunks():
                parser.send(chunk)
                yield from found
                found.clear()
            parser.close()
        except ijson.JSONError as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise InputError("broken_json", "The JSON is broken: {error}.", error=cause) from None


def _parse(data: bytes | bytearray, layout: Any) -> Any:
    try:
        return msgspec.json.decode(data, type=layout, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(
            "wrong_json", "The JSON is not what the format calls for: {error}.", error=error
        ) from None
    except msgspec.DecodeError as error:
        place = re.search(r"\(byte (\d+)\)", str(error))
        line = data.count(b"\n", 0, int(place[1]) if place else None) + 1
        raise InputError(
            "broken_json", "The JSON is broken at line {line}. {error}.", line=line, error=error
        ) from None
