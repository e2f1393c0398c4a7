"""The figures by which admins judge a project. docs/quality.md defines each."""

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.models import Role
from annotation.quality.queries.analysis import Analysis, analysis
from annotation.quality.queries.overview import Overview, overview
from annotation.quality.queries.people import People, PersonPeriod, people, person_trend


class PeriodSerializer(serializers.Serializer):
    days = serializers.IntegerField(
        min_value=1, max_value=3650, default=None, help_text="Only the last so many days, today included."
    )


class OverviewView(View):
    @extend_schema(parameters=[PeriodSerializer], responses={200: resolve_type_hint(Overview)})
    def get(self, request: Request, slug: str) -> Response:
        """The images at each stage, the pace, what is blocked, the measures by route, and model quality."""
        return Response(overview(access_project(self.user, slug, Role.ADMIN), **self.query(PeriodSerializer)))


class PeopleView(View):
    @extend_schema(parameters=[PeriodSerializer], responses={200: resolve_type_hint(People)})
    def get(self, request: Request, slug: str) -> Response:
        """Each person's work in closed rounds, against the other people's."""
        return Response(people(access_project(self.user, slug, Role.ADMIN), **self.query(PeriodSerializer)))


class PersonTrendView(View):
    @extend_schema(parameters=[PeriodSerializer], responses={200: resolve_type_hint(list[PersonPeriod])})
    def get(self, request: Request, slug: str, user_id: int) -> Response:
        """One person's figures by day, or by week over a long span."""
        project = access_project(self.user, slug, Role.ADMIN)
        return Response(person_trend(project, user_id, **self.query(PeriodSerializer)))


class AnalysisView(View):
    @extend_schema(responses={200: resolve_type_hint(Analysis)})
    def get(self, request: Request, slug: str) -> Response:
        """The gold set by attribute, resolution, overhang and count."""
        return Response(analysis(access_project(self.user, slug, Role.ADMIN)))
