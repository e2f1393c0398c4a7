"""One's own language."""

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import View
from annotation.projects.queries.onboarding import chosen_language
from annotation.projects.services import onboarding


class PreferencesSerializer(serializers.Serializer):
    language = serializers.ChoiceField(
        settings.LANGUAGES, allow_blank=True, help_text="Of the browser app. Blank follows the browser."
    )
    languages = serializers.DictField(
        child=serializers.CharField(), read_only=True, help_text="Each that can be chosen, by its own name."
    )


class PreferencesView(View):
    @extend_schema(responses=PreferencesSerializer)
    def get(self, request: Request) -> Response:
        preferences = {"language": chosen_language(self.user), "languages": dict(settings.LANGUAGES)}
        return Response(PreferencesSerializer(preferences).data)

    @extend_schema(request=PreferencesSerializer, responses=PreferencesSerializer)
    def put(self, request: Request) -> Response:
        onboarding.choose_language(self.user, **self.body(PreferencesSerializer))
        return self.get(request)
