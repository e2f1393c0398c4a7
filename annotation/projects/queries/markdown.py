"""Guidelines as safe HTML. Raw HTML stays text, and a picture is one of our own or none at all.

An image's address names what it shows: `picture:7` was pasted, `gold:412` is a gold image with its marks, and
`example:forks` is a simulated frame with its marks.
"""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

_SOURCE = re.compile(r"(?:picture|gold):[0-9]{1,18}|example:[a-z0-9-]+")


def _image(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """A place that the browser fills, with its caption."""
    token = tokens[index]
    source, caption = str(token.attrs["src"]), escape(token.content)
    if not _SOURCE.fullmatch(source):
        return caption
    return f'<span class="illustration"><span data-source="{source}"></span><small>{caption}</small></span>'


def _link_open(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    """In a new tab, so that following it never leaves an image half labeled."""
    tokens[index].attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    return str(renderer.renderToken(tokens, index, *rest))


def _cell_open(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """Without its alignment, which is an inline style that our content security policy refuses."""
    return f"<{tokens[index].tag}>"


# `breaks`, because people end a line to start a new one, as guidelines written in plain text do.
_parser = MarkdownIt("js-default", {"breaks": True})
_parser.add_render_rule("image", _image)
_parser.add_render_rule("link_open", _link_open)
_parser.add_render_rule("th_open", _cell_open)
_parser.add_render_rule("td_open", _cell_open)


def to_html(text: str) -> str:
    return str(_parser.render(text))


def named_in(text: str, scheme: str) -> set[str]:
    """What follows `scheme:` in the addresses of the text's images."""
    return {source.partition(":")[2] for source in _sources(text) if source.startswith(f"{scheme}:")}


def _sources(text: str) -> Iterator[str]:
    for block in _parser.parse(text):
        for token in block.children or ():
            if token.type == "image" and _SOURCE.fullmatch(source := str(token.attrs["src"])):
                yield source
