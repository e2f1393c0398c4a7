"""COCO. Keypoints are pixel indices; boxes are continuous."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson

from labeling.errors import InputError
from labeling.formats.base import Format, by_class
from labeling.formats.dataset import Dataset, Item
from labeling.formats.files import Files, base_name, head, read_json, without_suffix
from labeling.formats.names import split_named
from labeling.formats.output import Output, append
from labeling.formats.records import Found, Marks, stated_size
from labeling.shapes import DECIMALS, Coordinates

SIGNATURE = re.compile(rb'\A\{.*("images"\s*:\s*\[\s*\{|"image_id"\s*:)', re.DOTALL)
VISIBLE = 2
# The side of the box that stands for a point. Scoring divides by its area, and trainers drop tiny ones.
POINT_BOX = 8


class Coco(Format):
    name, title = "coco", "COCO"
    has_split_folders = False

    def recognises(self, files: Files) -> bool:
        return files.any_holds(SIGNATURE, ".json")

    def read(self, files: Files, found: Found) -> None:
        for entry in files.ending(".json"):
            with found.reading(entry.name):
                data = read_json(entry)
                if SIGNATURE.search(head(entry)) or (isinstance(data, dict) and "images" in data):
                    _read_file(data, entry.name, found)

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


def _keypoints(rows: Coordinates, item: Item) -> list[dict[str, Any]]:
    around = np.hstack([rows - POINT_BOX / 2, rows + POINT_BOX / 2]).clip(0, [item.width, item.height] * 2)
    return [
        {"keypoints": [x, y, VISIBLE], "num_keypoints": 1, "bbox": box, "area": area, "segmentation": []}
        for (x, y), (box, area) in zip((rows - 0.5).round(DECIMALS).tolist(), _extents(around), strict=True)
    ]


def _extents(boxes: Coordinates) -> Iterable[tuple[list[float], float]]:
    sides = boxes[:, 2:] - boxes[:, :2]
    extents = np.hstack([boxes[:, :2], sides]).round(DECIMALS)
    return zip(extents.tolist(), sides.prod(1).round(2 * DECIMALS).tolist(), strict=True)


def _read_file(data: dict[str, Any], file: str, found: Found) -> None:
    names = {str(category["id"]): category["name"] for category in data["categories"]}
    tips = {str(category["id"]): category.get("keypoints") or () for category in data["categories"]}
    found.declared += map(str, names.values())
    marks = {str(image["id"]): Marks(found.geometry) for image in data["images"]}
    if len(marks) < len(data["images"]) or len(names) < len(data["categories"]):
        raise InputError("Two images or two categories have the same id.")
    predicted = set()
    for annotation in data.get("annotations") or ():
        image, category = str(annotation["image_id"]), str(annotation["category_id"])
        if image not in marks or category not in names:
            missing = f"image {image}" if image not in marks else f"category {category}"
            raise InputError(f"Annotation {annotation.get('id')} refers to {missing}, which is not listed.")
        _add(marks[image], annotation, names[category], tips[category])
        if "score" in annotation:
            predicted.add(image)
    split = split_named(without_suffix(base_name(file)))
    for image in data["images"]:
        key = str(image["id"])
        size = stated_size(image.get("width"), image.get("height"))
        record = marks[key].record(image["file_name"].strip(), file, size=size, split=split)
        record.is_prediction = key in predicted
        if found.geometry == "point":
            record.shapes = {label: rows + 0.5 for label, rows in record.shapes.items()}
        found.records.append(record)


def _add(marks: Marks, annotation: dict[str, Any], label: str, tips: Any) -> None:
    if marks.geometry == "point" and (values := annotation.get("keypoints")):
        if len(values) == 3:
            if float(values[2]) > 0:
                marks.point(label, values[0], values[1])
            return
        for at, (x, y, visibility) in enumerate(zip(values[::3], values[1::3], values[2::3], strict=True)):
            # Numbered keypoints are a padded row of one class; named ones are classes of their own.
            tip = str(tips[at]).rstrip("0123456789_- ") if at < len(tips) else ""
            if float(visibility) > 0:
                marks.point(tip or label, x, y)
    elif annotation.get("iscrowd") in (1, "1"):
        marks.ignored.append("crowd")
    elif annotation.get("bbox"):
        left, top, width, height = map(float, annotation["bbox"])
        marks.area(label, [(left, top), (left + width, top + height)])
    elif (outlines := annotation.get("segmentation")) and isinstance(outlines, list):
        marks.area(label, np.concatenate(outlines).reshape(-1, 2), "polygon")
    elif "keypoints" in annotation or "segmentation" in annotation:
        marks.ignored.append("point" if "keypoints" in annotation else "mask")
    else:
        raise InputError(f"Annotation {annotation.get('id')} has no bbox and no keypoints.")
