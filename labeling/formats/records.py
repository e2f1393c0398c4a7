"""What reading a label file gives."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

import numpy as np

from labeling.errors import InputError
from labeling.formats.dataset import ROW_WIDTH, Geometry
from labeling.formats.names import CONTROL, clean_text, split_suffix
from labeling.imaging.decoding import page_sizes
from labeling.imaging.sources import Entry
from labeling.messages import Message
from labeling.quality.tags import Tag
from labeling.shapes import Coordinates, Shapes, count

MAX_IMAGES, MAX_ALL_SHAPES = 200_000, 15_000_000


@dataclass(frozen=True)
class Problem:
    file: str
    reason: str


@dataclass(slots=True)
class Record:
    """One image's labels, as a file states them."""

    # The image's name, then other names that it may have.
    name: str
    # The label file.
    file: str
    # The file's own label -> rows in project coordinates, or in shares of the image's size if `is_relative`.
    shapes: Shapes
    aliases: Sequence[str] = ()
    # The name exactly as written, in formats where its folders are the image's and not the label file's.
    stated_name: str = ""
    is_relative: bool = False
    # The width and height that the file states.
    size: tuple[int, int] | None = None
    # Shapes that this kind of project has no use for, by type.
    ignored: Sequence[str] = ()
    # Made by a model, and seen by nobody.
    is_prediction: bool = False
    # Listed, but never labeled, which is not the same as having no shapes.
    is_unlabeled: bool = False
    # None where the files say nothing about them.
    attributes: Sequence[str] | None = None
    tags: Sequence[Tag] = ()
    split: str = ""
    grade: str = ""
    # The image, when it came with the labels, and what identifies it in the project it was exported from.
    image: Entry | None = None
    origin: tuple[str, int] | None = None
    # A copy inside the label file. It may be recompressed, so it is the last resort.
    embedded: Entry | None = None

    def __post_init__(self) -> None:
        # macOS writes accents as separate characters.
        self.name = CONTROL.sub("", normalize("NFC", self.name))

    @property
    def stem(self) -> str:
        return split_suffix(self.name.rpartition("/")[2])[0]

    def image_size(self) -> tuple[int, int]:
        if self.image:
            with self.image.open() as file:
                sizes = page_sizes(file)
            if len(sizes) > 1:
                raise InputError(
                    "ambiguous_page",
                    "The image has {pages} pages, and the labels do not say which is meant.",
                    pages=len(sizes),
                )
            return sizes[0]
        if self.size:
            return self.size
        raise InputError(
            "missing_image", "The image of {name} is missing, and with it its size.", name=self.name
        )

    def in_pixels(self, width: int, height: int) -> Shapes:
        """The shapes on an image of this size, if that is the image they were drawn on."""
        if self.size and self.size != (width, height):
            across, down = self.size
            is_scaled = abs(across * height / down - width) <= 1
            if not (self.is_relative and is_scaled):
                cause = Message(
                    "wrong_image_size",
                    "The labels are for {across} × {down} pixels, not {width} × {height}.",
                    across=across,
                    down=down,
                    width=width,
                    height=height,
                )
                if self.size == (height, width):
                    raise InputError(
                        "turned_image", "{cause} The tool may have ignored its EXIF rotation.", cause=cause
                    )
                raise InputError(cause)
        if not self.is_relative:
            return self.shapes
        scale = np.array([width, height, width, height])
        return {label: rows * scale[: rows.shape[1]] for label, rows in self.shapes.items()}


@dataclass
class Found:
    """Everything read from a set of files."""

    format: str
    geometry: Geometry
    records: list[Record] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # The labels that the files declare, in their order, whether used or not.
    declared: list[str] = field(default_factory=list)
    # The encoding guessed for most of the files that are not Unicode and declare none.
    guessed_encoding: str = ""
    # Images among the files that no record is for.
    unlabeled_images: list[Entry] = field(default_factory=list)
    _shape_count: int = 0

    def check_room(self, images: int, shapes: int) -> None:
        """For so many more. An import is checked whole before any of it is saved, so all is in memory."""
        if len(self.records) + images > MAX_IMAGES or self._shape_count + shapes > MAX_ALL_SHAPES:
            raise InputError(
                "import_too_large",
                "An import holds at most {images:,} images and {shapes:,} shapes; divide it.",
                images=MAX_IMAGES,
                shapes=MAX_ALL_SHAPES,
            )

    @contextmanager
    def reading(self, file: str) -> Iterator[None]:
        """A file counts whole or not at all: any fault in it withdraws its records and is noted."""
        before = len(self.records)
        try:
            yield
            self.check_room(0, shapes := sum(count(record.shapes) for record in self.records[before:]))
            self._shape_count += shapes
            return
        except InputError as error:
            reason = str(error)
        except KeyError as error:
            reason = Message("missing_field", "The field {field} is missing.", field=error)
        except (TypeError, ValueError, AttributeError, IndexError, ArithmeticError, RecursionError) as error:
            # Python's own wording means nothing to a user, but it may end with the value at fault.
            value = "".join(re.findall(r": '.{0,60}'$", str(error)))
            reason = Message(
                "bad_value", "A value is missing, or is not what the format calls for{value}.", value=value
            )
        del self.records[before:]
        self.problems.append(Problem(file, CONTROL.sub(" ", reason) if CONTROL.search(reason) else reason))

    def label_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for record in self.records:
            for label, rows in record.shapes.items():
                counts[label] += len(rows)
        return Counter({label: counts[label] for label in self.declared if label in counts} | counts)


class Marks:
    """Collects one image's shapes, keeping those of the project's geometry."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.values: dict[Any, list[Any]] = defaultdict(list)
        self.ignored: list[str] = []

    def point(self, label: object, x: Any, y: Any) -> None:
        if self.geometry == "point":
            self.values[label] += x, y
        else:
            self.ignored.append("point")

    def points(self, label: object, flat: Sequence[Any]) -> None:
        """Several at once, as x, y, x, y, …"""
        if len(flat) % 2:
            raise InputError("bad_point", "A point must be two numbers.")
        if self.geometry == "point":
            self.values[label] += flat
        else:
            self.ignored += ["point"] * (len(flat) // 2)

    def area(self, label: object, outline: Any, type: str = "box") -> None:
        """Anything with an extent counts as the box around its `[x, y]` corners."""
        if self.geometry == "box":
            xs, ys = zip(*((float(x), float(y)) for x, y in outline), strict=True)
            if np.isnan(sum(xs) + sum(ys)):
                raise InputError("bad_coordinate", "A corner is not a number.")
            self.values[label] += min(xs), min(ys), max(xs), max(ys)
        else:
            self.ignored.append(type)

    def record(self, name: str, file: str, **fields: Any) -> Record:
        shapes: Shapes = {}
        for raw, flat in self.values.items():
            label = clean_text(raw)
            rows = np.array(flat, np.float64).reshape(-1, ROW_WIDTH[self.geometry])
            if len(rows):
                shapes[label] = np.concatenate([shapes[label], rows]) if label in shapes else rows
        return Record(name, file, shapes, ignored=self.ignored, **fields)


def stated_size(width: Any, height: Any) -> tuple[int, int] | None:
    """Tools write 0, or nothing, when they do not know."""
    size = round(float(width or 0)), round(float(height or 0))
    return size if min(size) > 0 else None


def turned(corners: Any, degrees: float, pivot: Any) -> Coordinates:
    """Corners rotated clockwise, as seen on screen."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return (np.array(corners, np.float64) - pivot) @ np.array([[cos, sin], [-sin, cos]]) + pivot


def corners_of(left: float, top: float, right: float, bottom: float) -> list[tuple[float, float]]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]
