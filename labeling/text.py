"""Bytes that declare no encoding, as Western and Chinese Windows and everything else write them."""

import re

import chardet

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030"]
BEYOND_ASCII = re.compile(rb"[\x80-\xff][@-\xff]*")


def decoded(data: bytes, western: str = "cp1252", errors: str = "strict") -> str:
    # chardet is shown each word once: it rules out Chinese where a few letters recur, as labels do.
    words = b" ".join(dict.fromkeys(BEYOND_ASCII.findall(data)))
    guess = chardet.detect(words, include_encodings=[*ENCODINGS, western], no_match_encoding=western)
    return data.decode(guess["encoding"] or western, errors)
