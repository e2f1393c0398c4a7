"""The encoding of bytes that declare none."""

import re
from collections.abc import Sequence
from itertools import islice

import chardet

UNICODE = ("utf-8", "utf-8-sig", "utf-16")
WESTERN = "cp1252"
BEYOND_ASCII = re.compile(rb"[\x80-\xff][@-\xff]*")


def guess_encoding(data: bytes, code_pages: Sequence[str] = (WESTERN, "gb18030", "cp949", "cp932")) -> str:
    # Each word counts once: chardet rules out Chinese where a few letters recur, as labels do.
    words = b" ".join(dict.fromkeys(word[0] for word in islice(BEYOND_ASCII.finditer(data), 10_000)))
    guess = chardet.detect(
        words, include_encodings=[*UNICODE, *code_pages], no_match_encoding=code_pages[0], compat_names=False
    )
    return guess["encoding"] or code_pages[0]
