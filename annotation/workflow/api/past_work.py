"""A person's own past answers, and going back to the latest."""

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project, access_seat
from annotation.api.base import View
from annotation.models import Seat
from annotation.workflow.api.tasks import TaskSerializer, described
from annotation.workflow.queries.answers import PastAnswers, past_answers
from annotation.workflow.services import revisions


class PastWorkQuerySerializer(serializers.Serializer):
    task = serializers.ChoiceField(Seat.Task.choices, required=False)
    page = serializers.IntegerField(min_value=1, max_value=2**31 - 1, default=1)


class PastWorkView(View):
    @extend_schema(parameters=[PastWorkQuerySerializer], responses={200: resolve_type_hint(PastAnswers)})
    def get(self, request: Request, slug: str) -> Response:
        """The caller's answers and votes, newest first, each beside the gold once its round has closed."""
        project = access_project(self.user, slug)
        return Response(past_answers(project, self.user, **self.query(PastWorkQuerySerializer)))


class ReopenView(View):
    @extend_schema(request=None, responses=TaskSerializer)
    def post(self, request: Request, seat_id: int) -> Response:
        """Hold the latest answer or vote again, to send another. If none is sent, it stands as it was.

        409 `cannot_reopen` once someone else's work rests on it, or it is in a release.
        """
        seat = access_seat(self.user, seat_id)
        revisions.reopen(seat)
        return Response(described(seat))


class FinalView(View):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, seat_id: int) -> Response:
        """Give up the chance to reopen an answer. Its gold is shown from then on."""
        revisions.make_final(access_seat(self.user, seat_id))
        return Response(status=204)
