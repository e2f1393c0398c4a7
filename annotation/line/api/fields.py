"""What several of the line's requests have in common."""

from typing import Any

from rest_framework import serializers

from annotation.api.fields import NumberField
from labeling.inspection.limits import UNITS
from labeling.inspection.reasons import RULES


class ClippedField(serializers.CharField):
    """Text that is cut to fit, because a long name is no reason to lose a result."""

    def __init__(self, length: int, **options: Any) -> None:
        super().__init__(allow_blank=True, **options)
        self.length = length

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(data)[-self.length :]


class FrameUploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    name = serializers.CharField(
        required=False, max_length=4096, help_text="A path to use in place of the file's name."
    )


class RecordSerializer(serializers.Serializer):
    serial = ClippedField(
        200, required=False, help_text="If empty, the project's pattern reads it from the name."
    )
    view = ClippedField(50, required=False, help_text="If empty, the pattern's group `view` gives it.")
    product = ClippedField(100, required=False, help_text="If empty, it is found by the name.")
    tags = serializers.ListField(child=ClippedField(100), max_length=20, required=False)


class ProductLimitsSerializer(serializers.Serializer):
    mm_per_pixel = NumberField(allow_null=True, required=False)
    anodes = serializers.IntegerField(
        allow_null=True, max_value=2000, required=False, help_text="The number that each stack must have."
    )
    min_overhang = NumberField(required=False)
    max_overhang = NumberField(allow_null=True, required=False)
    overhang_unit = serializers.ChoiceField(UNITS, required=False)
    max_defects = serializers.IntegerField(max_value=2000, required=False)


class LimitsSerializer(ProductLimitsSerializer):
    ignored_rules = serializers.ListField(child=serializers.ChoiceField(RULES), max_length=50, required=False)
