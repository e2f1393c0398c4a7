"""Acting on a seat. Sending the same answer or vote again succeeds; a different one gets 409."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_seat
from annotation.api.base import View
from annotation.api.fields import NumberField, PlainField, ShapesField
from annotation.workflow.services import answers, flags, leases
from labeling.errors import InputError
from labeling.shapes import MAX_SHAPES

ASSISTS = ("", "snap", "stroke", "model")
WEEK_SECONDS = 7 * 24 * 3600


@extend_schema_field(
    {
        "type": "object",
        "description": "Class key to what helped place each of its shapes.",
        "additionalProperties": {"type": "array", "items": {"enum": list(ASSISTS)}},
    }
)
class AssistsField(PlainField):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and all(
            isinstance(row, list) and len(row) <= MAX_SHAPES and all(assist in ASSISTS for assist in row)
            for row in data.values()
        ):
            return data
        raise InputError(
            "bad_assists", "The assists must map each class to a list of {names}.", names=map(repr, ASSISTS)
        )


class WorkSerializer(serializers.Serializer):
    shapes = ShapesField(help_text="`{}` says that there is nothing to mark.")
    attributes = serializers.ListField(child=serializers.CharField(), max_length=50, required=False)
    active_seconds = NumberField(min_value=0, max_value=WEEK_SECONDS, required=False)
    edits = serializers.IntegerField(min_value=0, max_value=10**6, required=False)
    assists = AssistsField(required=False)
    left_out = serializers.ListField(
        child=serializers.CharField(max_length=200, trim_whitespace=False),
        max_length=MAX_SHAPES,
        required=False,
        help_text="In an adjudicator's draft: the client's names for the conflicts settled with no mark.",
    )
    edited_at = serializers.DateTimeField(required=False, help_text="In a draft: when it was last changed.")
    answers_seen = serializers.IntegerField(
        min_value=0,
        max_value=1000,
        required=False,
        help_text="The candidates that an adjudicator saw. If there are more, 409 `new_answers`.",
    )


class DraftSerializer(WorkSerializer):
    draft_version = serializers.IntegerField(
        min_value=0, max_value=10**9, help_text="The version that this replaces."
    )


class SavedDraftSerializer(serializers.Serializer):
    draft_version = serializers.IntegerField()
    lease_until = serializers.DateTimeField()


class VoteSerializer(serializers.Serializer):
    candidate = serializers.IntegerField(
        allow_null=True, help_text="From 0, in the order shown; null for none."
    )
    active_seconds = NumberField(min_value=0, max_value=WEEK_SECONDS, required=False)


class RulingSerializer(serializers.Serializer):
    action = serializers.ChoiceField(["set_aside", "relabel", "resume"])
    note = serializers.CharField(max_length=2000, allow_blank=True, required=False)
    active_seconds = NumberField(min_value=0, max_value=WEEK_SECONDS, required=False)


class FlagSerializer(serializers.Serializer):
    note = serializers.CharField(max_length=2000)
    at = serializers.ListField(
        child=NumberField(), min_length=2, max_length=2, allow_null=True, required=False
    )


class DraftView(View):
    @extend_schema(request=DraftSerializer, responses=SavedDraftSerializer)
    def put(self, request: Request, seat_id: int) -> Response:
        """Save unfinished work and renew the lease. A stale version gets 409, with the draft that won."""
        seat, draft = access_seat(self.user, seat_id, answers.FIELDS_FOR_WORK), self.body(DraftSerializer)
        replaces = draft.pop("draft_version")
        version = answers.save_draft(seat, answers.Work(**draft), replaces)
        return Response({"draft_version": version, "lease_until": seat.lease_until})


class AnswerView(View):
    @extend_schema(request=WorkSerializer, responses={204: None})
    def post(self, request: Request, seat_id: int) -> Response:
        """Submit an expert's answer, or an adjudicator's, which becomes gold."""
        seat = access_seat(self.user, seat_id, answers.FIELDS_FOR_WORK)
        answers.submit(seat, answers.Work(**self.body(WorkSerializer)))
        return Response(status=204)


class VoteView(View):
    @extend_schema(request=VoteSerializer, responses={204: None})
    def post(self, request: Request, seat_id: int) -> Response:
        answers.vote(access_seat(self.user, seat_id), **self.body(VoteSerializer))
        return Response(status=204)


class RulingView(View):
    @extend_schema(request=RulingSerializer, responses={204: None})
    def post(self, request: Request, seat_id: int) -> Response:
        """End an adjudication without gold: set the image aside, relabel it, or dismiss its flag."""
        answers.rule(access_seat(self.user, seat_id), **self.body(RulingSerializer))
        return Response(status=204)


class SkipView(View):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, seat_id: int) -> Response:
        """Leave this image to others."""
        answers.skip(access_seat(self.user, seat_id))
        return Response(status=204)


class FlagView(View):
    @extend_schema(request=FlagSerializer, responses={204: None})
    def post(self, request: Request, seat_id: int) -> Response:
        """Send this image to an admin, with a note. A seat that is already answered can be flagged too."""
        flags.flag(access_seat(self.user, seat_id), **self.body(FlagSerializer))
        return Response(status=204)


class ReleaseView(View):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, seat_id: int) -> Response:
        """Hand back a seat that has no draft, so that others need not wait for its lease."""
        leases.release(access_seat(self.user, seat_id))
        return Response(status=204)
