"""Downloading a model for a station that is not linked."""

from tempfile import TemporaryFile

from django.conf import settings
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.jobs.api import JobSerializer
from annotation.line.services import station_files
from annotation.models import Role, TrainedModel, User


class StationFileView(View):
    @extend_schema(request=None, responses={202: JobSerializer, 204: None})
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Export the model's networks to ONNX. 204 means that this was done before."""
        job = station_files.request(_access_model(self.user, slug, number), self.user)
        return Response(JobSerializer(job).data, status=202) if job else Response(status=204)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, number: int) -> FileResponse:
        """The file that `platemark-station --model` takes, with the project's limits as they are now."""
        file = TemporaryFile(dir=settings.SCRATCH)  # noqa: SIM115
        station_files.write_with_limits(_access_model(self.user, slug, number), file)
        file.seek(0)
        return FileResponse(file, as_attachment=True, filename=f"{slug}-model-{number}-station.zip")


def _access_model(user: User, slug: str, number: int) -> TrainedModel:
    models = access_project(user, slug, Role.ADMIN).trained_models
    return get_object_or_404(models, number=number, deleted_at=None)
