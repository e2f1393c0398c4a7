"""Taking back a batch, or imported pre-labels."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.exchange.queries import undo as found
from annotation.exchange.services import prelabels, undo
from annotation.intake.api.batches import access_batch
from annotation.jobs.api import JobSerializer
from annotation.models import Role


class UndoPlanSerializer(serializers.Serializer):
    images = serializers.IntegerField(help_text="Images that go to the trash.")
    images_with_work = serializers.IntegerField(help_text="Images that stay, since later work rests on them.")
    images_in_other_batches = serializers.IntegerField(help_text="Images that stay for another batch.")
    displaced = serializers.IntegerField(help_text="Images that come back from being set aside as copies.")
    labels = serializers.IntegerField(help_text="Gold labels or pre-labels that are taken away.")
    labels_restored = serializers.IntegerField(help_text="Those of them that give way to what they replaced.")
    labels_kept = serializers.IntegerField(help_text="Those that were changed, released or worked from.")
    tags = serializers.IntegerField(help_text="Tags that are taken from images of other batches.")
    job = JobSerializer(allow_null=True, help_text="An undo that is under way.")


class PrelabelCountSerializer(serializers.Serializer):
    images = serializers.IntegerField()


class UndoView(View):
    @extend_schema(responses=UndoPlanSerializer)
    def get(self, request: Request, slug: str, batch_id: int) -> Response:
        """What undoing the batch would do now."""
        batch = access_batch(self.user, slug, batch_id)
        plan = asdict(found.plan_undo(batch)) | {"job": found.running_undo(batch)}
        return Response(UndoPlanSerializer(plan).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, batch_id: int) -> Response:
        """Take the batch back, as far as no later work rests on it."""
        job = undo.start_undo(access_batch(self.user, slug, batch_id), self.user)
        return Response(JobSerializer(job).data, 202)


class ImportedPrelabelsView(View):
    @extend_schema(responses=PrelabelCountSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """How many images that nobody has opened yet have an imported pre-label."""
        project = access_project(self.user, slug, Role.ADMIN)
        return Response({"images": found.with_imported_prelabel(project.samples.all()).count()})

    @extend_schema(responses={200: PrelabelCountSerializer})
    def delete(self, request: Request, slug: str) -> Response:
        """Withdraw them. The model in use pre-labels those images instead."""
        project = access_project(self.user, slug, Role.ADMIN)
        return Response({"images": prelabels.withdraw(project, project.samples.all(), self.user)})
