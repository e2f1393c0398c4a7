"""Every error is `{"code", "detail"}`: a word for programs and a sentence for people."""

import errno
import logging
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.core.exceptions import ValidationError as DjangoValidationError
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, JsonResponse
from django.urls import is_valid_path
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.errors import Conflict, TooManyAttempts
from labeling.errors import InputError

logger = logging.getLogger(__name__)


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case InputError():
            return _reply(400, "invalid", str(error))
        case DjangoValidationError():
            return _reply(400, "invalid", " ".join(error.messages))
        case exceptions.ValidationError():
            return _reply(400, "invalid", " ".join(_sentences(error.detail)), fields=error.detail)
        case TooManyFilesSent():
            most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
            return _reply(400, "invalid", f"Send at most {most:,} files at once, or a zip.")
        case Conflict():
            return _reply(409, error.code, str(error), **error.details)
        case TooManyAttempts():
            response = _reply(429, "throttled", str(error))
            response["Retry-After"] = round(error.wait_seconds)
            return response
        case OSError(errno=errno.ENOSPC):
            return _reply(507, "disk_full", "The server's disk is full. Nothing was saved.")
        case OperationalError() | InterfaceError():
            logger.error("The database failed: %s", error)
            return _reply(503, "unavailable", "The database cannot be reached or written. Try again shortly.")
    standard = exception_handler(error, context)
    if standard is not None:
        detail = standard.data["detail"]
        standard.data = {
            "code": detail.code,
            "detail": "Not found." if standard.status_code == 404 else detail,
        }
    return standard


def not_found(request: HttpRequest, exception: Exception) -> JsonResponse:
    detail = "End the path with a slash." if is_valid_path(f"{request.path_info}/") else "Not found."
    return JsonResponse({"code": "not_found", "detail": detail}, status=404)


def server_error(request: HttpRequest) -> JsonResponse:
    return JsonResponse(
        {"code": "server_error", "detail": "The server failed. Its log has the cause."}, status=500
    )


def _reply(status: int, code: str, detail: str, **more: Any) -> Response:
    return Response({"code": code, "detail": detail, **more}, status=status)


def _sentences(detail: object, where: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _sentences(inner, where if name == "non_field_errors" else f"{where} {name}".strip())
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, where)
    else:
        yield f"{where}: {detail}" if where else str(detail)
