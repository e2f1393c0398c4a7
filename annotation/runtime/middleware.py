from collections.abc import Callable
from contextlib import suppress

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]

MAX_DISCARDED_MEGABYTES = 256
UNKNOWN_HOST = "Platemark does not answer to this host name. Add it to PLATEMARK_ALLOWED_HOSTS, and restart."
POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def restrict_hosts_and_sources(get_response: View) -> View:
    """Answer only to our own host names, and let pages load nothing from elsewhere."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            return HttpResponse(UNKNOWN_HOST, "text/plain", status=400)
        response = get_response(request)
        response.headers["Content-Security-Policy"] = POLICY
        return response

    return middleware


def drain_refused_uploads(get_response: View) -> View:
    """A client that is still sending sees a broken connection instead of the reason for a refusal."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code >= 400:
            with suppress(OSError):
                for _ in range(MAX_DISCARDED_MEGABYTES):
                    if not request.read(2**20):
                        break
        return response

    return middleware
