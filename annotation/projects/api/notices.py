"""One's own bell."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import visible_projects
from annotation.api.base import View
from annotation.models import Notice
from annotation.projects.services import notices
from labeling.messages import code_of

LATEST = 50


class NoticeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    project = serializers.CharField(source="project.name")
    code = serializers.SerializerMethodField()
    text = serializers.CharField()
    link = serializers.SerializerMethodField(help_text="The page that it is about.")
    is_read = serializers.BooleanField()
    created_at = serializers.DateTimeField()

    def get_code(self, notice: Notice) -> str:
        return code_of(notice.text)

    def get_link(self, notice: Notice) -> str:
        return f"/p/{notice.project.slug}{notice.link}"


class ReadSerializer(serializers.Serializer):
    up_to = serializers.IntegerField(min_value=0, max_value=10**18, help_text="The newest that was shown.")


class NoticesView(View):
    @extend_schema(responses=NoticeSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The latest 50 in all of the caller's projects, newest first."""
        latest = self.user.notices.filter(project__in=visible_projects(self.user)).order_by("-id")
        return Response(NoticeSerializer(latest.select_related("project")[:LATEST], many=True).data)


class ReadNoticesView(View):
    @extend_schema(request=ReadSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        notices.mark_read(self.user, **self.body(ReadSerializer))
        return Response(status=204)
