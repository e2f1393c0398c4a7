"""The shares of the splits, and drawing them afresh."""

import secrets

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.api.base import View
from annotation.api.fields import NumberField
from annotation.api.stale import refuse_if_stale, was_field
from annotation.exchange.queries.splits import about_to_move, gold_by_split, shares_of
from annotation.exchange.services import splits
from annotation.models import Project, Role
from annotation.projects.services import projects

MAX_SEED = 10**9


class SplitsSerializer(serializers.Serializer):
    test = NumberField(min_value=0, max_value=splits.MAX_SHARE, help_text="The share kept for testing.")
    validation = NumberField(
        min_value=0.01, max_value=splits.MAX_SHARE, help_text="The share of the rest kept for validation."
    )
    gold = serializers.DictField(
        child=serializers.IntegerField(),
        read_only=True,
        help_text="Gold images in each split, and `unassigned` ones, which training or a release places.",
    )
    moving = serializers.IntegerField(
        read_only=True,
        help_text="Held-out images that will then lose their split, for a view or a copy in another.",
    )
    was = was_field()


class RedrawRequestSerializer(serializers.Serializer):
    seed = serializers.IntegerField(
        min_value=0, max_value=MAX_SEED, required=False, help_text="That of a dry run, to get the same draw."
    )
    dry_run = serializers.BooleanField(default=False, help_text="Only report.")


class ExposureSerializer(serializers.Serializer):
    model = serializers.CharField()
    validation = serializers.IntegerField()
    test = serializers.IntegerField()


class RedrawSerializer(serializers.Serializer):
    seed = serializers.IntegerField()
    gold = serializers.DictField(child=serializers.IntegerField())
    moved = serializers.IntegerField(help_text="Gold images that change their split.")
    exposures = ExposureSerializer(
        many=True, help_text="Newly held-out images that each model has trained on."
    )


class SplitsView(View):
    @extend_schema(responses=SplitsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return _splits_of(access_project(self.user, slug, Role.ADMIN))

    @extend_schema(request=SplitsSerializer, responses=SplitsSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Change one share or both. Images that have a split keep it."""
        project = access_project(self.user, slug, Role.ADMIN)
        change = self.body(SplitsSerializer, partial=True)
        with transaction.atomic():
            projects.lock(project)
            now = _shares(project)
            refuse_if_stale(change.pop("was", {}), now, change)
            splits.set_shares(project, **now | change, user=self.user)
        return _splits_of(project)


class RedrawView(View):
    @extend_schema(request=RedrawRequestSerializer, responses=RedrawSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Draw every gold image's split afresh. Releases keep theirs."""
        project, wanted = access_project(self.user, slug, Role.ADMIN), self.body(RedrawRequestSerializer)
        seed = wanted.get("seed", secrets.randbelow(MAX_SEED))
        return Response(RedrawSerializer(splits.redraw(project, seed, wanted["dry_run"], self.user)).data)


def _shares(project: Project) -> dict[str, float]:
    shares = shares_of(project)
    return {"test": shares.test, "validation": shares.validation}


def _splits_of(project: Project) -> Response:
    return Response({**_shares(project), "gold": gold_by_split(project), "moving": about_to_move(project)})
