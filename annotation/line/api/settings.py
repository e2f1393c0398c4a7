"""Setting a line up: its settings, stations, products and published model."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.api.fields import NumberField
from annotation.api.stale import refuse_if_stale, was_field
from annotation.line.api.fields import ProductLimitsSerializer
from annotation.line.queries.setups import line_of, served_model, stations_of
from annotation.line.services import line, stations
from annotation.models import Line, Product, Role, Station


class LineSettingsSerializer(serializers.Serializer):
    views = serializers.ListField(
        child=serializers.CharField(max_length=50),
        max_length=20,
        help_text="A cell that lacks one is RECHECK.",
    )
    shifts = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=23),
        min_length=1,
        max_length=24,
        help_text="The hours at which shifts begin.",
    )
    retention_days = serializers.IntegerField(min_value=1, max_value=36_500)
    daily_cap = serializers.IntegerField(
        min_value=0, max_value=2000, help_text="Frames that come back for labeling."
    )
    random_share = NumberField(min_value=0, max_value=1)
    was = was_field()


class LineSettingsView(View):
    @extend_schema(responses=LineSettingsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(LineSettingsSerializer(line_of(access_project(self.user, slug, Role.ADMIN))).data)

    @extend_schema(request=LineSettingsSerializer, responses=LineSettingsSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        change = self.body(LineSettingsSerializer, partial=True)
        with transaction.atomic():
            refuse_if_stale(change.pop("was", {}), LineSettingsSerializer(line.lock(project)).data, change)
            return Response(LineSettingsSerializer(line.configure(project, self.user, **change)).data)


class PublicationSerializer(serializers.Serializer):
    model = serializers.IntegerField(
        min_value=0,
        max_value=10**9,
        allow_null=True,
        help_text="Its number. Null is the stations' own starter.",
    )
    previous = serializers.IntegerField(read_only=True, allow_null=True, help_text="Publish this to go back.")
    is_ready = serializers.BooleanField(
        read_only=True, help_text="Whether its file for stations has been made."
    )
    error = serializers.CharField(
        read_only=True, allow_blank=True, help_text="Why that file could not be made."
    )


def _publication(settings: Line) -> Response:
    published, previous = (model and model.number for model in (settings.published, settings.previous))
    is_ready = served_model(settings) == settings.published
    exports = settings.project.jobs.filter(kind="export_model", params__model=settings.published_id)
    error = None if is_ready else exports.order_by("id").values_list("error", flat=True).last()
    return Response({"model": published, "previous": previous, "is_ready": is_ready, "error": error or ""})


class PublicationView(View):
    @extend_schema(responses=PublicationSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return _publication(line_of(access_project(self.user, slug, Role.ADMIN)))

    @extend_schema(request=PublicationSerializer, responses=PublicationSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Publish a model to the project's stations."""
        project = access_project(self.user, slug, Role.ADMIN)
        number = self.body(PublicationSerializer)["model"]
        model = (
            None
            if number is None
            else get_object_or_404(project.trained_models, number=number, deleted_at=None)
        )
        line.publish(project, model, self.user)
        return _publication(line_of(project))


class StationSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    seen_at = serializers.DateTimeField(read_only=True, allow_null=True)
    is_revoked = serializers.SerializerMethodField()
    model = serializers.SerializerMethodField(help_text="That judged its newest result.")

    def get_is_revoked(self, station: Station) -> bool:
        return station.digest is None

    def get_model(self, station: Station) -> str | None:
        return getattr(station, "newest_model", None)


class NewStationSerializer(StationSerializer):
    token = serializers.CharField(help_text="Shown this once.")


class StationsView(View):
    @extend_schema(responses=StationSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        return Response(StationSerializer(stations_of(project), many=True).data)

    @extend_schema(request=StationSerializer, responses={201: NewStationSerializer})
    def post(self, request: Request, slug: str) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        station, token = stations.add(project, self.body(StationSerializer)["name"], self.user)
        return Response({**StationSerializer(station).data, "token": token}, status=201)


class StationView(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, station_id: int) -> Response:
        """Revoke its token. Its inspections stay."""
        project = access_project(self.user, slug, Role.ADMIN)
        stations.revoke(get_object_or_404(project.stations, pk=station_id), self.user)
        return Response(status=204)


class ProductSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    name_contains = serializers.CharField(
        max_length=100,
        allow_blank=True,
        required=False,
        help_text="A frame with this in its name is of this product.",
    )
    limits = ProductLimitsSerializer(required=False)
    was = was_field()


class ProductsView(View):
    @extend_schema(responses=ProductSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(
            ProductSerializer(access_project(self.user, slug).products.order_by("name"), many=True).data
        )

    @extend_schema(request=ProductSerializer, responses={201: ProductSerializer})
    def post(self, request: Request, slug: str) -> Response:
        product = Product(project=access_project(self.user, slug, Role.ADMIN))
        values = self.body(ProductSerializer)
        values.pop("was", None)
        return Response(ProductSerializer(line.save_product(product, self.user, **values)).data, status=201)


class ProductView(View):
    @extend_schema(request=ProductSerializer, responses=ProductSerializer)
    def patch(self, request: Request, slug: str, product_id: int) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        with transaction.atomic():
            line.lock(project)
            product = get_object_or_404(project.products, pk=product_id)
            change = self.body(ProductSerializer, partial=True)
            refuse_if_stale(change.pop("was", {}), ProductSerializer(product).data, change)
            return Response(ProductSerializer(line.save_product(product, self.user, **change)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, product_id: int) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        line.remove_product(get_object_or_404(project.products, pk=product_id), self.user)
        return Response(status=204)
