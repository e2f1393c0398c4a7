"""The page that holds the browser app, its catalogue of translations, and how its files are sent."""

from collections.abc import Callable

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.template import Context, Template
from django.utils import translation
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page, require_safe
from django.views.i18n import JavaScriptCatalog

from annotation.locale.translation import word
from annotation.models import User
from annotation.projects.queries.onboarding import chosen_language
from labeling.messages import phrase

# The stylesheet shows it where a feature that first came with these versions is missing.
OLD_BROWSER = phrase(
    "This browser is too old for Platemark. Use at least Chrome or Edge 111, Firefox 121 or Safari 16.2."
)
NO_SCRIPT = phrase("Platemark needs JavaScript.")


@require_safe
@never_cache
@ensure_csrf_cookie
def page(request: HttpRequest) -> HttpResponse:
    """Every page is the same shell; the browser's router takes it from there."""
    user = request.user
    language = (chosen_language(user) if isinstance(user, User) else "") or str(translation.get_language())
    translation.activate(language)
    texts = {"language": language, "old_browser": word(OLD_BROWSER), "no_script": word(NO_SCRIPT)}
    shell: str = Template((settings.FRONTEND / "index.html").read_text("utf-8")).render(Context(texts))
    if language != settings.LANGUAGE_CODE:
        shell = shell.replace(
            "<!-- catalogue -->", f'<script defer src="/catalogues/{language}.js"></script>'
        )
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


def compress_static_files(get_response: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """The app is served as written, comments and all, so it is worth compressing."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path.startswith(str(settings.STATIC_URL)):
            return get_response(request)
        # Compressing marks an ETag as weak, and WhiteNoise knows it only as it gave it out.
        if etag := request.META.get("HTTP_IF_NONE_MATCH"):
            request.META["HTTP_IF_NONE_MATCH"] = etag.removeprefix("W/")
        response = get_response(request)
        # Even nothing has a body once it is compressed, which a 304 may not have.
        return gzip_page(lambda _: response)(request) if response.status_code == 200 else response

    return middleware
