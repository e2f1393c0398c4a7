"""The encoding of bytes that declare none."""

import chardet

# A byte order mark states these.
MARKED = ("utf-8-sig", "utf-16")
UNICODE = ("utf-8", *MARKED)


def guess_encoding(data: bytes, western: str = "cp1252") -> str:
    """Reliable for Unicode. Short text fits several code pages, so any other answer is only a guess."""
    candidates = [*UNICODE, western, "gb18030", "cp949", "cp932"]
    guess = chardet.detect(data, include_encodings=candidates, no_match_encoding=western, compat_names=False)
    return guess["encoding"] or western
