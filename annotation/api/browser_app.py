"""The page that holds the browser app, and its catalogue of translations."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import translation
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page, require_safe
from django.views.i18n import JavaScriptCatalog


@require_safe
@never_cache
@ensure_csrf_cookie
def page(request: HttpRequest) -> HttpResponse:
    """Every page is the same shell; the browser's router takes it from there."""
    shell = (settings.FRONTEND / "index.html").read_text("utf-8")
    language = translation.get_language()
    if language != settings.LANGUAGE_CODE:
        script = f'<script defer src="/catalogues/{language}.js"></script>'
        shell = shell.replace('lang="en"', f'lang="{language}"').replace("<!-- catalogue -->", script)
    return HttpResponse(shell)


@require_safe
@cache_control(no_cache=True)
@gzip_page
@conditional_page
def catalogue(request: HttpRequest, language: str) -> HttpResponse:
    if language not in dict(settings.LANGUAGES):
        raise Http404
    with translation.override(language):
        return JavaScriptCatalog().get(request)
