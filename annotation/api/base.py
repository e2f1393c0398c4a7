"""What every resource is built from."""

from typing import Any

from django.urls import register_converter
from django.urls.converters import IntConverter
from rest_framework import serializers
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.views import APIView

from annotation.api.permissions import NotArchived
from annotation.models import User
from labeling.messages import Message


class IdConverter(IntConverter):
    """`<id:name>`: a number that fits the database's keys."""

    regex = "[0-9]{1,18}"


register_converter(IdConverter, "id")


class AnyAccept(DefaultContentNegotiation):
    """Each endpoint has one representation, so a client that asks for an image or for text gets it."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class View(APIView):
    content_negotiation_class = AnyAccept
    permission_classes = [IsAuthenticated, NotArchived]

    def perform_authentication(self, request: Request) -> None:
        """A browser's tabs share one cookie, so each names the account that it shows."""
        user, shown = request.user, request.headers.get("X-Platemark-User")
        if shown and user.is_authenticated and shown != str(user.pk):
            raise AuthenticationFailed(
                Message("other_account", "This browser is now signed in as someone else.")
            )

    @property
    def user(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    def body(self, serializer: type[serializers.Serializer], *, partial: bool = False) -> dict[str, Any]:
        return _validated(serializer(data=self.request.data, partial=partial))

    def query(self, serializer: type[serializers.Serializer]) -> dict[str, Any]:
        return _validated(serializer(data=self.request.query_params))


def _validated(serializer: serializers.Serializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
