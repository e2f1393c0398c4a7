"""API tokens: one's own, and for site admins everyone's."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import require_site_admin
from annotation.accounts.services import people
from annotation.api.base import View
from annotation.models import ApiToken, User


class TokenSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    created_at = serializers.DateTimeField(read_only=True)


class NewTokenSerializer(TokenSerializer):
    secret = serializers.CharField(help_text="Shown this once.")


class TokensView(View):
    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(TokenSerializer(self.user.tokens.order_by("id"), many=True).data)

    @extend_schema(request=TokenSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        token, secret = people.create_token(self.user, **self.body(TokenSerializer), by=self.user)
        return Response({**TokenSerializer(token).data, "secret": secret}, status=201)


class TokenView(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        """Revoke a token."""
        people.revoke_token(get_object_or_404(self.user.tokens, pk=token_id), self.user)
        return Response(status=204)


class UserTokensView(View):
    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request, user_id: int) -> Response:
        """An account's tokens, without their secrets."""
        require_site_admin(self.user)
        tokens = get_object_or_404(User, pk=user_id).tokens.order_by("id")
        return Response(TokenSerializer(tokens, many=True).data)


class UserTokenView(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, user_id: int, token_id: int) -> Response:
        """Revoke a token of any account."""
        require_site_admin(self.user)
        people.revoke_token(get_object_or_404(ApiToken, pk=token_id, user=user_id), self.user)
        return Response(status=204)
