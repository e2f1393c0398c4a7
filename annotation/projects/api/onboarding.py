"""A new project's first steps, and a newcomer's practice."""

from django.http import Http404, HttpResponse
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.api.fields import ShapesField
from annotation.models import Project, Role
from annotation.projects.queries.onboarding import FirstStep, first_steps, onboarding_of
from annotation.projects.services import onboarding
from labeling.imaging import renditions
from labeling.messages import phrase
from labeling.shapes import to_json
from labeling.simulation.examples import PRACTICE, SIZE, example

BYTES = "application/octet-stream"


class PracticeFrameSerializer(serializers.Serializer):
    name = serializers.CharField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    region = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    pixels = serializers.CharField(help_text="Where its pixels are, under /api/.")
    shapes = ShapesField(help_text="The right answer.")


class PracticeSerializer(serializers.Serializer):
    done = serializers.BooleanField()
    frames = PracticeFrameSerializer(many=True)


class FirstStepsView(View):
    @extend_schema(responses={200: resolve_type_hint(list[FirstStep])})
    def get(self, request: Request, slug: str) -> Response:
        """What an admin should do next, in order. It is empty once all is done."""
        return Response(first_steps(access_project(self.user, slug, Role.ADMIN), self.user))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Hide them from the caller."""
        onboarding.hide_first_steps(access_project(self.user, slug, Role.ADMIN), self.user)
        return Response(status=204)


class PracticeView(View):
    @extend_schema(responses=PracticeSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Simulated frames with their right answers. Nothing drawn on them is stored."""
        project = access_project(self.user, slug)
        frames = [
            {
                "name": phrase("Practice {number}", number=index + 1),
                "width": SIZE[0],
                "height": SIZE[1],
                "region": None,
                "pixels": f"projects/{project.slug}/practice/{index}/pixels/",
                "shapes": to_json(example(name).shapes),
            }
            for index, name in enumerate(_frames_of(project))
        ]
        done = onboarding_of(project, self.user).practice_done
        return Response(PracticeSerializer({"done": done, "frames": frames}).data)

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Note that the caller has practised, so that it is no longer offered first."""
        onboarding.finish_practice(access_project(self.user, slug), self.user)
        return Response(status=204)


class PracticePixelsView(View):
    @extend_schema(responses={(200, BYTES): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, frame: int) -> HttpResponse:
        """In the format of a sample's `pixels/`."""
        names = _frames_of(access_project(self.user, slug))
        if frame >= len(names):
            raise Http404
        body = b"".join(renditions.exact(example(names[frame]).pixels))
        return HttpResponse(body, BYTES, headers={"Content-Encoding": "gzip"})


def _frames_of(project: Project) -> tuple[str, ...]:
    return PRACTICE[project.kind.geometry]
