"""The audit log: a project's for its admins, and the whole site's for site admins."""

from django.core.paginator import Paginator
from django.http import HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project, require_site_admin
from annotation.api.base import View
from annotation.audit.queries import csv_lines, entries_of
from annotation.models import Action, Project, Role, User

ENTRIES_A_PAGE = 50


class AuditFilterSerializer(serializers.Serializer):
    action = serializers.ChoiceField(Action.values, required=False)
    user = serializers.CharField(max_length=64, required=False, help_text="Who did it, by name.")
    search = serializers.CharField(max_length=200, required=False, help_text="Part of a subject or a slug.")
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False, help_text="That day is included.")


class AuditPageQuerySerializer(AuditFilterSerializer):
    page = serializers.IntegerField(min_value=1, default=1)


class AuditEntrySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    user = serializers.CharField(
        source="user.username", allow_null=True, help_text="Null for a command, or for Platemark itself."
    )
    project = serializers.CharField(source="project_slug")
    action = serializers.ChoiceField(Action.values)
    subject = serializers.CharField()
    before = serializers.DictField()
    after = serializers.DictField()


class AuditPageSerializer(serializers.Serializer):
    entries = AuditEntrySerializer(many=True)
    count = serializers.IntegerField()
    page = serializers.IntegerField()
    pages = serializers.IntegerField()
    actions = serializers.DictField(child=serializers.CharField(), help_text="Each action's title.")


class AuditView(View):
    @extend_schema(parameters=[AuditPageQuerySerializer], responses=AuditPageSerializer)
    def get(self, request: Request, slug: str | None = None) -> Response:
        """The newest entries first."""
        project, filters = _scope(self.user, slug), self.query(AuditPageQuerySerializer)
        number = filters.pop("page")
        pages = Paginator(entries_of(project, **filters), ENTRIES_A_PAGE)
        page = pages.get_page(number)
        found = {"entries": page, "count": pages.count, "page": page.number, "pages": pages.num_pages}
        return Response(AuditPageSerializer(found | {"actions": dict(Action.choices)}).data)


class AuditDownloadView(View):
    @extend_schema(parameters=[AuditFilterSerializer], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str | None = None) -> HttpResponseBase:
        """Every entry that fits the filters, as CSV."""
        entries = entries_of(_scope(self.user, slug), **self.query(AuditFilterSerializer))
        disposition = content_disposition_header(True, f"{slug or 'platemark'}-audit.csv")
        return StreamingHttpResponse(
            csv_lines(entries), "text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
        )


def _scope(user: User, slug: str | None) -> Project | None:
    if slug:
        return access_project(user, slug, Role.ADMIN)
    require_site_admin(user)
    return None
