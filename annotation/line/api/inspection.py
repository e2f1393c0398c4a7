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
from annotation.files import large_images
from annotation.line.api.fields import FrameUploadSerializer, LimitsSerializer, RecordSerializer
from annotation.line.queries.setups import setup_for
from annotation.line.services.inspection import inspect_upload, record_upload, turn
from annotation.line.services.picks import send_to_labeling
from annotation.models import Role
from labeling.errors import InputError
from labeling.imaging.decoding import page_sizes
from labeling.imaging.names import clean_name
from labeling.imaging.renditions import jpeg_of_file
from labeling.inspection.reasons import CODES, VERDICTS
from labeling.inspection.scale import stated_mm_per_pixel
from labeling.inspection.tables import as_csv
from labeling.quality.tags import tag_of

GAUGE_SIDE = 4096


def _pairs(help_text: str, allow_null: bool = False) -> serializers.ListField:
    pair = serializers.ListField(child=serializers.FloatField(allow_null=allow_null))
    return serializers.ListField(child=pair, required=False, allow_null=allow_null, help_text=help_text)


class InspectionUploadSerializer(FrameUploadSerializer, RecordSerializer):
    id = serializers.UUIDField(
        required=False, help_text="A result with an id that is known is not recorded again."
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
    record = serializers.BooleanField(
        default=False, help_text="Store the result for the Line page. For admins."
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
    product = serializers.CharField(allow_blank=True)
    limits = LimitsSerializer()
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
        """Counts, overhangs or boxes, and a verdict. With too many callers at once, the answer is 429."""
        wanted = self.query(InspectionQuerySerializer)
        project = access_project(self.user, slug, Role.ADMIN if wanted["record"] else Role.ANNOTATOR)
        is_jpeg = wanted["format"] == "jpeg"
        with turn():
            details = self.body(InspectionUploadSerializer)
            file = details.pop("file")
            name = details.pop("name", file.name)
            setup = setup_for(project).for_frame(name, details.get("product", ""))
            result = inspect_upload(setup, name, file, wanted["page"], overlay=wanted["attach"] or is_jpeg)
            if "error" in result and (is_jpeg or not wanted["error_as_row"]):
                raise InputError("bad_file", "{file}: {cause}", file=result["file"], cause=result["error"])
            if wanted["record"] and "error" not in result:
                record_upload(project, result, file, details)
        if is_jpeg:
            return HttpResponse(
                result["overlay"], "image/jpeg", headers={"Platemark-Verdict": result["verdict"]}
            )
        if wanted["format"] == "csv":
            return HttpResponse(as_csv(project.kind_name, [result]), "text/csv; charset=utf-8")
        if wanted["attach"]:
            result["csv"] = as_csv(project.kind_name, [result])
        if "overlay" in result:
            result["overlay"] = _data_url(result["overlay"])
        return Response(result)


class PageUploadSerializer(FrameUploadSerializer):
    page = serializers.IntegerField(min_value=1, default=1)


class SentImageSerializer(serializers.Serializer):
    id = serializers.IntegerField()


class ToLabelingView(View):
    parser_classes = [MultiPartParser]

    @extend_schema(request=PageUploadSerializer, responses=SentImageSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Add an image that was inspected to the project, unless it is there already."""
        project = access_project(self.user, slug, Role.ADMIN)
        with turn():
            upload = self.body(PageUploadSerializer)
            name, tags = clean_name(upload.get("name", upload["file"].name)), [tag_of("line", "sent")]
            sample = send_to_labeling(project, name, upload["file"], upload["page"], tags)
        return Response(SentImageSerializer(sample).data)


class GaugeSerializer(serializers.Serializer):
    picture = serializers.CharField(help_text="A data URL.")
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    mm_per_pixel = serializers.FloatField(allow_null=True, help_text="As a DICOM file states it.")


class GaugeView(View):
    parser_classes = [MultiPartParser]

    @extend_schema(request=FrameUploadSerializer, responses=GaugeSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """An image of something of known length, to take the scale from. Nothing is stored."""
        access_project(self.user, slug, Role.ADMIN)
        with turn():
            file = self.body(FrameUploadSerializer)["file"]
            picture = _data_url(large_images.on_file(jpeg_of_file, file, GAUGE_SIDE))
        width, height = page_sizes(file)[0]
        return Response(
            {"picture": picture, "width": width, "height": height, "mm_per_pixel": stated_mm_per_pixel(file)}
        )


def _data_url(picture: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(picture).decode()}"
