"""JSON by orjson: a task is mostly floats, which the standard library is slow at."""

from collections.abc import Mapping
from typing import IO, Any

import orjson
from django.conf import settings
from django.utils.translation import get_language
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.utils.encoders import JSONEncoder

from annotation.locale.translation import word
from labeling.messages import Message

OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_UTC_Z


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        if data is None:
            return b""
        if get_language() == settings.LANGUAGE_CODE:
            return orjson.dumps(data, default=JSONEncoder().default, option=OPTIONS)
        return orjson.dumps(data, default=_worded, option=OPTIONS | orjson.OPT_PASSTHROUGH_SUBCLASS)


def _worded(value: Any) -> Any:
    """orjson hands over every subclass of a built-in type. Messages among them are worded here."""
    if isinstance(value, str):
        return str.__str__(word(value))
    if isinstance(value, list):
        return list(value)
    return int(value) if isinstance(value, int) else JSONEncoder().default(value)


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        body = stream.read(limit + 1)
        if len(body) > limit:
            raise ParseError(
                Message(
                    "request_too_large",
                    "A JSON request is at most {megabytes:.1f} MB. Upload larger data as a file.",
                    megabytes=limit / 2**20,
                )
            )
        try:
            data = orjson.loads(body)
            # Writing stops at 255 levels. Reading goes on to depths at which validation overflows the stack.
            orjson.dumps(data)
        except orjson.JSONDecodeError as error:
            raise ParseError(
                Message("not_json", "The request is not valid JSON: {cause}", cause=error)
            ) from None
        except orjson.JSONEncodeError:
            raise ParseError(Message("nested_too_deeply", "The request is nested too deeply.")) from None
        return data
