"""Where a project's images come from: watched locations, and the serial numbers in their names."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project, require_site_admin
from annotation.api.base import View
from annotation.api.stale import refuse_if_stale, was_field
from annotation.intake.services import names, watches
from annotation.models import Project, Role, Watch, WatchedFile

SHOWN_ERRORS = 20
SHOWN_SERIALS = 5


class WatchedFileSerializer(serializers.ModelSerializer):
    class Meta:
        model = WatchedFile
        fields = read_only_fields = ["name", "error"]


class WatchSerializer(serializers.ModelSerializer):
    location = serializers.CharField(max_length=500, help_text="A folder's full path, or s3://bucket/prefix.")
    tags = serializers.ListField(
        child=serializers.CharField(max_length=5000),
        default=list,
        help_text="For every image that it brings.",
    )
    taken = serializers.SerializerMethodField()
    waiting = serializers.SerializerMethodField()
    refused = serializers.SerializerMethodField(help_text=f"The latest {SHOWN_ERRORS}.")

    class Meta:
        model = Watch
        fields = ["id", "location", "tags", "checked_at", "error", "taken", "waiting", "refused"]
        read_only_fields = ["id", "checked_at", "error"]

    def get_taken(self, watch: Watch) -> int:
        return watch.files.filter(is_taken=True, error="").count()

    def get_waiting(self, watch: Watch) -> int:
        return watch.files.filter(is_taken=False).count()

    @extend_schema_field(WatchedFileSerializer(many=True))
    def get_refused(self, watch: Watch) -> object:
        latest = watch.files.exclude(error="").order_by("-id")[:SHOWN_ERRORS]
        return WatchedFileSerializer(latest, many=True).data


class SerialExampleSerializer(serializers.Serializer):
    name = serializers.CharField()
    serial = serializers.CharField()


class SerialPatternSerializer(serializers.Serializer):
    pattern = serializers.CharField(
        max_length=names.MAX_PATTERN_LENGTH,
        allow_blank=True,
        help_text="A regular expression whose first group is the serial number.",
    )
    confirm = serializers.BooleanField(
        default=False,
        write_only=True,
        help_text="Save it although it moves held-out images or ties very many.",
    )
    was = was_field()
    found = serializers.IntegerField(read_only=True, help_text="How many images have one.")
    examples = SerialExampleSerializer(many=True, read_only=True)


class WatchesView(View):
    """Watching reads the server's own disk and credentials, so only site admins add or remove one."""

    @extend_schema(responses=WatchSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        return Response(WatchSerializer(project.watches.order_by("id"), many=True).data)

    @extend_schema(request=WatchSerializer, responses={201: WatchSerializer})
    def post(self, request: Request, slug: str) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        require_site_admin(self.user)
        watch = watches.add_watch(project, **self.body(WatchSerializer), user=self.user)
        return Response(WatchSerializer(watch).data, 201)


class WatchView(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, watch_id: int) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        require_site_admin(self.user)
        watches.remove_watch(get_object_or_404(project.watches, pk=watch_id), self.user)
        return Response(status=204)


class SerialPatternView(View):
    @extend_schema(responses=SerialPatternSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return _pattern_reply(access_project(self.user, slug, Role.ADMIN))

    @extend_schema(request=SerialPatternSerializer, responses=SerialPatternSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Set the pattern, and read the serial number of every image again."""
        project = access_project(self.user, slug, Role.ADMIN)
        sent = self.body(SerialPatternSerializer)
        refuse_if_stale(sent.get("was", {}), {"pattern": names.patterns_of(project).expression}, sent)
        names.set_serial_pattern(project, sent["pattern"], sent["confirm"], self.user)
        return _pattern_reply(project)


def _pattern_reply(project: Project) -> Response:
    pattern, numbered = names.patterns_of(project).expression, project.samples.exclude(serial="")
    found = numbered.count() if pattern else 0
    examples = (numbered if found else project.samples).order_by("-id")[:SHOWN_SERIALS]
    reply = {"pattern": pattern, "found": found, "examples": examples}
    return Response(SerialPatternSerializer(reply).data)
