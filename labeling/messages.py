"""Text for people that is translated only at the edge, where the reader's language is known.

A `Message` is its English text, so commands, logs and files use it like any string. It also remembers its
code, template and parameters, from which the API words it in another language. Joining or formatting it into
another string forgets them: pass it as a parameter of another message instead.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from gettext import NullTranslations
from numbers import Integral, Real
from string import Formatter
from typing import Any, Self

# A pair is the singular and the plural, chosen by the parameter `count`.
Template = str | tuple[str, str]

# What joins a list, by the format that follows its name. Each is translated like any other text.
SEPARATORS = {"": ", ", ";": "; ", " ": " "}

# Begins a stored message, as it begins each record of a JSON text sequence (RFC 7464).
_RECORD = "\x1e"


@dataclass(frozen=True)
class Language(Formatter):
    """How one language words templates, and writes the numbers and lists in them."""

    translations: NullTranslations
    decimal_mark: str = "."
    thousands_mark: str = ","

    def word(self, template: Template, params: dict[str, Any]) -> str:
        if isinstance(template, tuple):
            return self.vformat(self.translations.ngettext(*template, params["count"]), (), params)
        text = self.translations.gettext(template) if template else ""
        return self.vformat(text, (), params) if params else text

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Message):
            return self.word(value.template, value.params)
        if isinstance(value, list):
            separator = self.translations.gettext(SEPARATORS.get(format_spec, SEPARATORS[""]))
            item_spec = "" if format_spec in SEPARATORS else format_spec
            return separator.join(self.format_field(item, item_spec) for item in value)
        text = format(value, format_spec)
        if isinstance(value, Real):
            return text.translate({ord("."): self.decimal_mark, ord(","): self.thousands_mark})
        return text


ENGLISH = Language(NullTranslations())


class Message(str):
    """`Message("too_many_steps", "Training takes at most {most:,} steps.", most=500)`.

    The code is for programs, and stays when the wording changes. A parameter is text, a number, another
    message, an error, or a list of these. `{names}` joins a list by commas, `{reasons:;}` by semicolons, and
    `{sentences: }` by spaces.
    """

    code: str
    template: Template
    params: dict[str, Any]

    def __new__(cls, code: str, template: Template, /, **params: Any) -> Self:
        params = {name: _plain(value) for name, value in params.items()}
        message = super().__new__(cls, ENGLISH.word(template, params))
        message.code, message.template, message.params = code, template, params
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str, Template], dict[str, Any]]:
        return (self.code, self.template), self.params

    def __str__(self) -> str:
        """So that `str(error)` and serializers' text fields keep the message."""
        return self

    def worded(self, language: Language) -> str:
        try:
            return language.word(self.template, self.params)
        except (KeyError, IndexError, ValueError):
            # A faulty translation must not hide what was being said.
            return str.__str__(self)


def phrase(template: Template, /, **params: Any) -> Message:
    """A message that no program acts on, and so has no code: a title, a caption, a job's progress."""
    return Message("", template, **params)


def code_of(text: str) -> str:
    """Empty for plain text, such as a person's own words or a reason that an older version stored."""
    return text.code if isinstance(text, Message) else ""


def pack(value: Any) -> Any:
    """Text, or JSON data with text in it, in a form that keeps its messages when it is stored."""
    return _map_text(value, _pack_text)


def unpack(value: Any) -> Any:
    return _map_text(value, _unpack_text)


def _pack_text(text: str) -> str:
    if isinstance(text, Message):
        return _RECORD + json.dumps([text.code, text.template, pack(text.params)], ensure_ascii=False)
    # What someone typed must never be read back as a message.
    return _RECORD + json.dumps(text) if text.startswith(_RECORD) else text


def _unpack_text(text: str) -> str:
    if not text.startswith(_RECORD):
        return text
    try:
        record = json.loads(text[1:])
    except ValueError:
        return text
    match record:
        case [str(code), str(template), dict(params)]:
            return Message(code, template, **unpack(params))
        case [str(code), [str(singular), str(plural)], dict(params)]:
            return Message(code, (singular, plural), **unpack(params))
    return record if isinstance(record, str) else text


def _map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: _map_text(inner, change) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_map_text(inner, change) for inner in value]
    return value


def _plain(value: Any) -> Any:
    """A parameter as JSON can hold it."""
    if value is None or isinstance(value, Message | bool | dict):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_plain(item) for item in value]
    return str(value)
