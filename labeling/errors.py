from typing import Any

from labeling.messages import Message, Template


class Refusal(Exception):
    """An error whose `message` is written for a person. `str(error)` is that message, code and all.

    Give it a code, a template and parameters, as for a `Message`, or give it a finished message.
    """

    def __init__(self, code_or_message: str, template: Template | None = None, /, **params: Any) -> None:
        self.message = code_or_message if template is None else Message(code_or_message, template, **params)
        super().__init__(self.message)


class InputError(Refusal, ValueError):
    """Something a person supplied cannot be used."""
