"""The Line page: figures, recorded inspections and cells."""

from typing import Any

from django.http import Http404, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.line.queries import inspections, report
from annotation.line.services import drift
from annotation.models import DriftAlert, Role
from labeling.inspection.reasons import VERDICTS

LISTED_ROWS = 50


class LineFilterSerializer(serializers.Serializer):
    days = serializers.IntegerField(min_value=1, max_value=92, default=1)
    station = serializers.IntegerField(min_value=1, max_value=10**18, required=False)
    product = serializers.CharField(required=False)


class RowFilterSerializer(LineFilterSerializer):
    days = serializers.IntegerField(min_value=1, max_value=36_500, default=1)
    verdict = serializers.ChoiceField(VERDICTS, required=False)


class SerialQuerySerializer(serializers.Serializer):
    serial = serializers.CharField(max_length=200)


def _filters(view: View, serializer: type[serializers.Serializer]) -> dict[str, Any]:
    chosen = view.query(serializer)
    return {"since": report.period_start(chosen.pop("days")), **chosen}


class ReportView(View):
    @extend_schema(parameters=[LineFilterSerializer], responses={200: resolve_type_hint(report.Report)})
    def get(self, request: Request, slug: str) -> Response:
        """Yield, reasons, overhang, true error rates and alerts."""
        project = access_project(self.user, slug, Role.ADMIN)
        return Response(report.report(project, **_filters(self, LineFilterSerializer)))


class InspectionsView(View):
    @extend_schema(
        parameters=[RowFilterSerializer], responses={200: resolve_type_hint(list[inspections.InspectionRow])}
    )
    def get(self, request: Request, slug: str) -> Response:
        """The newest 50. The CSV has them all."""
        project = access_project(self.user, slug, Role.ADMIN)
        rows = inspections.inspections(project, **_filters(self, RowFilterSerializer))
        return Response([inspections.described(row) for row in rows[:LISTED_ROWS]])


class InspectionsCsvView(View):
    @extend_schema(parameters=[RowFilterSerializer], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        project = access_project(self.user, slug, Role.ADMIN)
        rows = inspections.inspections(project, **_filters(self, RowFilterSerializer))
        headers = {"Content-Disposition": str(content_disposition_header(True, f"{slug}-inspections.csv"))}
        return StreamingHttpResponse(
            inspections.csv_of(rows), content_type="text/csv; charset=utf-8", headers=headers
        )


class CellView(View):
    @extend_schema(parameters=[SerialQuerySerializer], responses={200: resolve_type_hint(inspections.Cell)})
    def get(self, request: Request, slug: str) -> Response:
        """A cell's verdict, which joins those of its views."""
        project = access_project(self.user, slug, Role.ADMIN)
        if not (cell := inspections.cell(project, **self.query(SerialQuerySerializer))):
            raise Http404
        return Response(cell)


class AlertView(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, alert_id: int) -> Response:
        """Dismiss an alert."""
        project = access_project(self.user, slug, Role.ADMIN)
        drift.dismiss(get_object_or_404(DriftAlert, pk=alert_id, station__project=project))
        return Response(status=204)
