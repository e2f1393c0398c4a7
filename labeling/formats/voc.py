"""Pascal VOC: whole pixels, counted from 1, both ends included. A point is a box of one pixel."""

import re
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

import numpy as np

from labeling.errors import InputError
from labeling.evaluation.splits import VALIDATION
from labeling.formats.base import Format, by_class
from labeling.formats.dataset import Dataset, Item
from labeling.formats.files import Files, base_name, without_suffix
from labeling.formats.names import clean_text, split_named, split_suffix
from labeling.formats.output import Output
from labeling.formats.records import Found, Marks, Record, stated_size

SIGNATURE = re.compile(rb"<annotation[\s>]")
SET_NAMES = {"": "default", VALIDATION: "val"}
EDGES = ("xmin", "ymin", "xmax", "ymax")
OBJECT = (
    " <object><name>{}</name><pose>Unspecified</pose><truncated>0</truncated><difficult>0</difficult>"
    f"<bndbox>{''.join(f'<{edge}>%d</{edge}>' for edge in EDGES)}</bndbox></object>\n"
)


class Voc(Format):
    name, title = "voc", "Pascal VOC"
    has_split_folders = False

    def recognises(self, files: Files) -> bool:
        return files.any_holds(SIGNATURE, ".xml")

    def read(self, files: Files, found: Found) -> None:
        splits = _listed_splits(files, found)
        for entry in files.ending(".xml"):
            with found.reading(entry.name):
                root = Element("annotation")
                root.extend(list(files.xml(entry, root.tag)))
                if len(root):
                    record = _read_file(root, entry.name, Marks(found.geometry))
                    record.split = splits.get(clean_text(record.stem), "")
                    found.records.append(record)

    def image_folder(self, split: str) -> str:
        return "JPEGImages"

    def write(self, out: Output, dataset: Dataset, split: str, items: Iterable[Item]) -> None:
        with out.growing(f"ImageSets/Main/{SET_NAMES.get(split, split)}.txt") as listing:
            for item in items:
                size = np.array([item.width, item.height])
                lines = [
                    "<annotation>\n <folder>JPEGImages</folder>\n"
                    f" <filename>{escape(item.name)}</filename>\n"
                    f" <size><width>{item.width}</width><height>{item.height}</height>"
                    "<depth>3</depth></size>\n"
                ]
                for _, label, rows in by_class(dataset, item):
                    starts = np.floor(rows) if dataset.geometry == "point" else np.floor(rows[:, :2] + 0.5)
                    first = np.minimum(starts + 1, size)
                    last = (
                        first
                        if dataset.geometry == "point"
                        else np.maximum(np.floor(rows[:, 2:] + 0.5), first)
                    )
                    template = OBJECT.format(escape(label).replace("%", "%%"))
                    lines.append(template * len(rows) % tuple(np.hstack([first, last]).ravel().tolist()))
                out.put(f"Annotations/{item.stem}.xml", "".join([*lines, "</annotation>\n"]).encode())
                listing.write(f"{item.stem}\n".encode())

    def finish(self, out: Output, dataset: Dataset, splits: Sequence[str]) -> None:
        # Without it, readers assume the twenty classes of the 2012 challenge.
        classes = "".join(f"{label}:::\n" for label in dataset.classes.values())
        out.put("labelmap.txt", f"# label:color_rgb:parts:actions\n{classes}".encode())


def _listed_splits(files: Files, found: Found) -> dict[str, str]:
    splits: dict[str, str] = {}
    for entry in files.ending(".txt"):
        if "ImageSets/Main/" in entry.name and (split := split_named(without_suffix(base_name(entry.name)))):
            with found.reading(entry.name):
                splits |= {clean_text(line): split for line in files.text(entry).splitlines()}
    return splits


def _read_file(root: Element, file: str, marks: Marks) -> Record:
    for number, element in enumerate(root.iterfind("object"), 1):
        box = element.find("bndbox")
        texts = [] if box is None else [box.findtext(edge, "").strip().replace(",", ".") for edge in EDGES]
        if not (texts and all(texts)):
            raise InputError(
                "missing_edge", "Object {number} lacks one of {edges}.", number=number, edges=EDGES
            )
        x1, y1, x2, y2 = map(float, texts)
        if x2 < x1 or y2 < y1:
            raise InputError(
                "reversed_box",
                "Object {number} ends before it starts: its xmax or ymax is below its xmin or ymin. "
                "Does the file hold a width and a height there?",
                number=number,
            )
        label = element.findtext("name", "")
        if marks.geometry == "point" and (x1, y1) == (x2, y2):
            marks.point(label, x1 - 0.5, y1 - 0.5)
        else:
            # Tools that count from 0 write 0 at the image's edge.
            left, top = (max(low - 1, min(low, 0)) for low in (x1, y1))
            marks.area(label, [(left, top), (x2, y2)])
    # Renaming files leaves <filename> stale, so the label file's own name comes first.
    name, stated = without_suffix(file), root.findtext("filename", "").strip()
    stem, suffix = split_suffix(stated)
    size = stated_size(root.findtext("size/width", "").strip(), root.findtext("size/height", "").strip())
    return marks.record(
        name + suffix * (stem == base_name(name)), file, size=size, aliases=[stated] * bool(stated)
    )
