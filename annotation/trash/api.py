"""Deleting, the trash, and archiving."""

from django.core.paginator import Paginator
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_deletion, access_project
from annotation.api.base import View
from annotation.files import renditions
from annotation.files.api import JPEG, THUMBNAIL_SECONDS, ImageView
from annotation.jobs.api import JobSerializer
from annotation.models import Deletion, Job, Role
from annotation.trash import queries
from annotation.trash.services import images, models, projects, purging

MOST_IDS = 200_000
IMAGES_A_PAGE = 48


def _ids_field(**options: object) -> serializers.ListField:
    child = serializers.IntegerField(min_value=1, max_value=2**62)
    return serializers.ListField(child=child, max_length=MOST_IDS, **options)  # type: ignore[arg-type]


class DeletionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Deletion.Kind.values)
    project = serializers.CharField(source="project.slug")
    name = serializers.CharField(help_text="The model's or the project's; empty for images.")
    images = serializers.IntegerField(source="image_count", help_text="For the kind `images`.")
    note = serializers.CharField()
    user = serializers.CharField(source="user.username", allow_null=True)
    at = serializers.DateTimeField()
    purge_at = serializers.DateTimeField(help_text="Images in a release wait for an admin instead.")
    is_purging = serializers.BooleanField()


class TrashedImageSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()


class DeletionContentsSerializer(serializers.Serializer):
    images = TrashedImageSerializer(many=True)
    page = serializers.IntegerField()
    pages = serializers.IntegerField()
    releases = serializers.ListField(child=serializers.CharField(), help_text="A purge would withdraw these.")


class TrashPageSerializer(serializers.Serializer):
    page = serializers.IntegerField(min_value=1, default=1)


class DeleteImagesSerializer(serializers.Serializer):
    ids = _ids_field()
    note = serializers.CharField(max_length=500, default="", allow_blank=True)


class RestoreSerializer(serializers.Serializer):
    ids = _ids_field(required=False, help_text="Only these images. By default, all.")


class RestoredSerializer(serializers.Serializer):
    restored = serializers.IntegerField()
    added_again = serializers.IntegerField(help_text="They stay in the trash: the project has them again.")


class PurgeSerializer(serializers.Serializer):
    withdraw_releases = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Every release that holds any of it, by name."
    )


class ArchiveSerializer(serializers.Serializer):
    is_archived = serializers.BooleanField()


class ProjectTrashView(View):
    @extend_schema(responses=DeletionSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The project's deleted images and models, the newest first."""
        project = access_project(self.user, slug, Role.ADMIN)
        return Response(DeletionSerializer(queries.project_trash(project), many=True).data)

    @extend_schema(request=DeleteImagesSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Move images to the trash. The job's result has `deleted`. Up to 300 go at once."""
        project = access_project(self.user, slug, Role.ADMIN)
        job = images.start_deleting(project, user=self.user, **self.body(DeleteImagesSerializer))
        return Response(JobSerializer(job).data, status=202)


class DeleteModelView(View):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Move a model that is not in use to the trash."""
        own = access_project(self.user, slug, Role.ADMIN).trained_models
        models.delete_model(get_object_or_404(own, number=number, deleted_at=None), self.user)
        return Response(status=204)


class DeleteProjectView(View):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Move the project to the trash, and cancel its jobs."""
        projects.delete_project(access_project(self.user, slug, Role.ADMIN), self.user)
        return Response(status=204)


class ArchiveView(View):
    @extend_schema(request=ArchiveSerializer, responses=ArchiveSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """An archived project can be read, exported and used for inspection. Changes get 409 `archived`."""
        project, wanted = access_project(self.user, slug, Role.ADMIN), self.body(ArchiveSerializer)
        projects.set_archived(project, wanted["is_archived"], self.user)
        return Response(wanted)


class DeletedProjectsView(View):
    @extend_schema(responses=DeletionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The deleted projects of which the caller is an admin."""
        return Response(DeletionSerializer(queries.deleted_projects(self.user), many=True).data)


class DeletionView(View):
    @extend_schema(parameters=[TrashPageSerializer], responses=DeletionContentsSerializer)
    def get(self, request: Request, deletion_id: int) -> Response:
        deletion = access_deletion(self.user, deletion_id)
        pages = Paginator(queries.images_of(deletion).values("id", "name"), IMAGES_A_PAGE)
        page = pages.get_page(self.query(TrashPageSerializer)["page"])
        releases = queries.releases_holding(deletion).values_list("name", flat=True)
        contents = {"images": page, "page": page.number, "pages": pages.num_pages, "releases": releases}
        return Response(DeletionContentsSerializer(contents).data)


class TrashedThumbnailView(ImageView):
    @extend_schema(responses={(200, JPEG): OpenApiTypes.BINARY})
    def get(self, request: Request, deletion_id: int, image_id: int) -> HttpResponseBase:
        image = get_object_or_404(queries.images_of(access_deletion(self.user, deletion_id)), pk=image_id)
        return self.send(renditions.thumbnail(image), JPEG, THUMBNAIL_SECONDS)


class RestoreView(View):
    @extend_schema(request=RestoreSerializer, responses={200: RestoredSerializer, 202: JobSerializer})
    def post(self, request: Request, deletion_id: int) -> Response:
        """More than 300 images are left to a job, whose result has the same counts."""
        deletion, ids = access_deletion(self.user, deletion_id), self.body(RestoreSerializer).get("ids")
        outcome: images.Restored | Job = images.Restored(1)
        match deletion.kind:
            case Deletion.Kind.IMAGES:
                outcome = images.start_restoring(deletion, self.user, ids)
            case Deletion.Kind.MODEL:
                models.restore_model(deletion, self.user)
            case Deletion.Kind.PROJECT:
                projects.restore_project(deletion, self.user)
        if isinstance(outcome, Job):
            return Response(JobSerializer(outcome).data, status=202)
        return Response(RestoredSerializer(outcome).data)


class PurgeView(View):
    @extend_schema(request=PurgeSerializer, responses={202: JobSerializer})
    def post(self, request: Request, deletion_id: int) -> Response:
        """Remove it for good. A purged project takes this job with it, so watch the trash instead."""
        deletion = access_deletion(self.user, deletion_id)
        purging.begin_purge(deletion, self.user, **self.body(PurgeSerializer))
        return Response(JobSerializer(purging.request_purge(deletion.project)).data, status=202)
