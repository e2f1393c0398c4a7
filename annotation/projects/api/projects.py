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
from annotation.locale.translation import word
from annotation.models import Onboarding, Project, Role, User
from annotation.projects.queries.onboarding import onboarding_of
from annotation.projects.services import guidelines, projects
from annotation.workflow.queries.tasks import waiting_for
from labeling.errors import InputError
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
    key = serializers.CharField()
    name = serializers.CharField()
    retired = serializers.BooleanField()


class ClassChangeSerializer(serializers.Serializer):
    key = serializers.CharField(max_length=200, required=False, help_text="Leave it out to add a class.")
    name = serializers.CharField(max_length=100)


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
    is_archived = serializers.BooleanField(help_text="Nothing in an archived project can be changed.")
    ignored_rules = serializers.ListField(child=serializers.CharField())
    guidelines = serializers.CharField(help_text="Markdown.")
    guidelines_version = serializers.IntegerField()
    guidelines_unseen = serializers.BooleanField(help_text="The caller has not been shown this version.")
    practice_done = serializers.BooleanField(help_text="By the caller.")
    policy = PolicySerializer()
    role = serializers.ChoiceField(Role.choices, help_text="The caller's.")


class NewProjectSerializer(serializers.Serializer):
    slug = serializers.SlugField(max_length=64)
    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    kind = serializers.ChoiceField(KIND_NAMES, default=KIND_NAMES[0])
    preset = serializers.ChoiceField(list(PRESETS), default="paper")


class ProjectChangeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, required=False)
    guidelines = serializers.CharField(max_length=guidelines.MAX_LENGTH, allow_blank=True, required=False)
    policy = PolicySerializer(partial=True, required=False)
    classes = serializers.ListField(
        child=ClassChangeSerializer(), max_length=projects.MAX_CLASSES, required=False
    )
    was = was_field()


class QueuesSerializer(serializers.Serializer):
    label = serializers.IntegerField()  # type: ignore[assignment]
    vote = serializers.IntegerField(required=False)
    adjudicate = serializers.IntegerField(required=False)


class ProjectsView(View):
    @extend_schema(responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        roles = dict(self.user.memberships.values_list("project", "role"))
        onboardings = {onboarding.project_id: onboarding for onboarding in self.user.onboardings.all()}
        return Response(
            [
                _description(
                    project,
                    Role.ADMIN if self.user.is_site_admin else roles.get(project.pk, Role.ANNOTATOR),
                    onboardings.get(project.pk) or Onboarding(),
                )
                for project in visible_projects(self.user).order_by("name")
            ]
        )

    @extend_schema(request=NewProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        require_site_admin(self.user)
        new = self.body(NewProjectSerializer)
        project = projects.create_project(
            policy=PRESETS[new.pop("preset")], owner=self.user, with_guidelines=True, **new
        )
        return Response(_described(project, self.user), status=201)


class ProjectView(View):
    @extend_schema(responses=ProjectSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(_described(access_project(self.user, slug), self.user))

    @extend_schema(request=ProjectChangeSerializer, responses=ProjectSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        change = self.body(ProjectChangeSerializer, partial=True)
        with transaction.atomic():
            # So that another admin's change of other settings is not written over.
            projects.lock(project)
            refuse_if_stale(change.get("was", {}), _described(project, self.user), change)
            if "classes" in change:
                projects.set_classes(project, _untranslated(project, change["classes"]), by=self.user)
            if "policy" in change:
                projects.set_policy(project, replace(project.policy, **change["policy"]), by=self.user)
            if "name" in change:
                projects.rename(project, change["name"], by=self.user)
            if "guidelines" in change:
                guidelines.save(project, change["guidelines"], self.user)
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
    return _description(project, role_in(user, project), onboarding_of(project, user))


def _description(project: Project, role: str | None, onboarding: Onboarding) -> dict[str, Any]:
    """Already worded, so that what a form was shown can be compared with it."""
    kind, names = project.kind, project.shown_class_names
    return {
        "slug": project.slug,
        "name": project.name,
        "kind": kind.name,
        "geometry": kind.geometry,
        "classes": [{**entry, "name": word(names[entry["key"]])} for entry in project.classes],
        "classes_editable": kind.classes_editable,
        "attributes": [
            {"key": one.key, "name": one.name, "group": one.group, "excludes": kind.excluded_by(one)}
            for one in kind.attributes
            if not one.is_retired
        ],
        "is_archived": project.archived_at is not None,
        "ignored_rules": project.ignored_rules,
        "guidelines": word(project.guidelines),
        "guidelines_version": project.guidelines_version,
        "guidelines_unseen": bool(project.guidelines)
        and onboarding.guidelines_seen < project.guidelines_version,
        "practice_done": onboarding.practice_done,
        "policy": asdict(project.policy),
        "role": role,
    }


def _untranslated(project: Project, classes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A built-in name that comes back as it was shown has not been changed, whatever the language."""
    if any("name" not in entry for entry in classes):
        raise InputError("class_unnamed", "Every class needs a name.")
    stored = {word(name): project.class_names[key] for key, name in project.shown_class_names.items()}
    return [{**entry, "name": stored.get(entry["name"], entry["name"])} for entry in classes]
