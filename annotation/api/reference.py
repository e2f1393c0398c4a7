"""The OpenAPI schema, and a reference for it that needs no network."""

from functools import cache
from typing import Any

from django.urls import path
from django.utils.translation import get_language
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from annotation.accounts.api.authentication import TokenAuthentication


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class OnceGenerator(SchemaGenerator):
    """Anyone may ask for the schema, and working it out takes a second."""

    def get_schema(self, request: Any = None, public: bool = False) -> dict[str, Any]:
        return _schema_in(get_language())


@cache
def _schema_in(_language: str) -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(generator_class=OnceGenerator), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="schema", template_name="api_reference.html")),
]
