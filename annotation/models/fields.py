import json
from typing import Any

import orjson
from django.db import models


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
