import json
from typing import Any

import orjson
from django.db import models

from labeling.messages import pack, unpack


class _Encoder(json.JSONEncoder):
    def encode(self, o: Any) -> str:
        return orjson.dumps(o, option=orjson.OPT_SERIALIZE_NUMPY).decode()


class _Decoder(json.JSONDecoder):
    def decode(self, s: str, _w: Any = None) -> Any:
        return orjson.loads(s)


class NumbersField(models.JSONField):
    """JSON that is mostly floats, which orjson reads and writes many times faster."""

    def __init__(self, **options: Any) -> None:
        super().__init__(encoder=_Encoder, decoder=_Decoder, **options)

    def deconstruct(self) -> Any:
        name, path, arguments, options = super().deconstruct()
        del options["encoder"], options["decoder"]
        return name, path, arguments, options


class MessageField(models.TextField):
    """Text that may be a `Message`, which then keeps its code and parameters. Plain text stays plain."""

    def get_prep_value(self, value: Any) -> Any:
        return pack(super().get_prep_value(value))

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Any:
        return unpack(value)

    def deconstruct(self) -> Any:
        """To migrations it is the plain column that it is stored in."""
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.TextField", arguments, options


class MessagesJSONField(models.JSONField):
    """JSON with messages anywhere in it, such as a report."""

    def get_prep_value(self, value: Any) -> Any:
        return super().get_prep_value(pack(value))

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return unpack(super().from_db_value(value, expression, connection))

    def deconstruct(self) -> Any:
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.JSONField", arguments, options
