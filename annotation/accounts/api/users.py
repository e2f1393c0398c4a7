"""Accounts, which site admins manage."""

from django.db.models import Count
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import require_site_admin
from annotation.accounts.services import people
from annotation.api.base import View
from annotation.models import User


class UserSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(max_length=64)
    password = serializers.CharField(max_length=1000, trim_whitespace=False, write_only=True)
    is_site_admin = serializers.BooleanField(default=False)
    is_active = serializers.BooleanField(read_only=True)
    sign_on = serializers.ChoiceField(User.SignOn.values, read_only=True)


class ListedUserSerializer(UserSerializer):
    token_count = serializers.IntegerField(read_only=True)


class UserChangeSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=64)
    password = serializers.CharField(max_length=1000, trim_whitespace=False)
    is_site_admin = serializers.BooleanField()
    is_active = serializers.BooleanField()


class UsersView(View):
    @extend_schema(responses=ListedUserSerializer(many=True))
    def get(self, request: Request) -> Response:
        require_site_admin(self.user)
        users = User.objects.annotate(token_count=Count("tokens")).order_by("username")
        return Response(ListedUserSerializer(users, many=True).data)

    @extend_schema(request=UserSerializer, responses={201: UserSerializer})
    def post(self, request: Request) -> Response:
        require_site_admin(self.user)
        user = people.create_user(**self.body(UserSerializer), by=self.user)
        return Response(UserSerializer(user).data, status=201)


class UserView(View):
    @extend_schema(request=UserChangeSerializer, responses=UserSerializer)
    def patch(self, request: Request, user_id: int) -> Response:
        """Reset a password, rename or deactivate an account, or appoint a site admin.

        A reset or a deactivation ends the account's sign-ins and tokens for good.
        """
        require_site_admin(self.user)
        user, change = get_object_or_404(User, pk=user_id), self.body(UserChangeSerializer, partial=True)
        people.update_user(user, by=self.user, **change)
        return Response(UserSerializer(user).data)
