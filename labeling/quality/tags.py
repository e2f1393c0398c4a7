"""Tags as people write them: `night` is a free tag, and `lot=A12` is metadata."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from labeling.errors import InputError

MAX_KEY_LENGTH, MAX_VALUE_LENGTH = 40, 100
MAX_TAGS_AT_ONCE = 50


class Tag(NamedTuple):
    # Empty for a free tag. An image has one value for each other key.
    key: str
    value: str

    def __str__(self) -> str:
        return f"{self.key}={self.value}" if self.key else self.value


def tag_of(key: str, value: str) -> Tag:
    """Keys ignore case. An empty value stands for every value of its key."""
    tag = Tag(_one_line(key).lower(), _one_line(value))
    if len(tag.key) > MAX_KEY_LENGTH or len(tag.value) > MAX_VALUE_LENGTH:
        raise InputError(
            "tag_too_long",
            "The tag {tag}… is too long. A key has at most {key} characters, and a value {value}.",
            tag=str(tag)[:40],
            key=MAX_KEY_LENGTH,
            value=MAX_VALUE_LENGTH,
        )
    if "," in str(tag) or "=" in (tag.key or tag.value) or not str(tag):
        raise InputError(
            "bad_tag",
            "“{tag}” cannot be a tag. Write a word, or key=value, without commas.",
            tag=f"{key}={value}" if key else value,
        )
    return tag


def parse(texts: str | Iterable[str]) -> list[Tag]:
    """Each text may hold several tags, divided by commas."""
    joined = _one_line(texts if isinstance(texts, str) else ",".join(texts))
    pieces = [piece for piece in joined.split(",") if piece.strip()]
    if len(pieces) > MAX_TAGS_AT_ONCE:
        raise InputError("too_many_tags", "Give at most {most} tags at once.", most=MAX_TAGS_AT_ONCE)
    tags = (tag_of(*piece.split("=", 1)) if "=" in piece else tag_of("", piece) for piece in pieces)
    return list(dict.fromkeys(tags))


def parse_new(texts: str | Iterable[str]) -> list[Tag]:
    """Tags to give to an image."""
    tags = parse(texts)
    keys = [tag.key for tag in tags if tag.key]
    for key, value in tags:
        if not value or keys.count(key) > 1:
            raise InputError("one_value_a_key", "Give {key} one value, as in {key}=A12.", key=key)
    return tags


def _one_line(text: str) -> str:
    """Full-width commas and equals signs, as Chinese keyboards type them, become plain ones."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", unicodedata.normalize("NFKC", text)).split())
