"""Every error has a `code` for programs and a `detail` for people, in the language that they asked for."""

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

from annotation.errors import Busy, Conflict, Forbidden, TooManyAttempts, Unavailable
from annotation.locale.translation import word
from annotation.models import Project, Round, Sample, Seat
from labeling.errors import InputError
from labeling.messages import Message, code_of

logger = logging.getLogger(__name__)

NOT_FOUND = Message("not_found", "Not found.")
DATABASE_FAILED = Message("unavailable", "The database cannot be reached or written. Try again shortly.")


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case InputError():
            return _reply(400, error.message, code="invalid")
        case DjangoValidationError():
            return _reply(400, " ".join(error.messages), code="invalid")
        case exceptions.ValidationError():
            return _reply(400, " ".join(_sentences(error.detail)), code="invalid", fields=error.detail)
        case TooManyFilesSent():
            most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
            message = Message("too_many_files", "Send at most {most:,} files at once, or a zip.", most=most)
            return _reply(400, message, code="invalid")
        case Forbidden():
            return _reply(403, error.message, code="permission_denied")
        case Conflict():
            return Response({"code": error.code, "detail": error.message, **error.details}, status=409)
        case Project.DoesNotExist() | Sample.DoesNotExist() | Round.DoesNotExist() | Seat.DoesNotExist():
            # It was deleted while the request waited for its lock.
            return _reply(404, NOT_FOUND)
        case Busy() | Unavailable():
            response = _reply(429 if isinstance(error, Busy) else 503, error.message)
            response["Retry-After"] = 1
            return response
        case TooManyAttempts():
            response = _reply(429, error.message)
            response["Retry-After"] = round(error.wait_seconds)
            return response
        case OSError(errno=errno.ENOSPC):
            return _reply(507, Message("disk_full", "The server's disk is full. Nothing was saved."))
        case OperationalError() | InterfaceError():
            logger.error("The database failed: %s", error)
            return handle(Unavailable(DATABASE_FAILED), context)
    standard = exception_handler(error, context)
    if standard is not None:
        standard.data = _standard_body(error, standard)
    return standard


def _standard_body(error: Exception, standard: Response) -> dict[str, Any]:
    if standard.status_code == 404:
        return _body(NOT_FOUND, "not_found")
    # DRF's exceptions turn a message into plain text and take its code, but keep it among their arguments.
    if error.args and isinstance(error.args[0], Message):
        return _body(error.args[0], getattr(error, "default_code", "permission_denied"))
    return _body(standard.data["detail"], standard.data["detail"].code)


def not_found(request: HttpRequest, exception: Exception) -> JsonResponse:
    lacks_slash = is_valid_path(f"{request.path_info}/")
    message = Message("not_found", "End the path with a slash.") if lacks_slash else NOT_FOUND
    return JsonResponse({"code": message.code, "detail": word(message)}, status=404)


def server_error(request: HttpRequest) -> JsonResponse:
    message = Message("server_error", "The server failed. Its log has the cause.")
    return JsonResponse({"code": message.code, "detail": word(message)}, status=500)


def _reply(status: int, message: str, code: str = "", **more: Any) -> Response:
    return Response(_body(message, code or code_of(message)) | more, status=status)


def _body(message: str, code: str) -> dict[str, Any]:
    body: dict[str, Any] = {"code": code, "detail": message}
    if isinstance(message, Message) and message.code not in ("", code):
        body |= {"reason": message.code, "params": message.params}
    return body


def _sentences(detail: object, where: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _sentences(inner, where if name == "non_field_errors" else f"{where} {name}".strip())
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, where)
    else:
        yield f"{where}: {detail}" if where else str(detail)
