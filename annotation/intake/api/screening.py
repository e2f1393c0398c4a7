"""What screening set aside, and bringing it back."""

from collections import defaultdict

from django.core.paginator import Paginator
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.intake.queries import screening as found
from annotation.intake.services import screening
from annotation.intake.services.ingest import request_screening
from annotation.jobs.api import JobSerializer
from annotation.models import Role, Sample
from labeling.errors import InputError
from labeling.imaging.verdicts import UNRECOGNISED

IMAGES_PER_PAGE = 60
CLUSTERS_PER_PAGE = 20
SHOWN_COPIES = 11


class ScreenedImageSerializer(serializers.ModelSerializer):
    class Meta:
        model = Sample
        fields = read_only_fields = ["id", "name", "page", "width", "height", "state", "verdict", "reason"]


class ScreeningSerializer(serializers.Serializer):
    waiting = serializers.IntegerField(help_text="Images not yet screened.")
    accepted = serializers.IntegerField()
    set_aside = serializers.DictField(child=serializers.IntegerField(), help_text="Counts by verdict.")
    unrecognised = serializers.IntegerField(help_text="Accepted, though no endpoint zone was recognised.")
    job = JobSerializer(allow_null=True, help_text="The running screening job, or else the latest.")


class ScreeningRequestSerializer(serializers.Serializer):
    rebuild_index = serializers.BooleanField(default=False)


class ScreeningPageSerializer(serializers.Serializer):
    page = serializers.IntegerField(min_value=1, max_value=10**6, default=1)


class SetAsideFilterSerializer(ScreeningPageSerializer):
    verdict = serializers.CharField(
        max_length=20, required=False, help_text="`unrecognised` lists those images, which are not set aside."
    )


class SetAsidePageSerializer(serializers.Serializer):
    pages = serializers.IntegerField()
    images = ScreenedImageSerializer(many=True)


class ClusterSerializer(serializers.Serializer):
    kept = ScreenedImageSerializer()
    copies = ScreenedImageSerializer(many=True, help_text=f"The first {SHOWN_COPIES}.")
    copy_count = serializers.IntegerField()


class ClusterPageSerializer(serializers.Serializer):
    pages = serializers.IntegerField()
    clusters = ClusterSerializer(many=True)


class RestoreSetAsideSerializer(serializers.Serializer):
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62), max_length=10_000, required=False
    )
    verdict = serializers.CharField(max_length=20, required=False, help_text="Every image with this verdict.")


class RestoredCountSerializer(serializers.Serializer):
    restored = serializers.IntegerField()


class ScreeningView(View):
    @extend_schema(responses=ScreeningSerializer)
    def get(self, request: Request, slug: str) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        jobs, counts = project.jobs.filter(kind="screen"), found.set_aside_counts(project)
        waiting = project.samples.filter(state=Sample.State.SCREENING).count()
        status = {
            "waiting": waiting,
            "accepted": project.samples.count() - waiting - sum(counts.values()),
            "set_aside": counts,
            "unrecognised": found.unrecognised(project).count(),
            "job": jobs.filter(status="running").first() or jobs.last(),
        }
        return Response(ScreeningSerializer(status).data)

    @extend_schema(request=ScreeningRequestSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Screen the waiting images now, or compute the duplicate index again."""
        project = access_project(self.user, slug, Role.ADMIN)
        rebuild = self.body(ScreeningRequestSerializer)["rebuild_index"]
        job = screening.rebuild_index(project, self.user) if rebuild else request_screening(project)
        if job is None:
            raise InputError("nothing_to_screen", "No image is waiting to be screened.")
        return Response(JobSerializer(job).data, 202)


class SetAsideImagesView(View):
    @extend_schema(parameters=[SetAsideFilterSerializer], responses=SetAsidePageSerializer)
    def get(self, request: Request, slug: str) -> Response:
        project, wanted = access_project(self.user, slug, Role.ADMIN), self.query(SetAsideFilterSerializer)
        verdict = wanted.get("verdict")
        images = found.unrecognised(project) if verdict == UNRECOGNISED else found.set_aside(project, verdict)
        pages = Paginator(images.order_by("-id"), IMAGES_PER_PAGE)
        return Response(
            SetAsidePageSerializer({"pages": pages.num_pages, "images": pages.get_page(wanted["page"])}).data
        )


class ClustersView(View):
    @extend_schema(parameters=[ScreeningPageSerializer], responses=ClusterPageSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Each kept image with the duplicates that were set aside for it."""
        project, wanted = access_project(self.user, slug, Role.ADMIN), self.query(ScreeningPageSerializer)
        pages = Paginator(found.cluster_heads(project), CLUSTERS_PER_PAGE)
        heads, copies = list(pages.get_page(wanted["page"])), defaultdict(list)
        for copy in found.set_aside(project, "duplicate").filter(duplicate_of__in=heads).order_by("id"):
            copies[copy.duplicate_of_id].append(copy)
        clusters = [
            {"kept": head, "copies": copies[head.pk][:SHOWN_COPIES], "copy_count": len(copies[head.pk])}
            for head in heads
        ]
        return Response(ClusterPageSerializer({"pages": pages.num_pages, "clusters": clusters}).data)


class RestoreSetAsideView(View):
    @extend_schema(request=RestoreSetAsideSerializer, responses=RestoredCountSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Put set-aside images back to work. Screening never sets them aside again."""
        project, wanted = access_project(self.user, slug, Role.ADMIN), self.body(RestoreSetAsideSerializer)
        if not wanted:
            raise InputError("nothing_chosen", "Give the ids of the images to restore, or a verdict.")
        chosen = found.set_aside(project, wanted.get("verdict"))
        if "ids" in wanted:
            chosen = chosen.filter(pk__in=wanted["ids"])
        return Response({"restored": screening.restore(project, chosen, self.user)})
