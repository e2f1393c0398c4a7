"""Browsing a project's images, acting on many at once, and one image's history."""

from datetime import date
from typing import Any, get_args

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project, access_sample
from annotation.api.base import View
from annotation.api.fields import NumberField
from annotation.errors import Conflict
from annotation.jobs.api import JobSerializer
from annotation.models import Batch, Job, Role, Sample
from annotation.quality.queries.gallery import ORDERS, Gallery, gallery, ids_in_order, matching
from annotation.quality.queries.history import History, history
from annotation.quality.queries.suspects import Doubt
from annotation.quality.services import curation
from labeling.errors import InputError

# As many as fit in one request.
MOST_IDS = 250_000


def _whole_number(least: int, **options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=least, max_value=2**31 - 1, **options)


class DayField(serializers.DateField):
    def to_internal_value(self, value: Any) -> date:
        """The calendar's very first and last days have no time in every zone."""
        return min(max(super().to_internal_value(value), date(1970, 1, 2)), date(9999, 1, 1))


class ImageFilterSerializer(serializers.Serializer):
    state = serializers.ListField(
        child=serializers.ChoiceField(Sample.VISIBLE_STATES),
        min_length=1,
        max_length=10,
        required=False,
        help_text="Any of.",
    )
    attribute = serializers.ListField(
        child=serializers.CharField(max_length=20), max_length=20, required=False, help_text="All of."
    )
    name = serializers.CharField(max_length=500, required=False, help_text="Any part, in either case.")
    annotator = _whole_number(1, required=False, help_text="An account that answered in a closed round.")
    mistakes = serializers.BooleanField(
        default=False, help_text="Only where `annotator` miscounted, lost a vote or failed a check."
    )
    suspect = serializers.ChoiceField(
        get_args(Doubt), required=False, help_text="Gold, and why it is doubted."
    )
    tag = serializers.ListField(
        child=serializers.CharField(max_length=500),
        min_length=1,
        max_length=20,
        required=False,
        help_text="Such as `night` or `lot=A12`. All of, but any of the values of one key.",
    )
    batch = _whole_number(1, required=False, help_text="Added or labeled by it.")
    source = serializers.ChoiceField(Batch.Source.values, required=False)  # type: ignore[assignment]
    added_from = DayField(required=False)
    added_until = DayField(required=False, help_text="That day included.")
    min_count = _whole_number(0, required=False)
    max_count = _whole_number(0, required=False)
    min_overhang = NumberField(required=False)
    max_overhang = NumberField(required=False)
    min_uncertainty = NumberField(required=False)
    max_uncertainty = NumberField(required=False)

    def to_internal_value(self, data: Any) -> Any:
        """A misspelt filter would match every image, and an action would then reach them all."""
        values = super().to_internal_value(data)
        if unknown := set(data) - set(self.fields):
            raise InputError("unknown_filter", "There is no filter called {name}.", name=min(unknown))
        if values["mistakes"] and "annotator" not in values:
            raise InputError("annotator_needed", "To see someone's mistakes, choose an annotator too.")
        return values


class GalleryQuerySerializer(ImageFilterSerializer):
    order = serializers.ChoiceField([sign + name for name in ORDERS for sign in ("", "-")], default="-added")
    page = _whole_number(1, default=1)


class ImageActionSerializer(serializers.Serializer):
    action = serializers.ChoiceField(list(curation.ACTIONS))
    reason = serializers.CharField(
        max_length=500, default="", allow_blank=True, help_text="Needed to reopen, review or set aside."
    )
    tags = serializers.CharField(
        max_length=2000, default="", help_text="To add or remove, such as `night, lot=A12`."
    )
    ids = serializers.ListField(child=_whole_number(1), max_length=MOST_IDS, required=False)
    filter = ImageFilterSerializer(required=False, help_text="In place of `ids`: all that match.")
    count = _whole_number(
        0, required=False, help_text="With `filter`: if another number of images match by now, 409."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("ids" in attrs) == ("filter" in attrs):
            raise InputError("ids_or_filter", "Give either ids or a filter.")
        return attrs


class ImagesChangedSerializer(serializers.Serializer):
    changed = serializers.IntegerField(help_text="Images that the action does not apply to are passed over.")


class ImageIdsSerializer(serializers.Serializer):
    ids = serializers.ListField(child=serializers.IntegerField())


class GalleryView(View):
    @extend_schema(parameters=[GalleryQuerySerializer], responses={200: resolve_type_hint(Gallery)})
    def get(self, request: Request, slug: str) -> Response:
        project, wanted = access_project(self.user, slug, Role.ADMIN), self.query(GalleryQuerySerializer)
        return Response(
            gallery(project, self.user, matching(project, wanted), wanted["order"], wanted["page"])
        )


class ImageIdsView(View):
    @extend_schema(parameters=[GalleryQuerySerializer], responses=ImageIdsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Every image that matches now, in order, so that a later action reaches exactly these."""
        project, wanted = access_project(self.user, slug, Role.ADMIN), self.query(GalleryQuerySerializer)
        ids = list(ids_in_order(matching(project, wanted), wanted["order"])[: MOST_IDS + 1])
        if len(ids) > MOST_IDS:
            raise InputError(
                "too_many_images",
                "At most {most:,} images can be selected at once. Add a filter.",
                most=MOST_IDS,
            )
        return Response({"ids": ids})


class ImageActionView(View):
    @extend_schema(
        request=ImageActionSerializer, responses={200: ImagesChangedSerializer, 202: JobSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Up to 200 images are changed at once. More are left to a job, whose result has `changed`."""
        project, asked = access_project(self.user, slug, Role.ADMIN), self.body(ImageActionSerializer)
        ids = asked["ids"] if "ids" in asked else list(ids_in_order(matching(project, asked["filter"])))
        if asked.get("count", len(ids)) != len(ids):
            raise Conflict(
                "count_changed", "The number of images that match is {count:,} by now.", count=len(ids)
            )
        outcome = curation.act(project, ids, asked["action"], asked["reason"], self.user, asked["tags"])
        if isinstance(outcome, Job):
            return Response(JobSerializer(outcome).data, status=202)
        return Response({"changed": outcome})


class HistoryView(View):
    @extend_schema(responses={200: resolve_type_hint(History)})
    def get(self, request: Request, sample_id: int) -> Response:
        """Labels, rounds, answers, votes, predictions and events. An open round shows only its progress."""
        return Response(history(access_sample(self.user, sample_id, Role.ADMIN).pk, self.user))
