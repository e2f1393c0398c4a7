"""Label Studio's JSON: tasks whose results are in percent of the image's size."""

import re
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote, unquote
from xml.sax.saxutils import quoteattr

import numpy as np
import orjson

from labeling.errors import InputError
from labeling.formats.base import Format, by_class
from labeling.formats.dataset import Dataset, Item
from labeling.formats.files import Files, read_json
from labeling.formats.names import split_suffix
from labeling.formats.output import Output
from labeling.formats.records import Found, Marks, Record, corners_of, stated_size, turned

SIGNATURE = re.compile(rb'"from_name"\s*:|\A\[.*"(annotations|predictions)"\s*:\s*\[', re.DOTALL)
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
CONTROLS = {"point": "KeyPointLabels", "box": "RectangleLabels"}
# A keypoint's width is only the size of its marker.
MARKER_PERCENT = 0.3


class LabelStudio(Format):
    name, title = "labelstudio", "Label Studio"

    def recognises(self, files: Files) -> bool:
        return files.any_holds(SIGNATURE, ".json")

    def read(self, files: Files, found: Found) -> None:
        for entry in files.ending(".json"):
            with found.reading(entry.name):
                data = read_json(entry)
                if isinstance(data, list) or "data" in data:
                    for task in data if isinstance(data, list) else [data]:
                        found.records.append(_read_task(task, entry.name, Marks(found.geometry)))

    def write(self, out: Output, dataset: Dataset, split: str, items: Iterable[Item]) -> None:
        kind = CONTROLS[dataset.geometry].lower()
        folder = f"{split}/images" if split else "images"
        with out.growing("tasks.json") as file:
            file.write(b"[")
            for number, item in enumerate(items, 1):
                common = {"type": kind, "from_name": "label", "to_name": "image", "image_rotation": 0}
                sizes = {"original_width": item.width, "original_height": item.height}
                results = [
                    {"id": f"r{at}", **common, **sizes, "value": value}  # type: ignore[dict-item]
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


def _read_task(task: dict[str, Any], file: str, marks: Marks) -> Record:
    if "data" not in task:
        raise InputError('A task has no "data". Export as JSON, not JSON-MIN.')
    answers = [answer for answer in task.get("annotations") or () if not answer.get("was_cancelled")]
    # Of several people's answers: the one marked as ground truth, else the latest.
    answers.sort(key=lambda answer: (bool(answer.get("ground_truth")), answer.get("updated_at") or ""))
    # A full export lists only the ids of predictions.
    predictions = [prediction for prediction in task.get("predictions") or () if isinstance(prediction, dict)]
    results = (answers or predictions or [{"result": []}])[-1]["result"]
    # With a separate Labels control, a region's label is a second result with the same id.
    labels = {
        result.get("id"): result["value"].get("labels") for result in results if result["type"] == "labels"
    }
    size = None
    for result in results:
        if "original_width" in result:
            size = stated_size(result["original_width"], result["original_height"])
        if result["type"].startswith(("keypoint", "rectangle", "polygon", "ellipse", "brush")):
            named = result["value"].get(result["type"]) or labels.get(result.get("id")) or [""]
            _add(marks, result["type"].removesuffix("labels"), result["value"], named[0], size or (1, 1))

    name = _image_name(task["data"])
    plain = UPLOAD_PREFIX.sub("", name.rpartition("/")[2])
    record = marks.record(name, file, aliases=[plain], size=size, is_relative=True)
    record.shapes = {label: rows / 100 for label, rows in record.shapes.items()}
    record.is_prediction, record.is_unlabeled = not answers, not answers and not predictions
    return record


def _add(marks: Marks, kind: str, value: dict[str, Any], label: str, size: tuple[int, int]) -> None:
    if kind == "keypoint":
        marks.point(label, value["x"], value["y"])
    elif kind == "polygon":
        marks.area(label, value["points"], kind)
    elif kind == "rectangle":
        x, y, width, height = (float(value[name]) for name in ("x", "y", "width", "height"))
        corners: Any = corners_of(x, y, x + width, y + height)
        if degrees := float(value.get("rotation") or 0):
            # It turns about its first corner, in pixels and not in percent.
            corners = turned(np.multiply(corners, size), degrees, np.multiply((x, y), size)) / size
        marks.area(label, corners)
    else:
        marks.ignored.append(kind)


def _image_name(data: dict[str, Any]) -> str:
    """The path in the address of the task's image."""
    addresses = [value.strip() for value in (data.get("image"), *data.values()) if isinstance(value, str)]
    if not addresses:
        raise InputError("A task's data names no image.")
    paths = [unquote(address.partition("?d=")[2] or address.partition("?")[0]) for address in addresses]
    return next((path for path in paths if split_suffix(path)[1]), paths[0])
