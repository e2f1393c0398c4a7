"""Exports of the gold set and of releases."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_job, access_project, require_role
from annotation.api.base import View
from annotation.errors import Conflict
from annotation.exchange.services import exports, releases
from annotation.jobs.api import JobSerializer
from annotation.models import Job, Role
from labeling.formats.registry import FORMATS, formats_for


class FormatSerializer(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()


class NewExportSerializer(serializers.Serializer):
    format = serializers.ChoiceField(list(FORMATS))
    release = serializers.CharField(
        max_length=64, default="", allow_blank=True, help_text="Its name; blank for the gold set."
    )
    with_images = serializers.BooleanField(default=True)


class FormatsView(View):
    @extend_schema(responses=FormatSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The label formats that this project can import and export."""
        project = access_project(self.user, slug, Role.ADMIN)
        return Response(FormatSerializer(formats_for(project.kind.geometry), many=True).data)


class ExportsView(View):
    @extend_schema(request=NewExportSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Write a zip. Once the job is done (at once, if it is small), `result.url` serves it for a day."""
        project, wanted = access_project(self.user, slug, Role.ADMIN), self.body(NewExportSerializer)
        release = releases.release_named(project, wanted["release"]) if wanted["release"] else None
        job = exports.start_export(project, wanted["format"], release, wanted["with_images"], self.user)
        return Response(JobSerializer(job).data, status=202)


class DownloadView(View):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, job_id: int) -> FileResponse:
        job = access_job(self.user, job_id)
        require_role(self.user, job.project, Role.ADMIN)
        if job.kind != "export":
            raise Http404
        if job.status != Job.Status.DONE or not job.result:
            raise Conflict(
                "not_ready",
                "There is nothing to download: the export's status is {status}.",
                status=job.status,
            )
        try:
            file = default_storage.open(exports.stored_name(job))
        except FileNotFoundError:
            raise Conflict("expired", "Exports are kept for a day. Export again.") from None
        return FileResponse(
            file, as_attachment=True, filename=job.result["name"], content_type="application/zip"
        )
