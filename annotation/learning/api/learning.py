"""A project's learning settings and inspection limits."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.api.fields import NumberField
from annotation.api.stale import refuse_if_stale, was_field
from annotation.jobs.api import JobSerializer
from annotation.learning.queries.gold import new_gold
from annotation.learning.queries.learning import MODEL_JOBS, has_newer_starter, learning_of
from annotation.learning.queries.pool import pool_routes
from annotation.learning.services.learning import MAX_STEPS, configure
from annotation.learning.services.predictions import request_predictions
from annotation.line.api.fields import LimitsSerializer
from annotation.models import Project, Role, Sample
from annotation.projects.services import projects


class LearningSettingsSerializer(serializers.Serializer):
    uses_starter = serializers.BooleanField(
        help_text="Pre-label with the shipped model, and train on from it."
    )
    is_automatic = serializers.BooleanField(help_text="Start training runs on schedule.")
    min_new_gold = serializers.IntegerField(min_value=1, max_value=10**6)
    patience = serializers.IntegerField(
        min_value=1, max_value=100, help_text="Runs without gain before a pause."
    )
    confident_target = NumberField(min_value=0.5, max_value=1)
    preset = serializers.CharField()
    steps = serializers.IntegerField(min_value=1, max_value=MAX_STEPS, allow_null=True)
    options = serializers.DictField(help_text="For the next model that is trained or uploaded.")
    limits = LimitsSerializer()
    was = was_field()


class NetworkOptionSerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField()
    choices = serializers.ListField(help_text="The default first.")


class NetworkSerializer(serializers.Serializer):
    """What this kind of project can choose from."""

    presets = serializers.ListField(child=serializers.CharField())
    options = NetworkOptionSerializer(many=True)
    limits = serializers.ListField(child=serializers.CharField(), help_text="Those that apply.")
    has_starter = serializers.BooleanField()
    published_files = serializers.ListField(child=serializers.CharField())
    headline_metric = serializers.CharField()


class LearningSerializer(serializers.Serializer):
    settings = LearningSettingsSerializer()
    network = NetworkSerializer()
    active = serializers.IntegerField(allow_null=True, help_text="The number of the model in use.")
    is_paused = serializers.BooleanField()
    has_newer_starter = serializers.BooleanField(help_text="Than the project's own copy.")
    gold = serializers.IntegerField()
    new_gold = serializers.IntegerField(help_text="Since the last training run started.")
    pool = serializers.DictField(
        child=serializers.IntegerField(), help_text="confident, uncertain, unpredicted"
    )
    job = JobSerializer(allow_null=True, help_text="The latest that trains or judges a model.")
    prediction_job = JobSerializer(allow_null=True, help_text="The latest that pre-labels the pool.")


class LearningView(View):
    @extend_schema(responses=LearningSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(_described(access_project(self.user, slug, Role.ADMIN)))

    @extend_schema(request=LearningSettingsSerializer, responses=LearningSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        change = self.body(LearningSettingsSerializer, partial=True)
        with transaction.atomic():
            projects.lock(project)
            refuse_if_stale(
                change.pop("was", {}), LearningSettingsSerializer(learning_of(project)).data, change
            )
            configure(project, user=self.user, **change)
        return Response(_described(project))


class ResumeLearningView(View):
    @extend_schema(request=None, responses=LearningSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Let scheduled training start again after a pause."""
        project = access_project(self.user, slug, Role.ADMIN)
        configure(project, user=self.user, stalled_runs=0)
        return Response(_described(project))


class PredictPoolView(View):
    @extend_schema(request=None, responses=LearningSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Pre-label what a cancelled or failed job left undone."""
        project = access_project(self.user, slug, Role.ADMIN)
        request_predictions(project)
        return Response(_described(project))


def _described(project: Project) -> dict[str, Any]:
    learning, network, kind = learning_of(project), project.kind.network, project.kind
    job, predicting = (
        project.jobs.filter(kind__in=kinds).order_by("id").last() for kinds in (MODEL_JOBS, ["predict"])
    )
    return {
        "settings": LearningSettingsSerializer(learning).data,
        "network": {
            "presets": kind.presets,
            "options": [asdict(option) for option in network.options],
            "limits": kind.inspector.limits,
            "has_starter": network.has_starter,
            "published_files": network.published_files,
            "headline_metric": kind.headline_metric,
        },
        "active": learning.active and learning.active.number,
        "is_paused": learning.is_paused,
        "has_newer_starter": has_newer_starter(project),
        "gold": project.samples.filter(state=Sample.State.GOLD).count(),
        "new_gold": new_gold(project).count(),
        "pool": pool_routes(project),
        "job": job and JobSerializer(job).data,
        "prediction_job": predicting and JobSerializer(predicting).data,
    }
