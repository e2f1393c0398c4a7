"""Reading any format."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from labeling.errors import InputError
from labeling.formats import catalogue
from labeling.formats.base import Format
from labeling.formats.dataset import Geometry
from labeling.formats.files import DOCUMENTS, HEADS, Files, opened
from labeling.formats.names import IMAGE_SUFFIXES, NameIndex, split_named
from labeling.formats.records import Found, Problem, Record
from labeling.formats.registry import FORMATS, format_named
from labeling.imaging.names import is_archive
from labeling.imaging.sources import Entry, walk

# Pictures made from an image or its labels, and named like it.
DERIVED = re.compile(r"(^|/)(crop_mask|img_crop|\w+_mask_crop|Segmentation(Class|Object)\w*)/")


@contextmanager
def read(path: Path, geometry: Geometry, format_name: str = "") -> Iterator[Found]:
    """The labels in a file, folder or zip. Their images can be opened until the block ends."""
    with walk([path]) as entries:
        yield read_entries(entries, geometry, format_name)


def read_entries(
    entries: Iterable[Entry], geometry: Geometry, format_name: str = "", encoding: str = ""
) -> Found:
    files = Files(entries, encoding)
    format = format_named(format_name or _recognised(files).name, geometry)
    # An archive that is still listed could not be unpacked.
    found = Found(format.name, geometry, problems=_unopenable(files.ending(".zip")))
    format.read(files, found)
    if not found.records and not found.problems:
        raise InputError("no_labels", "There are no {title} labels here.", title=format.title)
    for record in found.records:
        record.split = record.split or split_named(*record.file.split("/")[:-1])
    catalogue.apply(files, found)
    _pair_images(files, found)
    found.guessed_encoding = next((name for name, _ in files.guessed_encodings.most_common(1)), "")
    return found


def _unopenable(entries: Iterable[Entry]) -> list[Problem]:
    problems = []
    for entry in entries:
        try:
            with entry.open() if is_archive(entry.name) else opened(entry):
                pass
        except InputError as error:
            problems.append(Problem(entry.name, str(error)))
    return problems


def _recognised(files: Files) -> Format:
    fitting = [format for format in FORMATS.values() if format.recognises(files)]
    if len(fitting) > 1:
        names = [format.name for format in fitting]
        raise InputError(
            "several_formats",
            "There are labels in several formats here ({names}). Say which to read.",
            names=names,
        )
    if fitting:
        return fitting[0]
    if problems := _unopenable(files.ending(".zip", *DOCUMENTS)[:HEADS]):
        raise InputError("bad_file", "{file}: {reason}", file=problems[0].file, reason=problems[0].reason)
    titles = [format.title for format in FORMATS.values()]
    raise InputError(
        "unknown_format",
        "No labels were recognised. The formats are {titles}; name one to see what is wrong.",
        titles=titles,
    )


def _pair_images(files: Files, found: Found) -> None:
    pictures = files.ending(*sorted(IMAGE_SUFFIXES)) + [
        entry for entry in files.ending("") if entry.is_image()
    ]
    pictures = [entry for entry in pictures if not DERIVED.search(entry.name)]
    index = NameIndex((entry.name, entry) for entry in pictures)
    paired: list[Record] = []
    for record in found.records:
        try:
            record.image = record.image or index.find([record.name, *record.aliases], record.file)
        except InputError as error:
            found.problems.append(Problem(record.name, str(error)))
            continue
        if record.image and not record.split:
            record.split = split_named(*record.image.name.split("/")[:-1])
        paired.append(record)
    found.records = paired
    used = {record.image.name for record in paired if record.image}
    found.unlabeled_images = [entry for entry in pictures if entry.name not in used]
