"""Request times, for the log and for Prometheus."""

import logging
import os
import time
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING

from django.http import HttpRequest, HttpResponse

from annotation.runtime.middleware import View

if TYPE_CHECKING:
    from prometheus_client import Histogram

logger = logging.getLogger(__name__)

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
MEMORY = Path("/dev/shm")
SLOW_SECONDS = 5
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


def share_between_processes() -> str:
    """Call before the server forks, and before prometheus_client is imported: it reads this only then.

    Returns a folder for the caller to remove. Its files are mapped into memory, so on a disk that filled up,
    counting a request would kill the process.
    """
    os.environ[SHARED_FOLDER] = mkdtemp(prefix="platemark-metrics-", dir=MEMORY if MEMORY.is_dir() else None)
    return os.environ[SHARED_FOLDER]


def measure_requests(get_response: View) -> View:
    histogram = _request_seconds()

    def middleware(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - start
        # Labels come from closed sets, or strangers could fill the memory with them.
        route = request.resolver_match.route if request.resolver_match else ""
        method = request.method if request.method in METHODS else ""
        histogram.labels(method, route, response.status_code).observe(seconds)
        level = logging.WARNING if seconds > SLOW_SECONDS else logging.INFO
        logger.log(level, "%s %r %s %.0f ms", method, request.path, response.status_code, seconds * 1000)
        return response

    return middleware


@cache
def _request_seconds() -> "Histogram":
    from prometheus_client import Histogram

    buckets = (0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 10)
    return Histogram(
        "platemark_request_seconds", "Time to answer", ["method", "route", "status"], buckets=buckets
    )
