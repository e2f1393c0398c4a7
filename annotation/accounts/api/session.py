"""Signing in and out, and creating the first admin."""

from django.conf import settings
from django.contrib.auth import login, logout, update_session_auth_hash
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts.api.sign_on import PROBLEM
from annotation.accounts.api.users import UserSerializer
from annotation.accounts.services import people, sign_in
from annotation.api.base import View
from labeling.messages import unpack


class CredentialsSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=64)
    password = serializers.CharField(max_length=1000, trim_whitespace=False)


class SetupSerializer(CredentialsSerializer):
    code = serializers.CharField(max_length=100)


class PasswordChangeSerializer(serializers.Serializer):
    current = serializers.CharField(max_length=1000, trim_whitespace=False)
    password = serializers.CharField(max_length=1000, trim_whitespace=False)
    revoke_tokens = serializers.BooleanField(default=False, help_text="Also revoke all of one's API tokens.")


class SessionSerializer(serializers.Serializer):
    user = UserSerializer(allow_null=True)
    needs_setup = serializers.BooleanField()
    sign_on_url = serializers.CharField(required=False, help_text="Only where OpenID Connect is set up.")
    sign_on_problem = serializers.CharField(required=False, help_text="Why it just failed. Given once.")


class PublicView(View):
    permission_classes = [AllowAny]

    def session(self) -> Response:
        user = self.request.user if self.request.user.is_authenticated else None
        state: dict[str, object] = {"user": user, "needs_setup": people.setup_code() is not None}
        if settings.OIDC:
            state["sign_on_url"] = reverse("sign-on")
        if PROBLEM in self.request.session:
            state["sign_on_problem"] = unpack(self.request.session.pop(PROBLEM))
        return Response(SessionSerializer(state).data)


class SessionView(PublicView):
    @extend_schema(responses=SessionSerializer)
    def get(self, request: Request) -> Response:
        """Who is signed in, if anyone."""
        return self.session()

    @extend_schema(request=CredentialsSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        """Sign a browser in. Programs use a token instead."""
        # DRF checks this only for those signed in, which would let another site choose the account.
        SessionAuthentication().enforce_csrf(request)
        user = sign_in.check_credentials(**self.body(CredentialsSerializer), address=_address(request))
        login(request, user)
        return self.session()

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Sign out."""
        logout(request)
        return Response(status=204)


class SetupView(PublicView):
    @extend_schema(request=SetupSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        """Create the first site admin, with the code that the server printed."""
        login(request, people.create_first_admin(**self.body(SetupSerializer)))
        return self.session()


class PasswordView(View):
    @extend_schema(request=PasswordChangeSerializer, responses={204: None})
    def put(self, request: Request) -> Response:
        """Change one's own password."""
        change = self.body(PasswordChangeSerializer)
        people.require_local(self.user)
        sign_in.check_credentials(self.user.username, change["current"], _address(request))
        people.change_password(self.user, change["password"], revoke_tokens=change["revoke_tokens"])
        update_session_auth_hash(request, self.user)
        return Response(status=204)


def _address(request: Request) -> str:
    if settings.SECURE_PROXY_SSL_HEADER and (forwarded := request.META.get("HTTP_X_FORWARDED_FOR")):
        # Only the last entry is our proxy's word.
        return str(forwarded.rpartition(",")[2].strip()[:64])
    return str(request.META.get("REMOTE_ADDR", ""))
