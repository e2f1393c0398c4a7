"""Asking the model for the points in a box."""

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_sample, access_seat
from annotation.api.base import View
from annotation.api.fields import NumberField
from annotation.errors import Conflict
from annotation.learning.services.suggestions import Suggestion, suggest
from annotation.models import Role, Seat
from annotation.quality.queries.blindness import images_in_hand, shows_predictions
from labeling.messages import Message

BLIND = Message("blind_round", "This image is being labeled without the model's help.")


class BoxSerializer(serializers.Serializer):
    box = serializers.ListField(
        child=NumberField(), min_length=4, max_length=4, help_text="Left, top, right and bottom, in pixels."
    )


class SeatSuggestionView(View):
    @extend_schema(request=BoxSerializer, responses={200: resolve_type_hint(Suggestion)})
    def post(self, request: Request, seat_id: int) -> Response:
        """The model's points for a stack in this box. Nothing is stored."""
        seat = access_seat(self.user, seat_id)
        if not seat.can_suggest or seat.status != Seat.Status.HELD:
            raise Conflict(BLIND)
        return Response(suggest(seat.round.sample, self.body(BoxSerializer)["box"]))


class SampleSuggestionView(View):
    @extend_schema(request=BoxSerializer, responses={200: resolve_type_hint(Suggestion)})
    def post(self, request: Request, sample_id: int) -> Response:
        """The same, for an admin who edits gold."""
        sample = access_sample(self.user, sample_id, Role.ADMIN)
        if not shows_predictions(sample, images_in_hand(self.user)):
            raise Conflict(BLIND)
        return Response(suggest(sample, self.body(BoxSerializer)["box"]))
