"""CVAT for images 1.1: absolute, continuous coordinates."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from labeling.errors import InputError
from labeling.formats.base import Format, by_class
from labeling.formats.dataset import Dataset, Item
from labeling.formats.files import Files, folder_of
from labeling.formats.names import split_named, without_number
from labeling.formats.output import Output
from labeling.formats.records import Found, Marks, Record, corners_of, stated_size, turned

SIGNATURE = re.compile(rb"<annotations[\s>]")
SHAPES = {
    "point": ("points", 'points="%r,%r"'),
    "box": ("box", 'xtl="%r" ytl="%r" xbr="%r" ybr="%r"'),
}


class Cvat(Format):
    name, title = "cvat", "CVAT"

    def recognises(self, files: Files) -> bool:
        return files.any_holds(SIGNATURE, ".xml")

    def read(self, files: Files, found: Found) -> None:
        for entry in files.ending(".xml"):
            with found.reading(entry.name):
                for element in files.xml(entry, "annotations"):
                    if element.tag == "track":
                        raise InputError(
                            "video_tracks", 'It holds video tracks. Export it as "CVAT for images 1.1".'
                        )
                    if element.tag == "meta":
                        found.declared += [
                            name.text or "" for name in element.iterfind(".//labels/label/name")
                        ]
                    if element.tag == "image":
                        found.records.append(_read_image(element, entry.name, Marks(found.geometry)))

    def write(self, out: Output, dataset: Dataset, split: str, items: Iterable[Item]) -> None:
        tag, place = SHAPES[dataset.geometry]
        kind = "points" if dataset.geometry == "point" else "rectangle"
        labels = "".join(
            f"<label><name>{escape(label)}</name><type>{kind}</type><attributes/></label>"
            for label in dataset.classes.values()
        )
        with out.growing("annotations.xml") as file:
            file.write(
                '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n'
                f"<meta><task><mode>annotation</mode><labels>{labels}</labels></task></meta>\n".encode()
            )
            for frame, item in enumerate(items):
                size = f'width="{item.width}" height="{item.height}"'
                lines = [f'<image id="{frame}" name={quoteattr(item.name)} {size}>\n']
                for _, label, rows in by_class(dataset, item):
                    named = quoteattr(label).replace("%", "%%")
                    template = f' <{tag} label={named} {place} occluded="0" z_order="0"/>\n'
                    lines.append(template * len(rows) % tuple(rows.ravel().tolist()))
                file.write("".join([*lines, "</image>\n"]).encode())
            file.write(b"</annotations>\n")


def _read_image(image: Element, file: str, marks: Marks) -> Record:
    for shape in image:
        _add(marks, shape, shape.get("label", ""))
    subset, stated = image.get("subset", ""), image.attrib["name"]
    name = folder_of(file) + (f"{subset}/" if subset else "") + stated
    size = stated_size(image.get("width"), image.get("height"))
    return marks.record(name, file, size=size, split=split_named(subset), stated_name=stated)


def _add(marks: Marks, shape: Element, label: str) -> None:
    if shape.tag == "tag" or shape.get("outside") == "1":
        return
    if shape.tag == "points":
        marks.points(label, _coordinates(shape))
    elif shape.tag == "skeleton":
        points = shape.findall("points")
        names = [without_number(point.get("label", "")) for point in points]
        # Points that differ only in their number are a row of the skeleton's own label.
        is_row = len(set(names)) == 1
        for point, name in zip(points, names, strict=True):
            _add(marks, point, label if is_row else name or label)
    elif shape.tag == "polygon":
        marks.area(label, np.array(_coordinates(shape), np.float64).reshape(-1, 2), "polygon")
    elif shape.tag == "box":
        corners = corners_of(*_numbers(shape, "xtl", "ytl", "xbr", "ybr"))
        degrees = float(shape.get("rotation", 0))
        marks.area(label, turned(corners, degrees, np.mean(corners, 0)) if degrees else corners)
    elif shape.tag == "ellipse":
        x, y, across, down = _numbers(shape, "cx", "cy", "rx", "ry")
        reach = np.hypot(*turned([(across, 0), (0, down)], float(shape.get("rotation", 0)), (0, 0)))
        marks.area(label, np.add((x, y), [-reach, reach]), "ellipse")
    elif shape.tag == "mask":
        left, top, width, height = _numbers(shape, "left", "top", "width", "height")
        marks.area(label, [(left, top), (left + width, top + height)], "mask")
    else:
        marks.ignored.append(shape.tag)


def _coordinates(shape: Element) -> list[str]:
    return shape.attrib["points"].strip("; ").replace(";", ",").split(",")


def _numbers(shape: Element, *names: str) -> list[float]:
    return [float(shape.attrib[name]) for name in names]
