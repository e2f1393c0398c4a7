"""COCO. Keypoints are pixel indices; boxes are continuous."""

import math
import re
from collections.abc import Iterable
from itertools import chain, groupby, repeat
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
import orjson

from labeling.errors import InputError
from labeling.formats.base import Format, by_class
from labeling.formats.dataset import Dataset, Item
from labeling.formats.files import Files, base_name, without_suffix
from labeling.formats.json_documents import JsonDocument
from labeling.formats.names import split_named, without_number
from labeling.formats.output import MANIFEST, Output, append
from labeling.formats.records import Found, Marks, stated_size
from labeling.shapes import DECIMALS, Coordinates

SIGNATURE = re.compile(rb'\A\{.*("images"\s*:\s*\[\s*\{|"image_id"\s*:)', re.DOTALL)
VISIBLE = 2
# The least side of the box that stands for a point, in pixels and as a share of the image's longer side.
# Scoring divides by its area, and trainers drop boxes under 2 pixels after they shrink the image.
POINT_BOX_PX, POINT_BOX_SHARE = 8, 0.01
BOX = msgspec.json.Decoder(tuple[float, ...] | None, strict=False)


class Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class Category(msgspec.Struct):
    id: int | str
    name: int | str
    keypoints: list[int | str] | None = None


class Annotation(msgspec.Struct, gc=False):
    image_id: int | str
    category_id: int | str
    keypoints: tuple[float, ...] | None = None
    # Parsed only if needed: each of a million keypoints comes with a box that says nothing.
    bbox: msgspec.Raw = msgspec.Raw(b"null")
    segmentation: msgspec.Raw = msgspec.Raw(b"null")
    iscrowd: int | bool | None = 0
    score: float | None = None


class Coco(Format):
    name, title = "coco", "COCO"
    has_split_folders = False

    def recognises(self, files: Files) -> bool:
        return files.any_holds(SIGNATURE, ".json")

    def read(self, files: Files, found: Found) -> None:
        for entry in files.ending(".json"):
            with found.reading(entry.name):
                # A list is some other tool's file. A manifest's "images" is a number.
                if not files.head(entry).startswith(b"[") and base_name(entry.name) != MANIFEST:
                    with files.json_document(entry) as document:
                        _read_file(document, entry.name, found)

    def image_folder(self, split: str) -> str:
        return f"images/{split or 'default'}"

    def write(self, out: Output, dataset: Dataset, split: str, items: Iterable[Item]) -> None:
        is_points = dataset.geometry == "point"
        # A category has a fixed number of keypoints, so each point is an annotation of its own.
        categories = [
            {"id": number, "name": label, "supercategory": ""}
            | ({"keypoints": ["tip"], "skeleton": []} if is_points else {})
            for number, label in enumerate(dataset.classes.values(), 1)
        ]
        path = f"annotations/{'person_keypoints' if is_points else 'instances'}_{split or 'default'}.json"
        with out.growing(path) as file, out.scratch() as annotations:
            file.write(b'{"info":{},"licenses":[],"categories":%b,\n"images":[' % orjson.dumps(categories))
            written = 0
            for image_id, item in enumerate(items, 1):
                image = {"id": image_id, "file_name": item.name, "width": item.width, "height": item.height}
                file.write((b",\n" if image_id > 1 else b"\n") + orjson.dumps(image))
                for number, _, rows in by_class(dataset, item):
                    batch = _keypoints(rows, item) if is_points else _boxes(rows)
                    for id, annotation in enumerate(batch, written + 1):
                        annotation.update(id=id, image_id=image_id, category_id=number + 1, iscrowd=0)
                    annotations.write((b",\n" if written else b"\n") + orjson.dumps(batch)[1:-1])
                    written += len(batch)
            file.write(b'],\n"annotations":[')
            append(file, annotations)
            file.write(b"]}\n")


def _boxes(rows: Coordinates) -> list[dict[str, Any]]:
    return [{"bbox": box, "area": area, "segmentation": []} for box, area in _extents(rows)]


def point_box_side(item: Item) -> int:
    return max(POINT_BOX_PX, math.ceil(POINT_BOX_SHARE * max(item.width, item.height)))


def _keypoints(rows: Coordinates, item: Item) -> list[dict[str, Any]]:
    size = np.array([item.width, item.height])
    sides = np.minimum(point_box_side(item), size)
    corners = (rows - sides / 2).clip(0, size - sides)
    around = np.hstack([corners, corners + sides])
    return [
        {"keypoints": [x, y, VISIBLE], "num_keypoints": 1, "bbox": box, "area": area, "segmentation": []}
        for (x, y), (box, area) in zip((rows - 0.5).round(DECIMALS).tolist(), _extents(around), strict=True)
    ]


def _extents(boxes: Coordinates) -> Iterable[tuple[list[float], float]]:
    sides = boxes[:, 2:] - boxes[:, :2]
    extents = np.hstack([boxes[:, :2], sides]).round(DECIMALS)
    return zip(extents.tolist(), sides.prod(1).round(2 * DECIMALS).tolist(), strict=True)


def _read_file(document: JsonDocument, file: str, found: Found) -> None:
    """Other JSON files lie beside COCO's, so a missing list is no fault."""
    images, declared = list(document.items(Image, "images")), list(document.items(Category, "categories"))
    found.check_room(len(images), 0)
    categories = {category.id: category for category in declared}
    marks = {image.id: Marks(found.geometry) for image in images}
    if len(marks) < len(images) or len(categories) < len(declared):
        raise InputError("repeated_id", "Two images or two categories have the same id.")
    found.declared += [str(category.name) for category in declared]
    predicted = set()
    parsed = document.items(Annotation, "annotations")
    for (image, category), run in groupby(parsed, attrgetter("image_id", "category_id")):
        if image not in marks:
            raise InputError(
                "unlisted_image", "An annotation refers to image {image!r}, which is not listed.", image=image
            )
        if category not in categories:
            raise InputError(
                "unlisted_category",
                "An annotation refers to category {category!r}, which is not listed.",
                category=category,
            )
        annotations = list(run)
        _add(marks[image], annotations, categories[category])
        if annotations[0].score is not None:
            predicted.add(image)
    split = split_named(without_suffix(base_name(file)))
    for listed in images:
        size = stated_size(listed.width, listed.height)
        record = marks.pop(listed.id).record(listed.file_name.strip(), file, size=size, split=split)
        record.stated_name, record.is_prediction = record.name, listed.id in predicted
        if found.geometry == "point":
            record.shapes = {label: rows + 0.5 for label, rows in record.shapes.items()}
        found.records.append(record)


def _add(marks: Marks, annotations: list[Annotation], category: Category) -> None:
    lone: list[float] = []
    wants_points = marks.geometry == "point"
    for annotation in annotations:
        values = annotation.keypoints if wants_points else None
        if not values:
            _add_area(marks, annotation, category.name)
        elif len(values) == 3:
            lone += values[:2] if values[2] > 0 else ()
        else:
            labels = chain(_keypoint_labels(category), repeat(category.name))
            for x, y, visibility in zip(values[::3], values[1::3], values[2::3], strict=True):
                marks.points(next(labels), [x, y] if visibility > 0 else [])
    marks.points(category.name, lone)


def _keypoint_labels(category: Category) -> list[int | str]:
    """Keypoints that differ only in a number are a row of the category. Others are classes of their own."""
    names = [without_number(str(name)) for name in category.keypoints or ()]
    if len(set(names)) == 1:
        return []
    return [name or category.name for name in names]


def _add_area(marks: Marks, annotation: Annotation, label: object) -> None:
    if annotation.iscrowd:
        marks.ignored.append("crowd")
    elif box := _box_of(annotation):
        left, top, width, height = box
        if width < 0 or height < 0:
            raise InputError(
                "negative_box",
                "A bbox of image {image_id!r} has a negative width or height.",
                image_id=annotation.image_id,
            )
        marks.area(label, [(left, top), (left + width, top + height)])
    elif (outlines := msgspec.json.decode(annotation.segmentation)) and isinstance(outlines, list):
        marks.area(label, np.concatenate(outlines).reshape(-1, 2), "polygon")
    elif outlines or annotation.keypoints:
        marks.ignored.append("mask" if outlines else "point")
    else:
        raise InputError(
            "empty_annotation",
            "An annotation of image {image_id!r} has no bbox and no keypoints.",
            image_id=annotation.image_id,
        )


def _box_of(annotation: Annotation) -> tuple[float, ...] | None:
    try:
        return BOX.decode(annotation.bbox)
    except msgspec.ValidationError as error:
        raise InputError(
            "bad_box",
            "A bbox of image {image_id!r} is wrong: {error}.",
            image_id=annotation.image_id,
            error=error,
        ) from None
