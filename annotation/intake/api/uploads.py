"""Uploading images."""

from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

from django.conf import settings
from django.core.files.uploadhandler import FileUploadHandler
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.intake.services.uploads import queue_upload
from annotation.jobs.api import JobSerializer
from annotation.models import Batch, Role
from labeling.errors import InputError
from labeling.imaging.limits import MAX_ARCHIVE_BYTES
from labeling.messages import phrase


class Bundler(FileUploadHandler):
    """Streams a request's files into one zip. Django would hold each open, and run out of descriptors."""

    def __init__(self) -> None:
        super().__init__()
        self.file = TemporaryFile(dir=settings.SCRATCH)  # noqa: SIM115
        self.bundle = ZipFile(self.file, "w")
        self.names: list[str] = []
        self._member: IO[bytes] | None = None

    def handle_raw_input(self, input_data: Any, meta: Any, content_length: int, *rest: Any) -> None:
        if content_length > MAX_ARCHIVE_BYTES:
            raise InputError(
                "upload_too_large", "An upload is at most {most:g} GB.", most=MAX_ARCHIVE_BYTES / 1e9
            )

    def new_file(self, field_name: str, file_name: str, *rest: Any, **more: Any) -> None:
        self._member = self.bundle.open(str(len(self.names)), "w", force_zip64=True)
        self.names.append(file_name)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        assert self._member
        self._member.write(raw_data)

    def file_complete(self, file_size: int) -> None:
        assert self._member
        self._member.close()
        self._member = None

    def finish(self) -> bool:
        """Whether every file arrived whole."""
        if self._member:
            self._member.close()
        self.bundle.close()
        return self._member is None

    def discard(self) -> None:
        """Closing writes, so on a full disk it fails again, after the request has had its answer."""
        with suppress(OSError), self.file, self.bundle:
            if self._member:
                self._member.close()


class UploadSerializer(serializers.Serializer):
    files = serializers.ListField(
        child=serializers.FileField(), required=False, help_text="Images and zips. At least one."
    )
    paths = serializers.CharField(
        required=False,
        trim_whitespace=False,
        help_text="To keep folders in the names: each file's path on a line of its own, in the same order.",
    )
    tags = serializers.CharField(
        default="", allow_blank=True, max_length=5000, help_text="For every image, as in `night, lot=A12`."
    )
    batch = serializers.IntegerField(
        min_value=1,
        max_value=10**18,
        required=False,
        help_text="Add to this upload, with the tags that it has.",
    )


class UploadJobSerializer(JobSerializer):
    batch = serializers.IntegerField(source="params.batch", read_only=True)

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "batch"]


class UploadsView(View):
    parser_classes = [MultiPartParser]

    def dispatch(self, request: Any, *arguments: Any, **options: Any) -> Any:
        self.bundler = Bundler()
        request.upload_handlers = [self.bundler]
        try:
            return super().dispatch(request, *arguments, **options)
        finally:
            self.bundler.discard()

    def initial(self, request: Request, *arguments: Any, **options: Any) -> None:
        # Checking a session's CSRF token reads the body, so who may upload is settled first.
        if (user := request._request.user).is_authenticated and "Authorization" not in request.headers:
            access_project(user, options["slug"], Role.ADMIN)
        super().initial(request, *arguments, **options)

    @extend_schema(request=UploadSerializer, responses={202: UploadJobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Take images in. The job's result counts those `added`, `known`, `ignored` and `refused`.

        Its `errors` give the `file` and `reason` of each refusal. A `screen` job follows.
        """
        project = access_project(self.user, slug, Role.ADMIN)
        sent = self.body(UploadSerializer)
        uploads = project.batches.filter(source=Batch.Source.UPLOAD)
        batch = get_object_or_404(uploads, pk=sent["batch"]) if "batch" in sent else None
        paths = sent.get("paths")
        names = paths.replace("\r\n", "\n").removesuffix("\n").split("\n") if paths else self.bundler.names
        if not self.bundler.finish():
            raise InputError(
                "upload_cut_short", "The upload was cut short. Nothing was saved; send it again."
            )
        if not self.bundler.names:
            raise InputError("no_files", "Send at least one file.")
        if len(names) != len(self.bundler.names):
            raise InputError(
                "paths_differ",
                "{files} came with {paths}.",
                files=phrase(("{count:,} file", "{count:,} files"), count=len(self.bundler.names)),
                paths=phrase(("{count:,} path", "{count:,} paths"), count=len(names)),
            )
        job = queue_upload(project, self.bundler.file, names, self.user, batch, sent["tags"])
        return Response(UploadJobSerializer(job).data, 202)
