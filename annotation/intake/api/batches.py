"""The lasting reports of uploads, watched days and imports."""

from django.core.paginator import Paginator
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.intake.queries import batches
from annotation.models import Batch, Role, User
from labeling.formats.tables import quoted

BATCHES_PER_PAGE = 50
FILES_PER_PAGE = 100


class BatchSerializer(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username", allow_null=True, read_only=True)
    undone_by = serializers.CharField(source="undone_by.username", allow_null=True, read_only=True)
    tags = serializers.ListField(child=serializers.CharField(), read_only=True)
    undo_counts = serializers.DictField(child=serializers.IntegerField(), read_only=True)
    left_out = serializers.DictField(
        child=serializers.IntegerField(),
        read_only=True,
        help_text="Files that were `refused`, `known` or `skipped`, and images that are `set_aside`.",
    )
    target = serializers.CharField(
        source="details.target", allow_null=True, read_only=True, help_text="Of an import: gold or prelabel."
    )
    replaced = serializers.IntegerField(
        source="details.replaced",
        allow_null=True,
        read_only=True,
        help_text="Gold that an import superseded.",
    )
    cancelled = serializers.IntegerField(
        source="details.cancelled", allow_null=True, read_only=True, help_text="Rounds that it cancelled."
    )

    class Meta:
        model = Batch
        read_only_fields = ["id", "source", "name", "created_at", "added", "labeled", "undone_at"]
        fields = [
            *read_only_fields,
            *("user", "tags", "left_out", "target", "replaced", "cancelled", "undone_by", "undo_counts"),
        ]


class BatchFilterSerializer(serializers.Serializer):
    page = serializers.IntegerField(min_value=1, max_value=10**6, default=1)
    source = serializers.ChoiceField(Batch.Source.choices, required=False)  # type: ignore[assignment]


class BatchPageSerializer(serializers.Serializer):
    pages = serializers.IntegerField()
    batches = BatchSerializer(many=True)


class BatchFileFilterSerializer(serializers.Serializer):
    page = serializers.IntegerField(min_value=1, max_value=10**6, default=1)
    outcome = serializers.ChoiceField(batches.OUTCOMES)


class BatchFileSerializer(serializers.Serializer):
    name = serializers.CharField()
    reason = serializers.CharField()
    image = serializers.IntegerField(
        allow_null=True, help_text="The image itself, or the one that it copies."
    )


class BatchFilePageSerializer(serializers.Serializer):
    pages = serializers.IntegerField()
    files = BatchFileSerializer(many=True)


class BatchesView(View):
    @extend_schema(
        operation_id="projects_batches_list",
        parameters=[BatchFilterSerializer],
        responses=BatchPageSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        """Newest first."""
        project, wanted = access_project(self.user, slug, Role.ADMIN), self.query(BatchFilterSerializer)
        found = batches.batches_of(project).order_by("-id")
        pages = Paginator(
            found.filter(source=wanted["source"]) if "source" in wanted else found, BATCHES_PER_PAGE
        )
        listed = batches.with_counts(list(pages.get_page(wanted["page"])))
        return Response(BatchPageSerializer({"pages": pages.num_pages, "batches": listed}).data)


class BatchView(View):
    @extend_schema(responses=BatchSerializer)
    def get(self, request: Request, slug: str, batch_id: int) -> Response:
        [batch] = batches.with_counts([access_batch(self.user, slug, batch_id)])
        return Response(BatchSerializer(batch).data)


class BatchFilesView(View):
    @extend_schema(parameters=[BatchFileFilterSerializer], responses=BatchFilePageSerializer)
    def get(self, request: Request, slug: str, batch_id: int) -> Response:
        """The files that did not go in, each with its cause."""
        batch, wanted = access_batch(self.user, slug, batch_id), self.query(BatchFileFilterSerializer)
        pages = Paginator(batches.left_out(batch, wanted["outcome"]), FILES_PER_PAGE)
        files = pages.get_page(wanted["page"])
        return Response(BatchFilePageSerializer({"pages": pages.num_pages, "files": files}).data)


class BatchReportView(View):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, batch_id: int) -> StreamingHttpResponse:
        """Every file that did not go in, as a spreadsheet."""
        batch = access_batch(self.user, slug, batch_id)
        lines = ["\ufefffile,outcome,reason\r\n"] + [
            f"{quoted(file['name'])},{outcome},{quoted(file['reason'])}\r\n"
            for outcome in batches.OUTCOMES
            for file in batches.left_out(batch, outcome)
        ]
        headers = {"Content-Disposition": f'attachment; filename="batch-{batch.pk}.csv"'}
        return StreamingHttpResponse(lines, content_type="text/csv; charset=utf-8", headers=headers)


def access_batch(user: User, slug: str, batch_id: int) -> Batch:
    return get_object_or_404(batches.batches_of(access_project(user, slug, Role.ADMIN)), pk=batch_id)
