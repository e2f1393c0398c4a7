"""Releases."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.exchange.queries.releases import compare
from annotation.exchange.services import releases
from annotation.jobs.api import JobSerializer
from annotation.models import Release, Role


class TallySerializer(serializers.Serializer):
    name = serializers.CharField()
    count = serializers.IntegerField()


class BySplitSerializer(serializers.Serializer):
    name = serializers.CharField()
    counts = serializers.ListField(child=serializers.IntegerField(), help_text="Train, validation and test.")


class ReleaseAgreementSerializer(serializers.Serializer):
    compared = serializers.IntegerField()
    unanimous = serializers.IntegerField()
    measured = serializers.IntegerField()
    deviation_px = serializers.FloatField(allow_null=True)


class ReleaseFactsSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    date = serializers.CharField()
    images = serializers.IntegerField()
    fingerprint = serializers.CharField()
    splits = serializers.ListField(child=serializers.IntegerField(), help_text="Train, validation and test.")
    grades = TallySerializer(many=True)
    classes = BySplitSerializer(many=True)
    attributes = BySplitSerializer(many=True)
    sources = TallySerializer(many=True)
    from_prelabel = serializers.IntegerField()
    agreement = ReleaseAgreementSerializer()
    policy = serializers.DictField()


class ReleaseSerializer(serializers.ModelSerializer):
    facts = ReleaseFactsSerializer(read_only=True)
    author = serializers.CharField(source="author.username", allow_null=True)

    class Meta:
        model = Release
        read_only_fields = ["id", "name", "note", "created_at", "withdrawn_at", "card"]
        fields = [*read_only_fields, "author", "facts"]


class NewReleaseSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=64)
    note = serializers.CharField(max_length=5000, default="", allow_blank=True)


class ChangedImageSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()


class ReleaseChangeSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    examples = ChangedImageSerializer(many=True)


class ReleaseComparisonSerializer(serializers.Serializer):
    added = ReleaseChangeSerializer()
    removed = ReleaseChangeSerializer()
    relabeled = ReleaseChangeSerializer()
    moved = ReleaseChangeSerializer(help_text="In another split.")
    unchanged = ReleaseChangeSerializer()


class ReleasesView(View):
    @extend_schema(responses=ReleaseSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Newest first."""
        project = access_project(self.user, slug, Role.ADMIN)
        return Response(
            ReleaseSerializer(project.releases.select_related("author").order_by("-id"), many=True).data
        )

    @extend_schema(request=NewReleaseSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Freeze the gold set under a name."""
        project = access_project(self.user, slug, Role.ADMIN)
        job = releases.start_release(project, **self.body(NewReleaseSerializer), user=self.user)
        return Response(JobSerializer(job).data, status=202)


class ReleaseComparisonView(View):
    @extend_schema(responses=ReleaseComparisonSerializer)
    def get(self, request: Request, slug: str, before_id: int, after_id: int) -> Response:
        """What changed from one release to another."""
        own = access_project(self.user, slug, Role.ADMIN).releases
        before, after = (releases.standing(get_object_or_404(own, pk=id)) for id in (before_id, after_id))
        return Response(compare(before, after))
