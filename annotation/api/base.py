"""What every resource is built from."""

from typing import Any

from django.urls import register_converter
from django.urls.converters import IntConverter
from rest_framework import serializers
from rest_framework.views import APIView

from annotation.models import User


class IdConverter(IntConverter):
    """`<id:name>`: a number that fits the database's keys."""

    regex = "[0-9]{1,18}"


register_converter(IdConverter, "id")


class View(APIView):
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
