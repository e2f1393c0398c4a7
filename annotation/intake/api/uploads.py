"""Uploading images."""

from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

from django.conf import settings
from django.core.files.uploadhandler import FileUploadHandler
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.intake.services.uploads import queue_upload
from annotation.jobs.api import JobSerializer
from annotation.models import Role
from labeling.errors import InputError
from labeling.imaging.limits import MAX_ARCHIVE_BYTES
from labeling.wording import counted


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
            raise InputError(f"An upload is at most {MAX_ARCHIVE_BYTES / 1e9:g} GB.")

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

    @extend_schema(request=UploadSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Take images in. The job's result counts those `added`, `known`, `ignored` and `refused`.

        Its `errors` give the `file` and `reason` of each refusal. A `screen` job follows.
        """
        project = access_project(self.user, slug, Role.ADMIN)
        paths = self.body(UploadSerializer).get("paths")
        names = paths.replace("\r\n", "\n").removesuffix("\n").split("\n") if paths else self.bundler.names
        if not self.bundler.finish():
            raise InputError("The upload was cut short. Nothing was saved; send it again.")
        if not self.bundler.names:
            raise InputError("Send at least one file.")
        if len(names) != len(self.bundler.names):
            raise InputError(
                f"{counted(len(self.bundler.names), 'file')} came with {counted(len(names), 'path')}."
            )
        return Response(JobSerializer(queue_upload(project, self.bundler.file, names, self.user)).data, 202)
