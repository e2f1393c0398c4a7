"""A sample's picture, for any member of its project, and the use of storage, for site admins."""

from django.http import HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_sample, require_site_admin
from annotation.api.base import View
from annotation.files import renditions
from annotation.files.usage import SiteUsage, site_usage

JPEG = "image/jpeg"
BYTES = "application/octet-stream"
THUMBNAIL_SECONDS = 600


class ThumbnailSerializer(serializers.Serializer):
    zone = serializers.BooleanField(default=False, help_text="Crop to the endpoint zone, if there is one.")


class ImageView(View):
    def send(self, rendition: renditions.Rendition, media_type: str, max_age: int = 0) -> HttpResponseBase:
        etag = f'"{rendition.key}"'
        response = get_conditional_response(self.request, etag) or StreamingHttpResponse(
            rendition.chunks(), content_type=media_type
        )
        response["ETag"] = etag
        response["Cache-Control"] = f"private, max-age={max_age}"
        return response


class ThumbnailView(ImageView):
    @extend_schema(parameters=[ThumbnailSerializer], responses={(200, JPEG): OpenApiTypes.BINARY})
    def get(self, request: Request, sample_id: int) -> HttpResponseBase:
        """At most 320 pixels a side."""
        sample, of_zone = access_sample(self.user, sample_id), self.query(ThumbnailSerializer)["zone"]
        may_change = of_zone and sample.region is None
        return self.send(
            renditions.thumbnail(sample, of_zone=of_zone), JPEG, 0 if may_change else THUMBNAIL_SECONDS
        )


class PreviewView(ImageView):
    @extend_schema(responses={(200, JPEG): OpenApiTypes.BINARY})
    def get(self, request: Request, sample_id: int) -> HttpResponseBase:
        """The whole frame in 8 bits, at most 1,600 pixels a side."""
        return self.send(renditions.preview(access_sample(self.user, sample_id)), JPEG)


class PixelsView(ImageView):
    @extend_schema(responses={(200, BYTES): OpenApiTypes.BINARY})
    def get(self, request: Request, sample_id: int) -> HttpResponseBase:
        """
        The exact upright pixels, sent with gzip content encoding.

        Eight little-endian 32-bit numbers come first: format version (1), width, height, channels,
        bytes per value, rows per strip, and the values to show as black and as white. Strips of rows
        follow, each as its low bytes and then, for 16 bits, its high bytes. A stored value is the
        pixel's, less the one above it, plus 128, wrapping around.
        """
        response = self.send(renditions.exact(access_sample(self.user, sample_id)), BYTES)
        if response.streaming:
            response["Content-Encoding"] = "gzip"
        return response


class StorageView(View):
    @extend_schema(responses={200: resolve_type_hint(SiteUsage)})
    def get(self, request: Request) -> Response:
        """What takes the room. It reads the list of all stored files, so do not poll it."""
        require_site_admin(self.user)
        return Response(site_usage())
