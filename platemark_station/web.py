"""The local HTTP endpoint."""

import io
import json
import uuid
from collections.abc import Mapping
from typing import Any

from flask import Flask, Response, request
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import Forbidden, HTTPException

from labeling.errors import InputError
from labeling.imaging.limits import MAX_FILE_BYTES
from labeling.imaging.names import clean_name
from labeling.imaging.sources import Entry, Page
from platemark_station.folder import WatchedFolder
from platemark_station.station import Busy, Context, NoModel, Station

LONGEST_TEXT, MOST_TAGS = 64, 20


def create_app(station: Station, folder: WatchedFolder | None = None) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_FILE_BYTES

    @app.before_request
    def refuse_web_pages() -> None:
        """There is no password, so a page open on this PC must not be able to add results."""
        if "Origin" in request.headers:
            raise Forbidden("The station answers programs, not web pages.")

    @app.post("/inspect")
    def inspect() -> Response:
        entry, context = _sent_file(), _sent_context()
        row = station.measure(_chosen_page(entry), context)
        if "error" in row:
            raise InputError(row["error"])
        station.record(row, entry)
        return _json(row)

    @app.get("/status")
    def status() -> Response:
        return _json(station.status() | {"problems": station.problems + (folder.problems if folder else [])})

    @app.errorhandler(InputError)
    def invalid(error: InputError) -> Response:
        status, code = (503, "no_model") if isinstance(error, NoModel) else (400, "invalid")
        return _json({"code": code, "detail": str(error)}, status)

    @app.errorhandler(Busy)
    def busy(_error: Busy) -> Response:
        reply = _json({"code": "busy", "detail": "Too many images are waiting."}, 503)
        reply.headers["Retry-After"] = "1"
        return reply

    @app.errorhandler(HTTPException)
    def other(error: HTTPException) -> Response:
        return _json({"code": error.name.lower().replace(" ", "_"), "detail": error.description}, error.code)

    return app


def _parameters() -> MultiDict[str, str]:
    """curl calls any body a form unless it is told otherwise, so only a multipart one counts."""
    return request.values if request.mimetype == "multipart/form-data" else request.args


def _sent_file() -> Entry:
    """The form field `file`, or else the whole body."""
    if request.mimetype != "multipart/form-data":
        name, content = "image", request.get_data()
    elif len(files := request.files.getlist("file")) == 1:
        name, content = files[0].filename or "image", files[0].read()
    else:
        raise InputError("Send one image, in the field `file`.")
    return Entry(clean_name(_parameters().get("name") or name), lambda: io.BytesIO(content))


def _sent_context() -> Context:
    if unknown := set(_parameters()) - {"id", "name", "page", "serial", "view", "product", "tag"}:
        raise InputError(f"There is no parameter called {min(unknown)!r}.")
    serial, view, product = (_parameters().get(name, "").strip() for name in ("serial", "view", "product"))
    tags = tuple(filter(None, map(str.strip, _parameters().getlist("tag"))))
    if not all(len(text) <= LONGEST_TEXT and text.isprintable() for text in (serial, view, product, *tags)):
        raise InputError(f"A serial, view, product or tag is at most {LONGEST_TEXT} printable characters.")
    if len(tags) > MOST_TAGS:
        raise InputError(f"An image has at most {MOST_TAGS} tags.")
    try:
        id = uuid.UUID(_parameters()["id"]) if "id" in _parameters() else uuid.uuid4()
    except ValueError:
        raise InputError("`id` must be a UUID.") from None
    return Context(id, serial, view, product, tags)


def _chosen_page(entry: Entry) -> Page:
    number = _parameters().get("page", type=int)
    # A page that is no number is as wrong as page 0.
    return Page.chosen(entry, 0 if number is None and "page" in _parameters() else number)


def _json(value: Mapping[str, Any], status: int | None = 200) -> Response:
    return Response(json.dumps(value), status, mimetype="application/json")
