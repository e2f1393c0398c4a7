from typing import Any

from labeling.errors import Refusal
from labeling.messages import Message, Template, code_of


class Conflict(Refusal):
    """The request was sound, but things have moved on. The reply has its `code`, and each parameter."""

    def __init__(self, code_or_message: str, template: Template | None = None, /, **details: Any) -> None:
        super().__init__(code_or_message, template, **details)
        self.code = code_of(self.message)
        self.details = details


class Forbidden(Refusal):
    """The caller may know of this, but may not do it."""


class Busy(Refusal):
    """A queue is full. The reply is 429, and the same request may work in a moment."""


class Unavailable(Refusal):
    """Something that the request needs did not answer in time. The reply is 503."""


class TooManyAttempts(Refusal):
    def __init__(self, wait_seconds: float) -> None:
        minutes = wait_seconds / 60
        super().__init__(
            Message(
                "throttled", "Too many failed attempts. Try again in {minutes:.0f} minutes.", minutes=minutes
            )
        )
        self.wait_seconds = wait_seconds
