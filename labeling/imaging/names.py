"""File names as operating systems and archivers leave them."""

import re
import unicodedata

from labeling.imaging.limits import MAX_NAME_LENGTH
from labeling.text import guess_encoding

JUNK = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "dicomdir", "$recycle.bin", "@eadir"}


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_junk(name: str) -> bool:
    """Whether any part of the path is hidden or belongs to a file manager."""
    return any(part.startswith(".") or part.lower() in JUNK for part in name.split("/"))


def decode_name(raw: bytes) -> str:
    """Windows writes the names in a zip in its DOS code page."""
    encoding = guess_encoding(raw, western="cp437")
    # Western Europe's has the letters of America's in the same places, and more.
    return raw.decode("cp850" if encoding == "cp437" else encoding, errors="replace")


def clean_name(name: str) -> str:
    """A relative path with forward slashes that cannot climb, free of control characters."""
    text = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "_", unicodedata.normalize("NFC", name))
    parts = re.split(r"[/\\]", re.sub(r"^[A-Za-z]:[/\\]", "", text))
    path = "/".join(part for part in parts if part not in ("", ".", ".."))
    return path[-MAX_NAME_LENGTH:].lstrip("/") or "unnamed"
