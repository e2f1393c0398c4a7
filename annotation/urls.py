from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import include, path, re_path
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe


@require_safe
@never_cache
@ensure_csrf_cookie
def browser_app(request: HttpRequest) -> HttpResponse:
    """Every page is the same shell; the browser's router takes it from there."""
    return HttpResponse((settings.FRONTEND / "index.html").read_bytes())


urlpatterns = [
    path("api/", include("annotation.api.urls")),
    re_path(r"^(?!api/|static/)", browser_app),
]
handler404 = "annotation.api.errors.not_found"
handler500 = "annotation.api.errors.server_error"
