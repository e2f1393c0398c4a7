"""A project's guidelines, with their versions and illustrations."""

from typing import Any

from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.api.fields import ShapesField
from annotation.files import storage
from annotation.files.api import JPEG, ImageView
from annotation.files.renditions import Rendition
from annotation.locale.translation import word
from annotation.models import Project, Role
from annotation.projects.queries.guidelines import rendered, view_of
from annotation.projects.services import guidelines, onboarding
from labeling.imaging.renditions import jpeg
from labeling.simulation import examples

WEBP = "image/webp"
ILLUSTRATION_SIDE = 1200
CACHED = {"Cache-Control": "private, max-age=3600"}
LATEST_VERSIONS = 100


class IllustrationMarksSerializer(serializers.Serializer):
    view = serializers.ListField(child=serializers.FloatField(), help_text="The region that is pictured.")
    shapes = ShapesField()


class IllustrationSerializer(serializers.Serializer):
    href = serializers.CharField()
    marks = IllustrationMarksSerializer(allow_null=True)


class RenderedGuidelinesSerializer(serializers.Serializer):
    html = serializers.CharField(help_text="Safe to insert. Each `data-source` names an illustration.")
    illustrations = serializers.DictField(child=IllustrationSerializer())


class GuidelinesSerializer(RenderedGuidelinesSerializer):
    version = serializers.IntegerField(help_text="0 if there have never been any.")
    text = serializers.CharField(help_text="Markdown.")


class GuidelinesTextSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=guidelines.MAX_LENGTH, allow_blank=True)


class GuidelinesChangeSerializer(GuidelinesTextSerializer):
    based_on = serializers.IntegerField(
        required=False, help_text="The version that was edited. If there is a newer one, 409 `stale`."
    )


class GuidelinesVersionSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    text = serializers.CharField()
    author = serializers.CharField(source="author.username", allow_null=True)
    created_at = serializers.DateTimeField()


class SeenSerializer(serializers.Serializer):
    version = serializers.IntegerField(min_value=0)


class GuidelinesPictureSerializer(serializers.Serializer):
    file = serializers.FileField(write_only=True)
    id = serializers.IntegerField(read_only=True, help_text="Show it with `![caption](picture:ID)`.")


class GuidelinesView(View):
    @extend_schema(responses=GuidelinesSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(_current(access_project(self.user, slug)))

    @extend_schema(request=GuidelinesChangeSerializer, responses=GuidelinesSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Save a new version, which each member is then shown once."""
        project = access_project(self.user, slug, Role.ADMIN)
        guidelines.save(project, author=self.user, **self.body(GuidelinesChangeSerializer))
        return Response(_current(project))


class PreviewView(View):
    @extend_schema(request=GuidelinesTextSerializer, responses=RenderedGuidelinesSerializer)
    def post(self, request: Request, slug: str) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        return Response(
            RenderedGuidelinesSerializer(rendered(project, **self.body(GuidelinesTextSerializer))).data
        )


class VersionsView(View):
    @extend_schema(responses=GuidelinesVersionSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The latest 100, newest first."""
        versions = access_project(self.user, slug, Role.ADMIN).guidelines_versions.select_related("author")
        return Response(
            GuidelinesVersionSerializer(versions.order_by("-number")[:LATEST_VERSIONS], many=True).data
        )


class SeenView(View):
    @extend_schema(request=SeenSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Note that the caller has been shown this version."""
        onboarding.see_guidelines(access_project(self.user, slug), self.user, **self.body(SeenSerializer))
        return Response(status=204)


class PicturesView(View):
    parser_classes = [MultiPartParser]

    @extend_schema(request=GuidelinesPictureSerializer, responses={201: GuidelinesPictureSerializer})
    def post(self, request: Request, slug: str) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        picture = guidelines.add_picture(project, self.body(GuidelinesPictureSerializer)["file"])
        return Response(GuidelinesPictureSerializer(picture).data, status=201)


class PictureView(View):
    @extend_schema(responses={(200, WEBP): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, picture_id: int) -> HttpResponseBase:
        picture = get_object_or_404(access_project(self.user, slug).guidelines_pictures, pk=picture_id)
        return FileResponse(storage.open_stored(picture.file), content_type=WEBP, headers=CACHED)


class ExampleView(View):
    @extend_schema(responses={(200, JPEG): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, example: str) -> HttpResponseBase:
        """A simulated frame, without its marks."""
        access_project(self.user, slug)
        if example not in examples.NAMES:
            raise Http404
        return HttpResponse(jpeg(examples.example(example).pixels, ILLUSTRATION_SIDE), JPEG, headers=CACHED)


class GoldView(ImageView):
    @extend_schema(responses={(200, JPEG): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, sample_id: int) -> HttpResponseBase:
        """An image's endpoint zone, or all of it, without its marks."""
        sample = get_object_or_404(access_project(self.user, slug).samples, pk=sample_id)
        side, view = ILLUSTRATION_SIDE, view_of(sample)
        return self.send(
            Rendition(sample, f"jpeg {side} {view}", lambda pixels: [jpeg(pixels, side, view)]), JPEG
        )


def _current(project: Project) -> Any:
    text = word(project.guidelines)
    return GuidelinesSerializer(
        {"version": project.guidelines_version, "text": text, **rendered(project, text)}
    ).data
