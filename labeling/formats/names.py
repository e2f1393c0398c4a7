"""Finding the image that a label file means, and naming exported ones."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from labeling.errors import InputError
from labeling.evaluation.splits import TEST, TRAIN, VALIDATION
from labeling.imaging.decoding import SUFFIXES

T = TypeVar("T")

IMAGE_SUFFIXES = frozenset(suffix for suffixes in SUFFIXES.values() for suffix in suffixes)
# Folders that say what a file is, not which: `train/labels/a` and `images/train/a` are both `train/a`.
ROLE_FOLDERS = frozenset({"", ".", "..", "img", "images", "jpegimages", "labels", "annotations"})
SPLIT_WORDS = {"train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST} | dict.fromkeys(
    ("val", "valid", "validation"), VALIDATION
)
SPLIT_NAME = re.compile(
    rf"(?:instances_|person_keypoints_|obj_)?({'|'.join(SPLIT_WORDS)})(?:_?data|_?set|\d{{4}})?"
)
# Terminal colours and control characters, which neither XML nor PostgreSQL can hold.
CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
UNSAFE = re.compile(r'[<>:"|?*\\\x00-\x1f\x7f\ufffe\uffff]|^[. ]|[. ]$')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
MAX_STEM_BYTES = 200


def split_suffix(name: str) -> tuple[str, str]:
    """Only an image's extension counts as one, so `cell.1` keeps its `.1`."""
    stem, dot, ending = name.rpartition(".")
    return (stem, dot + ending) if stem and (dot + ending).lower() in IMAGE_SUFFIXES else (name, "")


def clean_text(value: object) -> str:
    """A label or a name on one line, as it would be typed."""
    return CONTROL.sub(
        "", " ".join(unicodedata.normalize("NFC", "" if value is None else str(value)).split())
    )


def without_number(label: str) -> str:
    """`anode_12` as `anode`."""
    return label.rstrip("0123456789_- ")


def split_named(*names: str) -> str:
    """The split that the innermost of these folder or subset names stands for, if any does."""
    matches = (SPLIT_NAME.fullmatch(name.lower()) for name in reversed(names))
    return next((SPLIT_WORDS[match[1]] for match in matches if match), "")


def in_other_folders(stated: str, found: str) -> bool:
    """Whether two names put their images in different folders. An absolute path is from another disk."""
    ours, theirs = _parts(stated)[:-1], _parts(found)[:-1]
    return bool(ours and theirs) and ours[-1] != theirs[-1] and not re.match(r"[/\\]|\w+:", stated)


class NameIndex(Generic[T]):
    """Looks things up by file name, forgiving case, extension and leading folders, but never guessing."""

    def __init__(self, named: Iterable[tuple[str, T]]) -> None:
        self._by_tail: dict[tuple[str, ...], list[tuple[str, T]]] = defaultdict(list)
        for name, thing in named:
            parts = _parts(name)
            for start in range(len(parts)):
                self._by_tail[parts[start:]].append((name, thing))

    def find(self, names: Sequence[str], beside: str = "") -> T | None:
        """The match for the first name that has one. The folders of `beside`, a label file, settle ties."""
        for name in names if self._by_tail else ():
            parts = _parts(name)
            for start in range(len(parts)):
                if candidates := self._by_tail.get(parts[start:]):
                    return candidates[0][1] if len(candidates) == 1 else _closest(name, beside, candidates)
        return None


class ExportNames:
    """Flat names that are safe everywhere. Formats pair files by stem, so no two stems are alike."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def take(self, name: str) -> str:
        stem, suffix = split_suffix(unicodedata.normalize("NFC", name).rpartition("/")[2])
        stem = UNSAFE.sub("_", stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore")) or "image"
        base = free = f"_{stem}" if WINDOWS_DEVICE.match(stem) else stem
        while free.casefold() in self._uses:
            self._uses[base.casefold()] += 1
            free = f"{base}__{self._uses[base.casefold()]}"
        self._uses[free.casefold()] = 1
        return free + (suffix or ".png")


def _parts(name: str) -> tuple[str, ...]:
    *folders, last = clean_text(name).casefold().replace("\\", "/").split("/")
    return (*(folder for folder in folders if folder not in ROLE_FOLDERS), split_suffix(last)[0])


def _closest(name: str, beside: str, candidates: list[tuple[str, T]]) -> T:
    if len(candidates) <= 100:
        wanted = name.replace("\\", "/").rpartition("/")[2]
        context = beside.casefold().split("/")[:-1]
        split = split_named(*context, beside.rpartition("/")[2].partition(".")[0])

        def closeness(candidate: str) -> tuple[object, ...]:
            *folders, last = candidate.split("/")
            return (
                last.casefold() == wanted.casefold(),
                split_suffix(last)[0] == split_suffix(wanted)[0],
                _parts(candidate) == _parts(name),
                sum(folder in context for folder in _parts(candidate)[:-1]),
                bool(split) and split_named(*folders) == split,
            )

        best, second, *_ = sorted(candidates, key=lambda candidate: closeness(candidate[0]), reverse=True)
        if closeness(best[0]) > closeness(second[0]):
            return best[1]
    examples = [candidate for candidate, _ in candidates[:3]]
    raise InputError(
        "ambiguous_name",
        "The name fits {images} images ({examples}), so it does not say which is meant.",
        images=len(candidates),
        examples=examples,
    )
