"""Projects and their settings."""

from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import ROLE_FOR_TASK, access_project, require_site_admin, role_in, visible_projects
from annotation.api.base import View
from annotation.api.fields import NumberField
from annotation.api.stale import refuse_if_stale, was_field
from annotation.models import Project, Role, User
from annotation.projects.services import projects
from annotation.workflow.queries.tasks import waiting_for
from labeling.kinds import KIND_NAMES
from labeling.workflow.policy import PRESETS


class PolicySerializer(serializers.Serializer):
    experts = serializers.IntegerField(min_value=1, max_value=7)
    voters = serializers.IntegerField(min_value=0, max_value=7)
    max_depth = serializers.IntegerField(min_value=1, max_value=5)
    max_rounds = serializers.IntegerField(min_value=1, max_value=5)
    across_tolerance = NumberField(min_value=0.01, max_value=0.6)
    along_tolerance = NumberField(min_value=0.01, max_value=10)
    box_tolerance = NumberField(min_value=0.01, max_value=1)
    tolerance_floor_px = NumberField(min_value=0.1, max_value=100)
    audit_share = NumberField(min_value=0, max_value=1)
    check_share = NumberField(min_value=0, max_value=0.5)
    lease_minutes = serializers.IntegerField(min_value=1, max_value=24 * 60)


class ClassSerializer(serializers.Serializer):
    key = serializers.CharField(max_length=200, required=False, help_text="Leave it out to add a class.")
    name = serializers.CharField(max_length=100)
    retired = serializers.BooleanField(read_only=True)


class AttributeSerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField()
    group = serializers.CharField(allow_null=True)
    excludes = serializers.ListField(
        child=serializers.CharField(), help_text="Keys that cannot hold with it."
    )


class ProjectSerializer(serializers.Serializer):
    slug = serializers.CharField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(KIND_NAMES)
    geometry = serializers.ChoiceField(["point", "box"])
    classes = ClassSerializer(many=True)
    classes_editable = serializers.BooleanField()
    attributes = AttributeSerializer(many=True)
    ignored_rules = serializers.ListField(child=serializers.CharField())
    guidelines = serializers.CharField()
    policy = PolicySerializer()
    role = serializers.ChoiceField(Role.choices, help_text="The caller's.")


class NewProjectSerializer(serializers.Serializer):
    slug = serializers.SlugField(max_length=64)
    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    kind = serializers.ChoiceField(KIND_NAMES, default=KIND_NAMES[0])
    preset = serializers.ChoiceField(list(PRESETS), default="paper")


class ProjectChangeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, required=False)
    guidelines = serializers.CharField(max_length=50_000, allow_blank=True, required=False)
    policy = PolicySerializer(partial=True, required=False)
    classes = serializers.ListField(child=ClassSerializer(), max_length=projects.MAX_CLASSES, required=False)
    was = was_field()


class QueuesSerializer(serializers.Serializer):
    label = serializers.IntegerField()  # type: ignore[assignment]
    vote = serializers.IntegerField(required=False)
    adjudicate = serializers.IntegerField(required=False)


class ProjectsView(View):
    @extend_schema(responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(
            [_described(project, self.user) for project in visible_projects(self.user).order_by("name")]
        )

    @extend_schema(request=NewProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        require_site_admin(self.user)
        new = self.body(NewProjectSerializer)
        project = projects.create_project(policy=PRESETS[new.pop("preset")], owner=self.user, **new)
        return Response(_described(project, self.user), status=201)


class ProjectView(View):
    @extend_schema(responses=ProjectSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(_described(access_project(self.user, slug), self.user))

    @extend_schema(request=ProjectChangeSerializer, responses=ProjectSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        change = self.body(ProjectChangeSerializer, partial=True)
        if any("name" not in entry for entry in change.get("classes", ())):
            raise serializers.ValidationError({"classes": "Every class needs a name."})
        with transaction.atomic():
            # So that another admin's change of other settings is not written over.
            projects.lock(project)
            refuse_if_stale(change.get("was", {}), _described(project, self.user), change)
            if "classes" in change:
                projects.set_classes(project, change["classes"])
            if "policy" in change:
                projects.set_policy(project, replace(project.policy, **change["policy"]))
            projects.describe(
                project, change.get("name", project.name), change.get("guidelines", project.guidelines)
            )
        return Response(_described(project, self.user))


class QueuesView(View):
    @extend_schema(responses=QueuesSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """How many images wait for the caller, for each task that their role allows."""
        project = access_project(self.user, slug)
        role = role_in(self.user, project)
        tasks = [task for task, needed in ROLE_FOR_TASK.items() if role and role.includes(needed)]
        return Response(waiting_for(project, self.user, tasks))


class PolicyPresetsView(View):
    @extend_schema(responses=inline_serializer("Presets", {name: PolicySerializer() for name in PRESETS}))
    def get(self, request: Request) -> Response:
        return Response(PRESETS)


def _described(project: Project, user: User) -> dict[str, Any]:
    kind = project.kind
    return {
        "slug": project.slug,
        "name": project.name,
        "kind": kind.name,
        "geometry": kind.geometry,
        "classes": project.classes,
        "classes_editable": kind.classes_editable,
        "attributes": [
            {"key": one.key, "name": one.name, "group": one.group, "excludes": kind.excluded_by(one)}
            for one in kind.attributes
        ],
        "ignored_rules": project.ignored_rules,
        "guidelines": project.guidelines,
        "policy": asdict(project.policy),
        "role": role_in(user, project),
    }
