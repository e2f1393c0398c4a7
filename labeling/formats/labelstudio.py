"""Label Studio's JSON: tasks whose results are in percent of the image's size."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote, unquote
from xml.sax.saxutils import quoteattr

import msgspec
import numpy as np
import orjson

from labeling.errors import InputError
from labeling.formats.base import Format, by_class
from labeling.formats.dataset import Dataset, Item
from labeling.formats.files import Files
from labeling.formats.names import split_suffix
from labeling.formats.output import Output
from labeling.formats.records import Found, Marks, Record, corners_of, stated_size, turned

SIGNATURE = re.compile(rb'"from_name"\s*:|\A\[.*"(annotations|predictions)"\s*:\s*\[', re.DOTALL)
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
CONTROLS = {"point": "KeyPointLabels", "box": "RectangleLabels"}
# A keypoint's width is only the size of its marker.
MARKER_PERCENT = 0.3
# Results that say something about an image or a region, and are no shape themselves.
REMARKS = ("labels", "choices", "textarea", "taxonomy", "rating", "number", "datetime", "relation")


class Value(msgspec.Struct, frozen=True, gc=False):
    x: float = math.nan
    y: float = math.nan
    width: float = math.nan
    height: float = math.nan
    rotation: float | None = 0
    points: Any = ()
    labels: tuple[str, ...] = ()
    keypointlabels: tuple[str, ...] = ()
    rectanglelabels: tuple[str, ...] = ()
    polygonlabels: tuple[str, ...] = ()


class Result(msgspec.Struct, gc=False):
    type: str
    id: int | str | None = None
    # Relations between regions have none.
    value: Value = Value()
    original_width: float | None = None
    original_height: float | None = None


class Answer(msgspec.Struct):
    result: list[Result]
    was_cancelled: bool | None = False
    ground_truth: bool | None = False
    updated_at: str | None = ""


class Task(msgspec.Struct):
    data: dict[str, Any] | None = None
    annotations: list[Answer] | None = None
    # A full export lists only the ids of predictions.
    predictions: list[Answer | int] | None = None


class LabelStudio(Format):
    name, title = "labelstudio", "Label Studio"

    def recognises(self, files: Files) -> bool:
        return files.any_holds(SIGNATURE, ".json")

    def read(self, files: Files, found: Found) -> None:
        for entry in files.ending(".json"):
            with found.reading(entry.name), files.json_document(entry) as document:
                if files.head(entry).startswith(b"["):
                    tasks = document.items(Task)
                else:
                    tasks = (task for task in [document.whole(Task)] if task.data is not None)
                found.records += (_read_task(task, entry.name, Marks(found.geometry)) for task in tasks)

    def write(self, out: Output, dataset: Dataset, split: str, items: Iterable[Item]) -> None:
        kind = CONTROLS[dataset.geometry].lower()
        folder = f"{split}/images" if split else "images"
        with out.growing("tasks.json") as file:
            file.write(b"[")
            for number, item in enumerate(items, 1):
                common = {"type": kind, "from_name": "label", "to_name": "image", "image_rotation": 0}
                sizes = {"original_width": item.width, "original_height": item.height}
                results = [
                    {"id": f"r{at}", **common, **sizes, "value": value}
                    for at, value in enumerate(_values(dataset, item, kind))
                ]
                task = {
                    "id": number,
                    "data": {"image": f"/data/local-files/?d={quote(f'{folder}/{item.name}')}"},
                    "annotations": [{"id": number, "was_cancelled": False, "result": results}],
                }
                file.write((b",\n" if number > 1 else b"\n") + orjson.dumps(task))
            file.write(b"\n]\n")

    def finish(self, out: Output, dataset: Dataset, splits: Sequence[str]) -> None:
        control = CONTROLS[dataset.geometry]
        labels = "".join(f"    <Label value={quoteattr(label)}/>\n" for label in dataset.classes.values())
        view = (
            '<View>\n  <Image name="image" value="$image" zoom="true"/>\n'
            f'  <{control} name="label" toName="image">\n{labels}  </{control}>\n</View>\n'
        )
        out.put("label_config.xml", view.encode())


def _values(dataset: Dataset, item: Item, kind: str) -> list[dict[str, Any]]:
    values: list[dict[str, Any]] = []
    for _, label, rows in by_class(dataset, item):
        percent = rows / np.tile([item.width, item.height], rows.shape[1] // 2) * 100
        if dataset.geometry == "point":
            values += [
                {"x": x, "y": y, "width": MARKER_PERCENT, kind: [label]} for x, y in percent.round(7).tolist()
            ]
        else:
            values += [
                {"x": x, "y": y, "width": right - x, "height": bottom - y, "rotation": 0, kind: [label]}
                for x, y, right, bottom in percent.tolist()
            ]
    return values


def _read_task(task: Task, file: str, marks: Marks) -> Record:
    if task.data is None:
        raise InputError("task_without_data", 'A task has no "data". Export as JSON, not JSON-MIN.')
    answers = [answer for answer in task.annotations or () if not answer.was_cancelled]
    # Of several people's answers: the one marked as ground truth, else the latest.
    answers.sort(key=lambda answer: (bool(answer.ground_truth), answer.updated_at or ""))
    predictions = [prediction for prediction in task.predictions or () if isinstance(prediction, Answer)]
    results = (answers or predictions or [Answer([])])[-1].result
    sized = next((result for result in results if result.original_width), None)
    size = stated_size(sized.original_width, sized.original_height) if sized else None
    # With a separate Labels control, a region's label is a second result with the same id.
    labels = {result.id: result.value.labels for result in results if result.type == "labels"}
    for result in results:
        value = result.value
        named = value.keypointlabels or value.rectanglelabels or value.polygonlabels or labels.get(result.id)
        label, kind = named[0] if named else "", result.type.removesuffix("labels")
        if kind == "keypoint":
            marks.point(label, value.x, value.y)
        elif result.type not in REMARKS:
            _add_area(marks, kind, value, label, size or (1, 1))

    name = _image_name(task.data)
    plain = UPLOAD_PREFIX.sub("", name.rpartition("/")[2])
    record = marks.record(name, file, aliases=[plain], size=size, is_relative=True)
    record.shapes = {label: rows / 100 for label, rows in record.shapes.items()}
    record.is_prediction, record.is_unlabeled = not answers, not answers and not predictions
    return record


def _add_area(marks: Marks, kind: str, value: Value, label: str, size: tuple[int, int]) -> None:
    if kind == "polygon":
        marks.area(label, value.points, kind)
    elif kind == "rectangle":
        corners: Any = corners_of(value.x, value.y, value.x + value.width, value.y + value.height)
        if value.rotation:
            # It turns about its first corner, in pixels and not in percent.
            corners = turned(np.multiply(corners, size), value.rotation, np.multiply(corners[0], size)) / size
        marks.area(label, corners)
    else:
        marks.ignored.append(kind)


def _image_name(data: dict[str, Any]) -> str:
    """The path in the address of the task's image."""
    addresses = [value.strip() for value in (data.get("image"), *data.values()) if isinstance(value, str)]
    if not addresses:
        raise InputError("task_without_image", "A task's data names no image.")
    paths = [unquote(address.partition("?d=")[2] or address.partition("?")[0]) for address in addresses]
    return next((path for path in paths if split_suffix(path)[1]), paths[0])
