"""A project's tags and its own attributes, and the ways of giving tags to many images."""

from io import BytesIO

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.api.stale import refuse_if_stale, was_field
from annotation.intake.services import attributes, names, tag_tables
from annotation.models import Project, Role
from annotation.quality.queries.tags import tag_counts
from labeling.errors import InputError
from labeling.imaging.names import clean_name
from labeling.imaging.sources import Entry
from labeling.kinds.base import MAX_OWN_ATTRIBUTES

SHOWN_NAMES = 5


class TagSerializer(serializers.Serializer):
    tag = serializers.CharField(help_text="As it is written: `night`, or `lot=A12`.")
    key = serializers.CharField(help_text="Empty for a free tag.")
    value = serializers.CharField()
    images = serializers.IntegerField()


class ReadNameSerializer(serializers.Serializer):
    name = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())


class MetadataPatternSerializer(serializers.Serializer):
    pattern = serializers.CharField(
        max_length=names.MAX_PATTERN_LENGTH,
        allow_blank=True,
        help_text="A regular expression. Each named group is a key.",
    )
    was = was_field()
    examples = ReadNameSerializer(many=True, read_only=True, help_text="What it reads in the newest names.")


class TagTableSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="A CSV with the column `image`, and a column for each key.")
    encoding = serializers.CharField(max_length=40, default="", allow_blank=True)
    dry_run = serializers.BooleanField(default=False, help_text="Only report.")


class FileProblemSerializer(serializers.Serializer):
    file = serializers.CharField()
    reason = serializers.CharField()


class TagTableReportSerializer(serializers.Serializer):
    images = serializers.IntegerField()
    examples = serializers.ListField(child=serializers.CharField())
    problem_count = serializers.IntegerField()
    problems = FileProblemSerializer(many=True, help_text=f"The first {tag_tables.LISTED}.")
    guessed_encoding = serializers.CharField()
    is_applied = serializers.BooleanField()


class OwnAttributeSerializer(serializers.Serializer):
    key = serializers.CharField(max_length=64, required=False, help_text="Leave it out for a new one.")
    name = serializers.CharField(max_length=40)
    group = serializers.CharField(
        max_length=40,
        default="",
        allow_blank=True,
        help_text="An image has at most one of a group. It is fixed.",
    )


class OwnAttributesSerializer(serializers.Serializer):
    attributes = serializers.ListField(child=OwnAttributeSerializer(), max_length=MAX_OWN_ATTRIBUTES)
    was = serializers.ListField(
        child=OwnAttributeSerializer(),
        max_length=MAX_OWN_ATTRIBUTES,
        required=False,
        write_only=True,
        help_text="The list that was edited. If it has changed since, nothing is saved.",
    )


class TagsView(View):
    @extend_schema(responses=TagSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The thousand most used, in alphabetical order."""
        counts = tag_counts(access_project(self.user, slug, Role.ADMIN))
        return Response(
            [{"tag": str(tag), **tag._asdict(), "images": images} for tag, images in counts.items()]
        )


class MetadataPatternView(View):
    @extend_schema(responses=MetadataPatternSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return _pattern_reply(access_project(self.user, slug, Role.ADMIN))

    @extend_schema(request=MetadataPatternSerializer, responses=MetadataPatternSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Set the pattern, and read every image's name again."""
        project = access_project(self.user, slug, Role.ADMIN)
        sent = self.body(MetadataPatternSerializer)
        refuse_if_stale(sent.get("was", {}), {"pattern": names.patterns_of(project).metadata}, sent)
        names.set_metadata_pattern(project, sent["pattern"], self.user)
        return _pattern_reply(project)


class TagTableView(View):
    parser_classes = [MultiPartParser]

    @extend_schema(request=TagTableSerializer, responses=TagTableReportSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Give images the tags in a spreadsheet. A value replaces the one that its key had."""
        project, sent = access_project(self.user, slug, Role.ADMIN), self.body(TagTableSerializer)
        if sent["file"].size > tag_tables.MAX_TABLE_BYTES:
            most = tag_tables.MAX_TABLE_BYTES // 10**6
            raise InputError("table_too_large", "A table of tags is at most {most} MB; divide it.", most=most)
        table = Entry(clean_name(sent["file"].name), lambda: BytesIO(sent["file"].read()))
        report = tag_tables.tag_from_table(project, table, sent["dry_run"], sent["encoding"], self.user)
        return Response(TagTableReportSerializer(report).data)


class OwnAttributesView(View):
    @extend_schema(responses=OwnAttributesSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The attributes that this project adds to those of its kind."""
        return _attributes_reply(access_project(self.user, slug, Role.ADMIN))

    @extend_schema(request=OwnAttributesSerializer, responses=OwnAttributesSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """One that is left out is no longer offered. The labels that have it keep it."""
        project, sent = access_project(self.user, slug, Role.ADMIN), self.body(OwnAttributesSerializer)
        attributes.set_own_attributes(project, sent["attributes"], sent.get("was"), self.user)
        return _attributes_reply(project)


def _pattern_reply(project: Project) -> Response:
    pattern = names.patterns_of(project).metadata
    newest = project.samples.order_by("-id").values_list("name", flat=True)[:SHOWN_NAMES]
    examples = [{"name": name, "tags": names.metadata_in(name, pattern)} for name in newest]
    return Response(MetadataPatternSerializer({"pattern": pattern, "examples": examples}).data)


def _attributes_reply(project: Project) -> Response:
    return Response(OwnAttributesSerializer({"attributes": attributes.offered(project)}).data)
