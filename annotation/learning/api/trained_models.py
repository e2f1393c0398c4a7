"""A project's models, and the runs that train them."""

from typing import cast

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.jobs.api import JobSerializer
from annotation.learning.services import learning, training
from annotation.line.queries.setups import setup_with
from annotation.models import Role, TrainedModel, User
from labeling.evaluation.comparison import Comparison, limits_of
from labeling.evaluation.holdout import Breakdown, Scores
from labeling.messages import code_of

LABELS_A_PAGE = 200


SUMMARY_FIELDS = (
    "number", "name", "origin", "preset", "created_at", "job", "is_finished", "gold_count", "train_count",
    "unlabeled_count", "was_promoted", "was_chosen", "decision", "decision_code", "scores", "threshold",
    "has_skill", "missing_classes",
)  # fmt: skip
DETAIL_FIELDS = ("options", "losses", "calibration", "breakdown", "comparison")


class ModelSummarySerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)
    name = serializers.CharField()
    is_finished = serializers.BooleanField()
    unlabeled_count = serializers.SerializerMethodField(help_text="Pool images that it trained on.")
    decision_code = serializers.SerializerMethodField(
        help_text="Such as better, worse or not_enough_evidence."
    )
    scores = serializers.SerializerMethodField(help_text="By split.")
    has_skill = serializers.BooleanField(help_text="If not, every verdict that it gives is RECHECK.")
    missing_classes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = TrainedModel
        fields: tuple[str, ...] = SUMMARY_FIELDS
        read_only_fields = fields

    def get_unlabeled_count(self, model: TrainedModel) -> int:
        return len(model.unlabeled)

    def get_decision_code(self, model: TrainedModel) -> str:
        return code_of(model.decision)

    def get_scores(self, model: TrainedModel) -> dict[str, Scores]:
        return dict(model.scores)


class ModelDetailSerializer(ModelSummarySerializer):
    parent = serializers.IntegerField(source="continued_from.number", allow_null=True)  # type: ignore[assignment]
    options = serializers.DictField()
    losses = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()), help_text="[step, loss]"
    )
    calibration = serializers.ListField(child=serializers.ListField(), help_text="[uncertainty, correct]")
    breakdown = serializers.SerializerMethodField()
    comparison = serializers.SerializerMethodField()
    limits_have_changed = serializers.SerializerMethodField(help_text="Since the comparison was made.")

    class Meta(ModelSummarySerializer.Meta):
        fields = (*SUMMARY_FIELDS, *DETAIL_FIELDS, "parent", "limits_have_changed")
        read_only_fields = fields

    def get_breakdown(self, model: TrainedModel) -> Breakdown:
        return cast(Breakdown, model.breakdown)

    def get_comparison(self, model: TrainedModel) -> Comparison | None:
        return cast(Comparison | None, model.comparison)

    def get_limits_have_changed(self, model: TrainedModel) -> bool:
        comparison = self.get_comparison(model)
        return comparison is not None and comparison["limits"] != limits_of(setup_with(model.project, None))


class NewTrainingRunSerializer(serializers.Serializer):
    preset = serializers.CharField(default=None, help_text="By default, the project's.")
    steps = serializers.IntegerField(min_value=1, max_value=learning.MAX_STEPS, default=None)


class ModelUploadSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(), min_length=1, max_length=2)


class TrainingLabelSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    sample = serializers.IntegerField(source="sample_id")
    name = serializers.CharField(source="sample__name")
    source = serializers.CharField()  # type: ignore[assignment]
    superseded_at = serializers.DateTimeField(allow_null=True)


class TrainingLabelsQuerySerializer(serializers.Serializer):
    after = serializers.IntegerField(
        min_value=0, max_value=2**62, default=0, help_text="The last id already seen."
    )


class ModelsView(View):
    @extend_schema(responses=ModelSummarySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Newest first."""
        models = access_project(self.user, slug, Role.ADMIN).trained_models.select_related("job")
        listed = models.filter(deleted_at=None).defer(*DETAIL_FIELDS).order_by("-number")
        return Response(ModelSummarySerializer(listed, many=True).data)

    @extend_schema(request=NewTrainingRunSerializer, responses={202: ModelSummarySerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Start a training run. Cancel it through its job."""
        project = access_project(self.user, slug, Role.ADMIN)
        model = training.start_training(project, self.user, **self.body(NewTrainingRunSerializer))
        return Response(ModelSummarySerializer(model).data, status=202)


class ModelUploadView(View):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ModelUploadSerializer, responses={202: ModelSummarySerializer})
    def post(self, request: Request, slug: str) -> Response:
        """One Platemark model file, or MDCNeXt.pth with PBD5K_Crop.pth."""
        project = access_project(self.user, slug, Role.ADMIN)
        files = {file.name: file for file in self.body(ModelUploadSerializer)["files"]}
        return Response(
            ModelSummarySerializer(learning.upload_model(project, files, self.user)).data, status=202
        )


class NewStarterView(View):
    @extend_schema(request=None, responses={202: ModelSummarySerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Put the starter of this version in use. The project's other models stay as they are."""
        model = learning.move_to_new_starter(access_project(self.user, slug, Role.ADMIN), self.user)
        return Response(ModelSummarySerializer(model).data, status=202)


class ModelView(View):
    @extend_schema(responses=ModelDetailSerializer)
    def get(self, request: Request, slug: str, number: int) -> Response:
        return Response(ModelDetailSerializer(_access_model(self.user, slug, number)).data)


class ActivateModelView(View):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Calibrate this model on today's validation gold and put it in use, whatever it scores."""
        job = learning.activate(_access_model(self.user, slug, number), self.user)
        return Response(JobSerializer(job).data, status=202)


class CompareModelView(View):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Compare it with the model in use, or with its predecessor, on today's gold and limits."""
        job = learning.compare_again(_access_model(self.user, slug, number), self.user)
        return Response(JobSerializer(job).data, status=202)


class ModelFileView(View):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, number: int) -> FileResponse:
        """The file that `platemark predict --weights` takes."""
        model = _access_model(self.user, slug, number)
        if not model.file:
            raise Http404
        name = f"{slug}-model-{number}.safetensors"
        return FileResponse(default_storage.open(model.file), as_attachment=True, filename=name)


class TrainingLabelsView(View):
    @extend_schema(parameters=[TrainingLabelsQuerySerializer], responses=TrainingLabelSerializer(many=True))
    def get(self, request: Request, slug: str, number: int) -> Response:
        """The labels that the model was trained on, 200 at a time."""
        after = self.query(TrainingLabelsQuerySerializer)["after"]
        labels = _access_model(self.user, slug, number).labels.filter(pk__gt=after).order_by("id")
        rows = labels.values("id", "sample_id", "sample__name", "source", "superseded_at")[:LABELS_A_PAGE]
        return Response(TrainingLabelSerializer(rows, many=True).data)


def _access_model(user: User, slug: str, number: int) -> TrainedModel:
    return get_object_or_404(
        access_project(user, slug, Role.ADMIN).trained_models, number=number, deleted_at=None
    )
