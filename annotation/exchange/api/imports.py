"""Importing labels: upload the files, ask for a report, then import."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.exchange.services.imports import Options, uploads
from annotation.intake.api.tags import FileProblemSerializer
from annotation.jobs.api import JobSerializer
from annotation.models import LabelUpload, Role, User
from labeling.errors import InputError
from labeling.formats import FORMATS


class LabelFilesSerializer(serializers.Serializer):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), help_text="Labels, images and zips."
    )
    paths = serializers.ListField(
        child=serializers.CharField(max_length=4000),
        required=False,
        help_text="Each file's name with its folders.",
    )
    upload = serializers.IntegerField(
        min_value=1, max_value=10**18, required=False, help_text="Add to this earlier upload."
    )


class LabelUploadSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    files = serializers.IntegerField(help_text="How many it holds.")


class ImportOptionsSerializer(serializers.Serializer):
    target = serializers.ChoiceField(["gold", "prelabel"])
    format = serializers.ChoiceField(
        list(FORMATS), default="", allow_blank=True, help_text="Blank to recognise it."
    )
    encoding = serializers.CharField(
        max_length=40,
        default="",
        allow_blank=True,
        help_text="Of label files that are not Unicode. Blank to guess it.",
    )
    mapping = serializers.DictField(
        child=serializers.CharField(max_length=200, allow_blank=True),
        default=dict,
        help_text="A label of the files to a class, to the name of a new class, or to blank to leave it out.",
    )
    swap = serializers.BooleanField(
        default=None, allow_null=True, help_text="Exchange anodes and cathodes, after `mapping`."
    )
    skip_problems = serializers.BooleanField(default=False, help_text="Import the rest despite problems.")
    replace = serializers.BooleanField(default=False, help_text="Supersede other gold, and cancel rounds.")
    announced = serializers.IntegerField(
        min_value=0,
        default=None,
        allow_null=True,
        help_text="A dry run's `replaced` plus `cancelled`. If there are more by now, nothing is imported.",
    )
    keep_splits = serializers.BooleanField(default=True, help_text="Keep the files' own train and test sets.")
    tags = serializers.CharField(
        default="", allow_blank=True, max_length=5000, help_text="For every image that gets labels."
    )
    dry_run = serializers.BooleanField(default=False, help_text="Only report.")

    def validate_mapping(self, mapping: dict[str, Any]) -> dict[str, Any]:
        if any("\0" in label for label in mapping):
            raise InputError("null_character", "Null characters are not allowed.")
        return mapping


class LabelUseSerializer(serializers.Serializer):
    name = serializers.CharField()
    count = serializers.IntegerField()
    target = serializers.CharField(
        allow_null=True, help_text="Its class after any swap; blank if it is left out."
    )
    is_new = serializers.BooleanField()


class FileListingSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    first = FileProblemSerializer(many=True)


class ImportReportSerializer(serializers.Serializer):
    format = serializers.CharField()
    labels = LabelUseSerializer(many=True)
    images = serializers.IntegerField(help_text="Images that get labels.")
    new_images = serializers.IntegerField()
    empty_images = serializers.IntegerField()
    shapes = serializers.IntegerField()
    ignored = serializers.DictField(child=serializers.IntegerField(), help_text="Shapes of other types.")
    splits = serializers.DictField(child=serializers.IntegerField())
    other_splits = serializers.IntegerField(help_text="Images that keep their split, against the files.")
    replaced = serializers.IntegerField()
    cancelled = serializers.IntegerField()
    unlabeled_images = serializers.IntegerField()
    guessed_encoding = serializers.CharField()
    is_misencoded = serializers.BooleanField(help_text="Some file is not in its declared or chosen encoding.")
    problems = FileListingSerializer()
    skipped = FileListingSerializer()
    looks_swapped = serializers.BooleanField()
    can_replace = serializers.BooleanField()
    obstacles = serializers.DictField(
        child=serializers.CharField(), help_text="By the option that settles each."
    )
    is_applied = serializers.BooleanField()
    batch = serializers.IntegerField(allow_null=True)


class ImportJobSerializer(JobSerializer):
    result = ImportReportSerializer(allow_null=True, read_only=True)


class LabelUploadsView(View):
    parser_classes = [MultiPartParser]

    @extend_schema(request=LabelFilesSerializer, responses={201: LabelUploadSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Keep files for a day, to be imported."""
        project, sent = access_project(self.user, slug, Role.ADMIN), self.body(LabelFilesSerializer)
        paths = sent.get("paths") or [file.name for file in sent["files"]]
        if len(paths) != len(sent["files"]):
            raise InputError("paths_differ", "Give one path for each file, or none.")
        upload = (
            _access_upload(self.user, slug, sent["upload"])
            if "upload" in sent
            else project.label_uploads.create()
        )
        uploads.add_files(upload, list(zip(paths, sent["files"], strict=True)))
        return Response({"id": upload.pk, "files": len(upload.files)}, status=201)


class ImportView(View):
    @extend_schema(request=ImportOptionsSerializer, responses={202: ImportJobSerializer})
    def post(self, request: Request, slug: str, upload_id: int) -> Response:
        """Import an upload, all or nothing.

        The job's result is the report. Unless its `is_applied` is true nothing has changed, and its
        `obstacles` name the options that would let the import go ahead.
        """
        upload = _access_upload(self.user, slug, upload_id)
        job = uploads.start_import(upload, Options(**self.body(ImportOptionsSerializer)), self.user)
        return Response(ImportJobSerializer(job).data, status=202)


def _access_upload(user: User, slug: str, upload_id: int) -> LabelUpload:
    return get_object_or_404(access_project(user, slug, Role.ADMIN).label_uploads, pk=upload_id)
