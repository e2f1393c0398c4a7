"""Releases, and the splits that they freeze."""

from django.db.models import Count
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.api.fields import NumberField
from annotation.exchange.queries.releases import compare
from annotation.exchange.services import releases, splits
from annotation.jobs.api import JobSerializer
from annotation.models import Project, Release, Role, Sample
from labeling.evaluation.splits import SPLITS


class SplitsSerializer(serializers.Serializer):
    test = NumberField(min_value=0, max_value=splits.MAX_SHARE, help_text="The share kept for testing.")
    validation = NumberField(
        min_value=0.01, max_value=splits.MAX_SHARE, help_text="The share of the rest kept for validation."
    )
    gold = serializers.DictField(
        child=serializers.IntegerField(),
        read_only=True,
        help_text="Gold images in each split, and `unassigned` ones, which the next round or release places.",
    )


class ReleaseSerializer(serializers.ModelSerializer):
    author = serializers.CharField(source="author.username", allow_null=True)

    class Meta:
        model = Release
        fields = ["id", "name", "note", "author", "created_at", "facts", "card"]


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


class SplitsView(View):
    @extend_schema(responses=SplitsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return _splits_of(access_project(self.user, slug, Role.ADMIN))

    @extend_schema(request=SplitsSerializer, responses=SplitsSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Change the shares. Images that have a split keep it."""
        project = access_project(self.user, slug, Role.ADMIN)
        splits.set_shares(project, **self.body(SplitsSerializer))
        return _splits_of(project)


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
        before, after = (get_object_or_404(own, pk=id) for id in (before_id, after_id))
        return Response(compare(before, after))


def _splits_of(project: Project) -> Response:
    shares = splits.shares_of(project)
    counts = dict(project.samples.filter(state=Sample.State.GOLD).values_list("split").annotate(Count("id")))
    gold = {split or "unassigned": counts.get(split, 0) for split in (*SPLITS, "")}
    return Response({"test": shares.test, "validation": shares.validation, "gold": gold})
