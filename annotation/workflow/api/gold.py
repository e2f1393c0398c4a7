"""An admin's own changes to one image's gold."""

from typing import TypedDict

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_sample
from annotation.api.base import View
from annotation.errors import Conflict
from annotation.models import Role, Sample
from annotation.quality.queries.blindness import images_in_hand
from annotation.workflow.api.answers import WorkSerializer
from annotation.workflow.queries.answers import Image, Marks, image_of
from annotation.workflow.queries.tasks import prelabel_for_admin
from annotation.workflow.services import answers, gold
from labeling.shapes import ShapesJson


class CurrentLabel(Marks):
    id: int


class Prelabel(TypedDict):
    shapes: ShapesJson
    scores: dict[str, list[float]]


class Editable(TypedDict):
    image: Image
    state: str
    # Saving then cancels that round.
    in_round: bool
    label: CurrentLabel | None
    prelabel: Prelabel | None


class GoldChangeSerializer(serializers.Serializer):
    replaces = serializers.IntegerField(
        allow_null=True, help_text="The current label, or null if there is none. Otherwise 409 `stale_label`."
    )
    reason = serializers.CharField(max_length=500, default="", allow_blank=True)


class NewGoldSerializer(WorkSerializer, GoldChangeSerializer):
    pass


class RevertSerializer(GoldChangeSerializer):
    label = serializers.IntegerField(min_value=1, max_value=2**63 - 1)  # type: ignore[assignment]


class SavedGoldSerializer(serializers.Serializer):
    label = serializers.IntegerField(source="pk", help_text="The new one.")  # type: ignore[assignment]


class EditableView(View):
    @extend_schema(responses={200: resolve_type_hint(Editable)})
    def get(self, request: Request, sample_id: int) -> Response:
        """What to start from, to edit an image's gold or to label it now."""
        sample = access_sample(self.user, sample_id, Role.ADMIN)
        if sample.state == Sample.State.SET_ASIDE:
            raise Conflict(gold.IS_SET_ASIDE)
        label, prediction = sample.label, prelabel_for_admin(sample)
        if label and sample.pk in images_in_hand(self.user):
            raise Conflict("in_hand", "You are labeling this image. Submit or skip it first.")
        editable: Editable = {
            "image": image_of(sample),
            "state": sample.state,
            "in_round": sample.state in Sample.IN_ROUND,
            "label": {"id": label.pk, "shapes": label.shapes, "attributes": label.attributes}
            if label
            else None,
            "prelabel": {"shapes": prediction.shapes, "scores": prediction.scores} if prediction else None,
        }
        return Response(editable)


class GoldView(View):
    @extend_schema(request=NewGoldSerializer, responses=SavedGoldSerializer)
    def post(self, request: Request, sample_id: int) -> Response:
        """Make these marks the image's gold. Replacing gold needs a reason, and the old label is kept."""
        sample, work = access_sample(self.user, sample_id, Role.ADMIN), self.body(NewGoldSerializer)
        replaces, reason = work.pop("replaces"), work.pop("reason")
        label = gold.save(sample, answers.Work(**work), replaces, reason, self.user)
        return Response(SavedGoldSerializer(label).data)


class RevertView(View):
    @extend_schema(request=RevertSerializer, responses=SavedGoldSerializer)
    def post(self, request: Request, sample_id: int) -> Response:
        """Go back to one of the image's earlier labels."""
        sample, asked = access_sample(self.user, sample_id, Role.ADMIN), self.body(RevertSerializer)
        label = gold.revert(sample, asked["label"], asked["replaces"], asked["reason"], self.user)
        return Response(SavedGoldSerializer(label).data)
