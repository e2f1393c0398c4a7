"""Measuring one image with a project's model and limits."""

from base64 import b64encode

from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.line.services.inspection import inspect_upload
from labeling.inspection.reasons import CODES, VERDICTS
from labeling.inspection.verdict import as_csv


def _pairs(help_text: str, allow_null: bool = False) -> serializers.ListField:
    pair = serializers.ListField(child=serializers.FloatField(allow_null=allow_null))
    return serializers.ListField(child=pair, required=False, allow_null=allow_null, help_text=help_text)


class InspectionUploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    name = serializers.CharField(
        required=False, max_length=4096, help_text="A path to report in place of the file's name."
    )


class InspectionQuerySerializer(serializers.Serializer):
    format = serializers.ChoiceField(
        ["json", "csv", "jpeg"], default="json", help_text="`jpeg` is the overlay."
    )
    attach = serializers.BooleanField(default=False, help_text="Put the overlay and the CSV into the JSON.")
    error_as_row = serializers.BooleanField(
        default=False,
        help_text="Answer a file that cannot be read with a row that has `error`, as `predict` does.",
    )
    page = serializers.IntegerField(min_value=1, default=None, help_text="Needed when the file has several.")


class FoundBoxSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    box = serializers.ListField(child=serializers.FloatField())
    score = serializers.FloatField()


class StackSerializer(serializers.Serializer):
    anode = _pairs("Points, sorted along the stack.")
    cathode = _pairs("Points, sorted along the stack.")
    anode_count = serializers.IntegerField(required=False)
    cathode_count = serializers.IntegerField(required=False)
    overhangs_px = _pairs("For each cathode, how far the anode before and the anode after pass it.", True)
    overhangs_mm = _pairs("The same in millimetres, if the project has a calibration.", True)


class InspectionSerializer(StackSerializer):
    """Its points, counts and overhangs cover the whole frame, one stack after another."""

    file = serializers.CharField()
    page = serializers.IntegerField()
    pages = serializers.IntegerField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    verdict = serializers.ChoiceField(VERDICTS, help_text="Anything but OK has not passed.")
    codes = serializers.ListField(child=serializers.ChoiceField(CODES))
    reasons = serializers.ListField(child=serializers.CharField())
    faults = _pairs("The places that the reasons are about.")
    uncertainty = serializers.FloatField()
    confident = serializers.BooleanField(
        help_text="Whether the uncertainty is within the calibrated threshold."
    )
    model = serializers.CharField()
    limits = serializers.DictField()
    region = serializers.ListField(child=serializers.FloatField(), required=False, allow_null=True)
    stacks = StackSerializer(many=True, required=False)
    boxes = FoundBoxSerializer(many=True, required=False)
    defect_count = serializers.IntegerField(required=False)
    overlay = serializers.CharField(required=False, help_text="A data URL.")
    csv = serializers.CharField(required=False)


class UnreadableSerializer(serializers.Serializer):
    file = serializers.CharField()
    page = serializers.IntegerField()
    pages = serializers.IntegerField()
    error = serializers.CharField()
    csv = serializers.CharField(required=False)


class InspectView(View):
    parser_classes = [MultiPartParser]

    @extend_schema(
        parameters=[InspectionQuerySerializer],
        request=InspectionUploadSerializer,
        responses=PolymorphicProxySerializer(
            "InspectionRow", [InspectionSerializer, UnreadableSerializer], None
        ),
    )
    def post(self, request: Request, slug: str) -> HttpResponseBase:
        """Counts, overhangs or boxes, and a verdict. The image is not added to the project."""
        project = access_project(self.user, slug)
        wanted, upload = self.query(InspectionQuerySerializer), self.body(InspectionUploadSerializer)
        file, is_jpeg = upload["file"], wanted["format"] == "jpeg"
        result = inspect_upload(
            project,
            upload.get("name", file.name),
            file,
            wanted["page"],
            overlay=wanted["attach"] or is_jpeg,
            error_as_row=wanted["error_as_row"] and not is_jpeg,
        )
        if is_jpeg:
            return HttpResponse(
                result["overlay"], "image/jpeg", headers={"Platemark-Verdict": result["verdict"]}
            )
        if wanted["format"] == "csv":
            return HttpResponse(as_csv(project.kind_name, [result]), "text/csv; charset=utf-8")
        if wanted["attach"]:
            result["csv"] = as_csv(project.kind_name, [result])
        if "overlay" in result:
            result["overlay"] = f"data:image/jpeg;base64,{b64encode(result['overlay']).decode()}"
        return Response(result)
