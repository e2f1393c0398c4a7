"""A project's members and their roles."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project
from annotation.accounts.services import people
from annotation.api.base import View
from annotation.errors import Conflict
from annotation.models import Role, User
from annotation.projects.services import projects
from labeling.errors import InputError
from labeling.messages import phrase

ROLE_NAMES: dict[str, str] = {
    Role.ANNOTATOR: phrase("annotator"),
    Role.REVIEWER: phrase("reviewer"),
    Role.ADMIN: phrase("admin"),
}


class MemberSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="user.id", help_text="The account's.")
    username = serializers.CharField(source="user.username")
    is_active = serializers.BooleanField(source="user.is_active")
    role = serializers.ChoiceField(Role.choices)


class NewMemberSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=64)
    role = serializers.ChoiceField(Role.choices)
    password = serializers.CharField(
        max_length=1000,
        trim_whitespace=False,
        required=False,
        help_text="Give one to create the account too.",
    )
    is_new = serializers.BooleanField(
        default=False, help_text="Answer 409 if they are a member already, and leave their role alone."
    )


class MembersView(View):
    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        members = access_project(self.user, slug, Role.ADMIN).memberships.select_related("user")
        return Response(MemberSerializer(members.order_by("user__username"), many=True).data)

    @extend_schema(request=NewMemberSerializer, responses=MemberSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Add a member, or change a member's role."""
        project, new = access_project(self.user, slug, Role.ADMIN), self.body(NewMemberSerializer)
        if "password" in new:
            user = people.create_user(new["username"], new["password"], by=self.user)
        else:
            user = people.user_named(new["username"])
        if new["is_new"] and (member := project.memberships.filter(user=user).first()):
            raise Conflict(
                "already_member",
                "{name} is already on the team, as {role}.",
                name=user.username,
                role=ROLE_NAMES[member.role],
            )
        _keep_own_role(self.user, user)
        projects.set_role(project, user, Role(new["role"]), by=self.user)
        return Response(MemberSerializer(project.memberships.get(user=user)).data)


class MemberView(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, user_id: int) -> Response:
        project = access_project(self.user, slug, Role.ADMIN)
        member = get_object_or_404(project.memberships, user=user_id)
        _keep_own_role(self.user, member.user)
        projects.set_role(project, member.user, None, by=self.user)
        return Response(status=204)


def _keep_own_role(admin: User, member: User) -> None:
    if member == admin and not admin.is_site_admin:
        raise InputError(
            "own_role", "Ask another admin to change your own role: you could not change it back."
        )
