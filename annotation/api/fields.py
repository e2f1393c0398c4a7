"""Serializer fields for what is particular to Platemark."""

import math
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

_ROW = {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 4}


class PlainField(serializers.Field):
    """Passes JSON through untouched, for data that is checked faster elsewhere."""

    def to_internal_value(self, data: Any) -> Any:
        return data

    def to_representation(self, value: Any) -> Any:
        return value


@extend_schema_field(
    {
        "type": "object",
        "description": "Class key to its points `[x, y]` or boxes `[left, top, right, bottom]`, in pixels.",
        "additionalProperties": {"type": "array", "items": _ROW},
    }
)
class ShapesField(PlainField):
    """Checked by the project's kind, which knows the classes and the geometry."""


class NumberField(serializers.FloatField):
    """A float that is neither infinite nor NaN."""

    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if not math.isfinite(number):
            self.fail("invalid")
        return number
