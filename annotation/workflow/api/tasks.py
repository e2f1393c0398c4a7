"""Getting work. A task is a seat with all that its screen needs, and nothing that would break blindness."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ARCHIVED, ROLE_FOR_TASK, access_project, access_seat, require_role
from annotation.api.base import View
from annotation.api.fields import ShapesField
from annotation.errors import Conflict
from annotation.models import Job, Project, Seat
from annotation.workflow.api.answers import WorkSerializer
from annotation.workflow.queries.answers import image_of, past_answer, why_final
from annotation.workflow.queries.tasks import candidates_for
from annotation.workflow.services import leases
from labeling.shapes import to_json
from labeling.workflow.consensus import compare, majority_attributes
from labeling.workflow.decision import Route


def _numbers(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), **options)


class TaskImageSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    region = _numbers(allow_null=True, help_text="The endpoint zone.")


class PrelabelSerializer(serializers.Serializer):
    shapes = ShapesField()
    scores = serializers.DictField(child=_numbers())
    attributes = serializers.ListField(child=serializers.CharField(), required=False)


class CandidateSerializer(serializers.Serializer):
    shapes = ShapesField()
    attributes = serializers.ListField(child=serializers.CharField())


class ConflictSerializer(serializers.Serializer):
    type = serializers.ChoiceField(["missing", "extra", "far"])
    label = serializers.CharField()  # type: ignore[assignment]
    at = _numbers()
    marks = serializers.ListField(child=_numbers(allow_null=True), help_text="One for each candidate.")


class OpenFlagSerializer(serializers.Serializer):
    note = serializers.CharField()
    at = _numbers(allow_null=True)
    by = serializers.CharField()


class ReviewSerializer(serializers.Serializer):
    candidates = CandidateSerializer(many=True, help_text="Anonymous and shuffled.")
    agreed = ShapesField()
    conflicts = ConflictSerializer(many=True)
    attributes = serializers.ListField(child=serializers.CharField(), help_text="The majority's.")
    impasse = serializers.CharField(help_text="Why an admin is needed.")
    flags = OpenFlagSerializer(many=True, help_text="For adjudicators.")


class TaskSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The seat's.")
    task = serializers.ChoiceField(Seat.Task.choices)
    status = serializers.ChoiceField(Seat.Status.choices)
    lease_until = serializers.DateTimeField(allow_null=True)
    image = TaskImageSerializer()
    prelabel = PrelabelSerializer(allow_null=True)
    can_suggest = serializers.BooleanField(help_text="Whether `suggest/` may be asked for points.")
    draft = WorkSerializer(allow_null=True)
    draft_version = serializers.IntegerField()
    review = ReviewSerializer(allow_null=True, help_text="For votes and adjudication.")
    answer = CandidateSerializer(
        allow_null=True, required=False, help_text="Once answered: that, or a vote's choice."
    )
    can_reopen = serializers.BooleanField(required=False)
    has_gold = serializers.BooleanField(required=False)
    gold = CandidateSerializer(
        allow_null=True, required=False, help_text="Withheld while the answer can be reopened."
    )
    differences = serializers.ListField(child=_numbers(), required=False, help_text="From the gold.")


class NextSerializer(serializers.Serializer):
    task = serializers.ChoiceField(Seat.Task.choices, default=Seat.Task.LABEL)
    holding = serializers.ListField(
        child=serializers.IntegerField(),
        max_length=20,
        default=list,
        help_text="Seats in hand, to fetch ahead.",
    )


class LostDraftSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The seat's.")
    name = serializers.CharField(help_text="The image's.")
    draft = WorkSerializer()


class NextTaskSerializer(serializers.Serializer):
    task = TaskSerializer(allow_null=True)
    preparing = serializers.BooleanField(
        help_text="No task yet, but images are being screened or pre-labelled."
    )
    lost = LostDraftSerializer(
        many=True, help_text="Drafts that can no longer be finished. Given once, and not with `holding`."
    )


class NextView(View):
    # It sees for itself whether the project is archived, which saves every image a query.
    permission_classes = [IsAuthenticated]

    @extend_schema(request=NextSerializer, responses=NextTaskSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Take a seat. One that the caller already holds comes first, with its draft."""
        project, wanted = access_project(self.user, slug), self.body(NextSerializer)
        if project.archived_at:
            raise Conflict(ARCHIVED)
        if wanted["task"] != Seat.Task.LABEL:
            require_role(self.user, project, ROLE_FOR_TASK[wanted["task"]])
        lost: list[Seat] = []
        seat = leases.take_seat(
            project, self.user, **wanted, on_lost=None if wanted["holding"] else lost.append
        )
        return Response(
            {
                "task": seat and described(seat),
                "preparing": not seat and wanted["task"] == Seat.Task.LABEL and _is_preparing(project),
                "lost": [{"id": one.pk, "name": one.round.sample.name, "draft": one.draft} for one in lost],
            }
        )


class SeatView(View):
    @extend_schema(responses=TaskSerializer)
    def get(self, request: Request, seat_id: int) -> Response:
        return Response(described(access_seat(self.user, seat_id)))


def _is_preparing(project: Project) -> bool:
    kinds = ("ingest", "import", "screen", "predict")
    return project.jobs.filter(status__in=Job.ACTIVE, kind__in=kinds).exists()


def described(seat: Seat) -> dict[str, Any]:
    round, sample = seat.round, seat.round.sample
    # An adjudicator of an image that nobody has answered starts from the prediction too.
    shown = round.prediction if round.route != Route.BLIND and seat.task != Seat.Task.VOTE else None
    task = {
        "id": seat.pk,
        "task": seat.task,
        "status": seat.status,
        "lease_until": seat.lease_until,
        "image": image_of(sample) | {"region": sample.region or (shown.region if shown else None)},
        "prelabel": shown
        and {"shapes": shown.shapes, "scores": shown.scores, "attributes": shown.attributes},
        "can_suggest": seat.can_suggest,
        "draft": seat.work_so_far,
        "draft_version": seat.draft_version,
        "review": _review(seat) if seat.task != Seat.Task.LABEL and seat.status == Seat.Status.HELD else None,
    }
    if round.start_label and seat.task != Seat.Task.VOTE:
        start = round.start_label
        task["prelabel"] = {"shapes": start.shapes, "scores": {}, "attributes": start.attributes}
    if seat.status == Seat.Status.ANSWERED:
        past = past_answer(seat, can_reopen=not why_final(seat, round))
        task |= {name: value for name, value in past.items() if name not in task and name != "at"}
    return task


def _review(seat: Seat) -> dict[str, Any]:
    kind, candidates = seat.project.kind, candidates_for(seat)
    # In the kind's order: the order of clicks could give an author away.
    answers = [kind.ordered(candidate.marks) for candidate in candidates]
    comparison = compare(kind, seat.project.policy, answers or [{}])
    is_ruling = seat.task == Seat.Task.ADJUDICATE
    flags = (
        seat.round.flags.filter(answered_by=None).select_related("user").order_by("id") if is_ruling else ()
    )
    return {
        "candidates": [
            {"shapes": to_json(shapes), "attributes": candidate.attributes}
            for shapes, candidate in zip(answers, candidates, strict=True)
        ],
        "agreed": to_json(comparison.agreed),
        "conflicts": comparison.conflicts,
        "attributes": majority_attributes(kind, [candidate.attributes for candidate in candidates]),
        "impasse": seat.round.impasse,
        "flags": [{"note": flag.note, "at": flag.at, "by": flag.user.username} for flag in flags],
    }
