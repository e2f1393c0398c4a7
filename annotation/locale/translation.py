"""Handing the catalogues to Django, and wording messages in a request's language."""

import gettext
from collections.abc import Callable
from functools import cache
from pathlib import Path

import polib
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.middleware.locale import LocaleMiddleware
from django.utils import formats
from django.utils.translation import get_language, to_locale

from annotation.locale import CATALOGUES
from labeling.disk import whole_file
from labeling.messages import Language, Message


class LanguageMiddleware(LocaleMiddleware):
    """Chooses by `Accept-Language`. Only the web process translates, so it compiles the catalogues."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        compile_catalogues()
        super().__init__(get_response)


@cache
def compile_catalogues() -> None:
    """Django reads the server's texts from the domain `django`, and the browser's from `djangojs`."""
    for locale, path in CATALOGUES.items():
        source = polib.pofile(str(path))
        for domain, suffix in (("django", ".py"), ("djangojs", ".js")):
            part = polib.POFile()
            part.metadata = source.metadata
            part.extend(
                entry for entry in source if any(file.endswith(suffix) for file, _ in entry.occurrences)
            )
            with whole_file(Path(settings.LOCALE_PATHS[0], locale, "LC_MESSAGES", f"{domain}.mo")) as file:
                file.write(part.to_binary())


@cache
def language_named(code: str) -> Language:
    """For a code such as `zh-hans`. Use it where text is drawn or written outside a JSON reply."""
    compile_catalogues()
    return Language(
        gettext.translation("django", settings.LOCALE_PATHS[0], [to_locale(code)], fallback=True),
        decimal_mark=formats.get_format("DECIMAL_SEPARATOR", code),
        thousands_mark=formats.get_format("THOUSAND_SEPARATOR", code) or ",",
    )


def word(text: str) -> str:
    """A message in the language of the request that is being answered. Other text stays as it is."""
    return text.worded(language_named(get_language())) if isinstance(text, Message) else text
