"""What the OpenAPI schema says beyond what it finds in the views."""

from typing import Any

from drf_spectacular.openapi import AutoSchema


class SchemaBySubject(AutoSchema):
    def get_tags(self) -> list[str]:
        """The view's folder. By their paths, two thirds of the operations would be under `projects`."""
        return [type(self.view).__module__.split(".")[1]]


def _text(description: str) -> dict[str, str]:
    return {"type": "string", "description": description}


ERROR = {
    "type": "object",
    "description": "A conflict also has the fields that its code needs, such as the other tab's `draft`.",
    "properties": {
        "code": _text("The kind of refusal. It is the same in every language."),
        "detail": _text("For people, in the language of `Accept-Language`."),
        "reason": _text("The exact cause, where `code` covers several."),
        "params": {"type": "object", "description": "With `reason`, the values in `detail`."},
    },
    "required": ["code", "detail"],
    "additionalProperties": True,
}


def add_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Any operation may be refused, and always in the same form."""
    result["components"]["schemas"]["Error"] = ERROR
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"]["default"] = {
                "description": "A refusal or a failure.",
                "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
            }
    return result
