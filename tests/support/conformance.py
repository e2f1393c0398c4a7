"""Every JSON reply in any test is checked against the OpenAPI schema, which may leave no field out."""

import json
import re
import threading
from functools import cache

import jsonschema_rs
from drf_spectacular.generators import SchemaGenerator

mismatches = []
# A live server answers in several threads, and only one may generate the schema.
_generating = threading.Lock()


def check_replies(get_response):
    def middleware(request):
        response = get_response(request)
        match = request.resolver_match
        if match and match.route.startswith("api/") and hasattr(response, "data"):
            path = "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", match.route)
            for fault in _faults(path, request.method.lower(), response):
                mismatches.append(f"{request.method} {path} {response.status_code}: {fault}")
        return response

    return middleware


def _faults(path, method, response):
    with _generating:
        operation = _schema()["paths"].get(path, {}).get(method)
    if operation is None:
        return
    status = str(response.status_code) if response.status_code < 400 else "default"
    if status not in operation["responses"]:
        yield "the schema does not list this status"
    elif "content" not in operation["responses"][status]:
        if response.content:
            yield "the schema says that there is no body"
    elif response["Content-Type"] == "application/json":
        for error in _validator(path, method, status).iter_errors(json.loads(response.content)):
            yield f"at /{'/'.join(map(str, error.instance_path))}: {error.message[-300:]}"


@cache
def _schema():
    return json.loads(json.dumps(SchemaGenerator().get_schema(public=True), default=str))


@cache
def _validator(path, method, status):
    reply = _schema()["paths"][path][method]["responses"][status]["content"]["application/json"]["schema"]
    return jsonschema_rs.Draft7Validator(
        {"allOf": [_strict(reply)], "components": _components()}, validate_formats=False
    )


@cache
def _components():
    return _strict(_schema()["components"])


def _strict(node):
    """As JSON Schema, which has no `nullable`, and closed to fields that are not described."""
    if isinstance(node, list):
        return [_strict(inner) for inner in node]
    if not isinstance(node, dict):
        return node
    node = {key: _strict(inner) for key, inner in node.items()}
    if node.get("type") == "object" and "properties" in node:
        node.setdefault("additionalProperties", False)
    if node.get("nullable") is True:
        return {"if": {"type": "null"}, "else": node}
    return node
