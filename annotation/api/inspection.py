"""Measuring one image with a project's model and limits."""

from base64 import b64encode

from django.http import HttpResponse, HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.services.inspection import inspect_upload
from labeling.inspection import as_csv


def _pairs(help_text: str, allow_null: bool = False) -> serializers.ListField:
    pair = serializers.ListField(child=serializers.FloatField(allow_null=allow_null))
    return serializers.ListField(child=pair, required=False, allow_null=allow_null, help_text=help_text)


class InspectionUploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)


class InspectionQuerySerializer(serializers.Serializer):
    format = serializers.ChoiceField(
        ["json", "csv", "jpeg"], default="json", help_text="`jpeg` is the overlay."
    )
    attach = serializers.BooleanField(default=False, help_text="Put the overlay and the CSV into the JSON.")
    page = serializers.IntegerField(min_value=1, default=None, help_text="Needed when the file has several.")


class FoundBoxSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    box = serializers.ListField(child=serializers.FloatField())
    score = serializers.FloatField()


class InspectionSerializer(serializers.Serializer):
    file = serializers.CharField()
    page = serializers.IntegerField()
    pages = serializers.IntegerField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    verdict = serializers.ChoiceField(["OK", "NG"])
    reasons = serializers.ListField(child=serializers.CharField())
    faults = _pairs("The places that the reasons are about.")
    uncertainty = serializers.FloatField()
    confident = serializers.BooleanField(
        help_text="Whether the uncertainty is within the calibrated threshold."
    )
    region = serializers.ListField(child=serializers.FloatField(), required=False, allow_null=True)
    anode = _pairs("Points, sorted along the stack.")
    cathode = _pairs("Points, sorted along the stack.")
    anode_count = serializers.IntegerField(required=False)
    cathode_count = serializers.IntegerField(required=False)
    overhangs_px = _pairs("For each cathode, how far the anode before and the anode after pass it.", True)
    overhangs_mm = _pairs("The same in millimetres, if the project has a calibration.", True)
    boxes = FoundBoxSerializer(many=True, required=False)
    defect_count = serializers.IntegerField(required=False)
    overlay = serializers.CharField(required=False, help_text="A data URL.")
    csv = serializers.CharField(required=False)


class InspectView(View):
    parser_classes = [MultiPartParser]

    @extend_schema(
        parameters=[InspectionQuerySerializer],
        request=InspectionUploadSerializer,
        responses=InspectionSerializer,
    )
    def post(self, request: Request, slug: str) -> HttpResponseBase:
        """Counts, overhangs or boxes, and OK or NG. The image is not added to the project."""
        project = access_project(self.user, slug)
        wanted, file = self.query(InspectionQuerySerializer), self.body(InspectionUploadSerializer)["file"]
        overlay = wanted["attach"] or wanted["format"] == "jpeg"
        result = inspect_upload(project, file.name, file, wanted["page"], overlay)
        if wanted["format"] == "jpeg":
            return HttpResponse(
                result["overlay"], "image/jpeg", headers={"Platemark-Verdict": result["verdict"]}
            )
        if wanted["format"] == "csv":
            return HttpResponse(as_csv(project.kind_name, [result]), "text/csv; charset=utf-8")
        if wanted["attach"]:
            result["overlay"] = f"data:image/jpeg;base64,{b64encode(result['overlay']).decode()}"
            result["csv"] = as_csv(project.kind_name, [result])
        return Response(result)


urlpatterns = [path("projects/<slug:slug>/inspect/", InspectView.as_view())]
