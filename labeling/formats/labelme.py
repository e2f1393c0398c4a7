"""LabelMe: a JSON file beside each image, in continuous pixels of the upright image."""

import base64
import io
import math
import posixpath
import re
from collections.abc import Iterable
from typing import Any, TypedDict

import msgspec
import orjson

from labeling.errors import InputError
from labeling.formats.base import Format, by_class
from labeling.formats.dataset import Dataset, Item
from labeling.formats.files import Files, base_name, folder_of, without_suffix
from labeling.formats.names import clean_text, split_suffix
from labeling.formats.output import Output
from labeling.formats.records import Found, Marks, Record, stated_size
from labeling.imaging.names import clean_name
from labeling.imaging.sources import Entry

SIGNATURE = re.compile(rb'"shapes"\s*:\s*\[|"image(Path|Data)"\s*:')
AREAS = ("rectangle", "polygon", "rotation", "mask", "oriented_rectangle")


class Document(TypedDict, total=False):
    """Only these fields are parsed, since another format's large file may lie among LabelMe's."""

    shapes: Any
    imagePath: Any
    imageData: Any
    imageWidth: Any
    imageHeight: Any


class LabelMe(Format):
    name, title = "labelme", "LabelMe"

    def recognises(self, files: Files) -> bool:
        return files.any_holds(SIGNATURE, ".json")

    def read(self, files: Files, found: Found) -> None:
        for entry in files.ending(".json"):
            with found.reading(entry.name):
                data = files.json(entry, Document | list[msgspec.Raw])
                if isinstance(data, dict) and ("shapes" in data or "imagePath" in data):
                    found.records.append(_read_file(data, entry, files, Marks(found.geometry)))

    def write(self, out: Output, dataset: Dataset, split: str, items: Iterable[Item]) -> None:
        kind = "point" if dataset.geometry == "point" else "rectangle"
        for item in items:
            shapes: list[dict[str, object]] = [
                {"label": label, "points": points, "group_id": None, "shape_type": kind, "flags": {}}
                for _, label, rows in by_class(dataset, item)
                for points in rows.reshape(len(rows), -1, 2).tolist()
            ]
            data: dict[str, object] = {
                "version": "5.5.0",
                "flags": {},
                "shapes": shapes,
                "imagePath": item.name,
                "imageData": None,
                "imageHeight": item.height,
                "imageWidth": item.width,
            }
            out.put(f"images/{item.stem}.json", orjson.dumps(data))


def _read_file(data: dict[str, Any], entry: Entry, files: Files, marks: Marks) -> Record:
    for number, shape in enumerate(data["shapes"], 1):
        label, points, kind = (
            shape["label"],
            shape["points"],
            clean_text(shape.get("shape_type")).lower() or "polygon",
        )
        if not all(isinstance(value, int | float | str) for point in points for value in point):
            raise InputError(
                "bad_coordinate",
                "Shape {number} ({label}) has a coordinate that is not a number.",
                number=number,
                label=label,
            )
        if kind in ("point", "points"):
            for x, y in points:
                marks.point(label, x, y)
        elif kind == "circle":
            (x, y), radius = points[0], math.dist(*points)
            width, height = data.get("imageWidth") or math.inf, data.get("imageHeight") or math.inf
            corners = [
                (max(x - radius, 0), max(y - radius, 0)),
                (min(x + radius, width), min(y + radius, height)),
            ]
            marks.area(label, corners, kind)
        elif kind in AREAS:
            marks.area(label, points, "box" if kind == "rectangle" else kind)
        elif kind in ("line", "linestrip"):
            marks.ignored.append("line")
        else:
            raise InputError("unknown_shape", "{kind!r} is not a shape type of LabelMe.", kind=kind)

    stated = posixpath.normpath(folder_of(entry.name) + data["imagePath"].strip().replace("\\", "/"))
    # Renaming files leaves imagePath stale, so the label file's own name comes first.
    own = without_suffix(entry.name)
    name = stated if split_suffix(base_name(stated))[0] == base_name(own) else own + split_suffix(stated)[1]
    size = stated_size(data.get("imageWidth"), data.get("imageHeight"))
    record = marks.record(name, entry.name, size=size, aliases=[stated], image=files.by_name.get(name))
    if not record.image and data.get("imageData"):
        record.embedded = Entry(clean_name(name), lambda: _embedded_image(entry, files))
    return record


def _embedded_image(entry: Entry, files: Files) -> io.BytesIO:
    """Read again when needed, so that a folder of them is never in memory at once."""
    return io.BytesIO(base64.b64decode(files.json(entry, Document)["imageData"]))
