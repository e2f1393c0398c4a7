"""YOLO: a text file for each image, in shares of its size."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import yaml

from labeling.errors import InputError
from labeling.evaluation.splits import TEST, TRAIN, VALIDATION
from labeling.formats.base import Format, by_class
from labeling.formats.coco import VISIBLE, point_box_side
from labeling.formats.dataset import Dataset, Item
from labeling.formats.files import HEADS, Files, base_name, head, without_suffix
from labeling.formats.output import Output
from labeling.formats.records import Found, Marks, Record
from labeling.imaging.sources import Entry

SIGNATURE = re.compile(rb"\A\d+(\.0*)?([ \t]+[-+\d.,eE]+){4}")
CLASS_LISTS = ("classes.txt", "labels.txt", "_darknet.labels")
NOT_LABELS = re.compile(
    r"(classes|labels|train|trainval|val|valid|test|notes|licen[cs]e|readme.*)\.txt", re.IGNORECASE
)
MILLION = 10**6


class Yolo(Format):
    name, title = "yolo", "YOLO"
    has_split_folders = False

    def recognises(self, files: Files) -> bool:
        # Files of images without objects are empty, and may all come first.
        starts = (start for entry in _label_files(files) if (start := head(entry)))
        if any(SIGNATURE.match(start) for start, _ in zip(starts, range(HEADS), strict=False)):
            return True
        return any("labels/" in entry.name for entry in _label_files(files)) and bool(_class_files(files))

    def read(self, files: Files, found: Found) -> None:
        names: dict[int, str] = {}
        for entry in _class_files(files):
            with found.reading(entry.name):
                listed = _class_names(entry, files.text(entry))
                if any(names.get(number, name) != name for number, name in listed.items()):
                    raise InputError(
                        "conflicting_classes",
                        "It numbers the classes differently from another class list here.",
                    )
                names |= listed
        if found.problems:
            return
        found.declared += names.values()
        is_pose = any(b"kpt_shape" in head(entry) for entry in _class_files(files))
        for entry in _label_files(files):
            with found.reading(entry.name):
                found.records.append(
                    _read_file(entry, files.text(entry), names, Marks(found.geometry), is_pose)
                )

    def image_folder(self, split: str) -> str:
        return f"images/{split}".rstrip("/")

    def write(self, out: Output, dataset: Dataset, split: str, items: Iterable[Item]) -> None:
        for item in items:
            size, lines = np.array([item.width, item.height]), []
            for number, _, rows in by_class(dataset, item):
                centres = np.rint((rows[:, :2] + rows[:, -2:]) / 2 / size * MILLION)
                sides = (
                    (rows[:, 2:] - rows[:, :2] if dataset.geometry == "box" else point_box_side(item))
                    / size
                    * MILLION
                )
                # Rounding must not push an edge out of range, or trainers drop the whole image.
                # A point's box moves inwards at the edge, where it would otherwise shrink to nothing.
                margin = np.ceil(sides / 2).clip(1, MILLION // 2) if dataset.geometry == "point" else 1
                inner = centres.clip(margin, MILLION - margin)
                values = [inner, np.minimum(np.rint(sides), 2 * np.minimum(inner, MILLION - inner))]
                template = f"{number}" + " %.6f" * 4
                if dataset.geometry == "point":
                    values.append(centres)
                    template += f" %.6f %.6f {VISIBLE}"
                lines.append(
                    f"{template}\n" * len(rows) % tuple((np.hstack(values) / MILLION).ravel().tolist())
                )
            out.below("labels").below(split).put(f"{item.stem}.txt", "".join(lines).encode())

    def finish(self, out: Output, dataset: Dataset, splits: Sequence[str]) -> None:
        folders = {split: self.image_folder(split) for split in splits}
        train = folders.get(TRAIN, "images")
        # Trainers insist on a validation set, and it must never be the test set.
        settings: dict[str, object] = {"train": train, "val": folders.get(VALIDATION, train)}
        if TEST in folders:
            settings["test"] = folders[TEST]
        if dataset.geometry == "point":
            settings |= {"kpt_shape": [1, 3], "flip_idx": [0]}
        settings["names"] = dict(enumerate(dataset.classes.values()))
        out.put("data.yaml", yaml.safe_dump(settings, allow_unicode=True, sort_keys=False).encode())


def _label_files(files: Files) -> list[Entry]:
    """Under `labels/`, only a class list is not an image's labels."""
    return [
        entry
        for entry in files.ending(".txt")
        if "ImageSets/" not in entry.name
        and not (NOT_LABELS.fullmatch(base_name(entry.name)) and not _is_listed_image(entry))
    ]


def _is_listed_image(entry: Entry) -> bool:
    start = head(entry)
    return bool(SIGNATURE.match(start)) or (not start and "labels/" in entry.name)


def _class_files(files: Files) -> list[Entry]:
    lists = [
        entry for entry in files.ending(".txt", ".labels") if base_name(entry.name).lower() in CLASS_LISTS
    ]
    settings = [entry for entry in files.ending(".yaml", ".yml") if b"names" in head(entry)]
    return settings + files.ending(".names") + [entry for entry in lists if not _is_listed_image(entry)]


def _class_names(entry: Entry, text: str) -> dict[int, str]:
    if not entry.name.lower().endswith((".yaml", ".yml")):
        return dict(enumerate(line.strip() for line in text.strip().splitlines()))
    try:
        # Read as text, so that a class called `no` or `1.10` keeps its name.
        names = yaml.load(text, yaml.BaseLoader).get("names", [])
    except yaml.YAMLError as error:
        raise InputError(
            "broken_yaml", "The YAML is broken: {error}", error=" ".join(str(error).split())
        ) from None
    pairs = names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else [])
    return {int(number): name.strip() for number, name in pairs}


def _read_file(entry: Entry, text: str, names: dict[int, str], marks: Marks, is_pose: bool) -> Record:
    is_prediction = False
    for number, line in enumerate(text.splitlines(), 1):
        if not (cells := line.split()):
            continue
        try:
            index, *values = [float(cell.replace(",", ".")) for cell in cells]
        except ValueError:
            raise InputError(
                "not_numbers",
                "Line {number} holds something other than numbers: {text!r}.",
                number=number,
                text=line[:60],
            ) from None
        if len(values) < 4:
            raise InputError(
                "too_few_values",
                "Line {number} has {values} values; it needs a class and at least four more.",
                number=number,
                values=len(cells),
            )
        if not index.is_integer() or index < 0 or (names and index not in names):
            raise InputError(
                "unlisted_class",
                "Line {number} has the class {value}, which the class list does not.",
                number=number,
                value=cells[0],
            )
        if max(values[:4]) > 2:
            raise InputError(
                "not_normalised",
                "Line {number} is in pixels; YOLO needs shares of the image, from 0 to 1.",
                number=number,
            )
        is_prediction |= _add(marks, names.get(int(index), str(int(index))), values, is_pose)
    return marks.record(without_suffix(entry.name), entry.name, is_relative=True, is_prediction=is_prediction)


def _add(marks: Marks, label: str, values: list[float], is_pose: bool) -> bool:
    """Add one row's shape, and say whether it ends in a model's confidence."""
    (x, y, width, height), rest = values[:4], values[4:]
    # Without `kpt_shape`, only visibilities tell keypoints from the corners of a polygon.
    in_threes = len(rest) % 3 == 0 and (is_pose or len(rest) % 2 == 1 or 2 in rest[2::3])
    is_scored = len(rest) == 1 or (is_pose and len(rest) == 4)
    if len(rest) > 1 and not (is_pose or in_threes):
        is_scored = len(rest) % 2 == 1
        marks.area(label, zip(values[::2], values[1::2], strict=False), "polygon")
    elif len(rest) > 1 and marks.geometry == "point":
        step = 3 if in_threes or is_scored else 2
        for at in range(0, len(rest) - is_scored, step):
            if step == 2 or rest[at + 2]:
                marks.point(label, rest[at], rest[at + 1])
    else:
        marks.area(label, [(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)])
    return is_scored
