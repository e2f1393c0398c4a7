"""The layout of the PBD5K dataset: whole pixel indices in `.npy` files, and crops and masks for training."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.lib import format as npy

from labeling.errors import InputError
from labeling.formats.base import Format
from labeling.formats.dataset import GRADES, Dataset, Item
from labeling.formats.files import Files, contents
from labeling.formats.images import png
from labeling.formats.output import Output
from labeling.formats.records import Found, Record
from labeling.geometry.masks import Mask, component_centres, line_masks, point_masks
from labeling.geometry.stack import ANODE, CATHODE, Stack
from labeling.imaging.decoding import page_sizes, read_image
from labeling.imaging.sources import Entry
from labeling.imaging.tone import to_full_scale
from labeling.shapes import Coordinates

POLARITIES = {"neg": ANODE, "pos": CATHODE}
PARTS = "img|img_crop|crop_mask|neg_location|pos_location|neg_point_mask_crop|pos_point_mask_crop"
LAYOUT = re.compile(rf"((?:.*/)?)({PARTS})/(?:(all|{'|'.join(GRADES)})/)?(.+)\.\w+", re.IGNORECASE)
# The margin of a crop around the endpoints, in pitches.
MARGIN = 2


class Pbd5k(Format):
    name, title, geometries = "pbd5k", "PBD5K", ("point",)

    def recognises(self, files: Files) -> bool:
        return any("neg_location/" in name or "neg_point_mask_crop/" in name for name in files.by_name)

    def read(self, files: Files, found: Found) -> None:
        parts: dict[tuple[str, str], dict[str, Entry]] = defaultdict(dict)
        grades = {}
        for name, entry in files.by_name.items():
            if match := LAYOUT.fullmatch(name):
                root, part, level, stem = match.groups("")
                if level.lower() in GRADES:
                    grades[root, stem] = level.lower()
                    parts[root, stem].setdefault(part.lower(), entry)
                else:
                    parts[root, stem][part.lower()] = entry
        found.declared += POLARITIES.values()
        for (root, stem), own in parts.items():
            if labels := [entry.name for part, entry in own.items() if part[:3] in POLARITIES]:
                with found.reading(labels[0]):
                    record = Record(root + stem, labels[0], {}, image=own.get("img"))
                    record.grade = grades.get((root, stem), "")
                    if "neg_location" in own or "pos_location" in own:
                        rows = [_load(_part(own, f"{sign}_location")) + 0.5 for sign in POLARITIES]
                    else:
                        record.image, rows = _from_masks(own)
                    record.shapes = {
                        key: row for key, row in zip(POLARITIES.values(), rows, strict=True) if len(row)
                    }
                    record.name = record.image.name if record.image else record.name
                    found.records.append(record)

    def image_folder(self, split: str) -> str:
        return "img"

    def write(self, out: Output, dataset: Dataset, split: str, items: Iterable[Item]) -> None:
        for item in items:
            stack = Stack.of(item.shapes)
            for sign, row in zip(POLARITIES, (stack.anodes, stack.cathodes), strict=True):
                indices = np.minimum(row, (item.width - 1, item.height - 1)).astype("<i8")
                content = _header_for(len(indices)) + indices.tobytes()
                for level in filter(None, ("all", item.grade)):
                    out.put(f"{sign}_location/{level}/{item.stem}.npy", content)
            if item.open_image:
                rows, columns = _zone(item, stack)
                zone = np.zeros((item.height, item.width), bool)
                zone[rows, columns] = True
                out.put(f"crop_mask/{item.stem}.png", _picture(zone))
                if dataset.crops and not item.grade:
                    with item.open_image() as file:
                        crop = to_full_scale(read_image(file, item.page))[rows, columns]
                    _write_crops(out, item, crop, columns.start, rows.start)


def _part(own: dict[str, Entry], part: str) -> Entry:
    if part not in own:
        raise InputError("no_counterpart", "It has no counterpart in {part}/.", part=part)
    return own[part]


def _load(entry: Entry) -> Coordinates:
    """Reads the numbers directly, so nothing is ever unpickled and no header can claim memory."""
    data = contents(entry)
    if not data.startswith(npy.MAGIC_PREFIX):
        raise InputError("not_an_array", "{name} is not a NumPy array.", name=entry.name)
    start = data.find(b"\n", 10) + 1
    shape, is_fortran, dtype = _parsed_header(data[:start])
    count = math.prod(shape)
    if dtype.kind not in "iuf":
        raise InputError(
            "pickled_array",
            "{name} holds Python objects or text, which are never loaded. Save it as numbers.",
            name=entry.name,
        )
    if count and shape[-1:] != (2,):
        raise InputError(
            "wrong_array_shape",
            "{name} has the shape {shape}, not (points, 2).",
            name=entry.name,
            shape=str(shape),
        )
    if len(data) - start < count * dtype.itemsize:
        raise InputError("short_array", "{name} is cut short.", name=entry.name)
    values = np.frombuffer(data, dtype, count, start).reshape(shape, order="F" if is_fortran else "C")
    return values.reshape(-1, 2).astype(np.float64)


@lru_cache(maxsize=512)
def _parsed_header(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    """A dataset has few distinct headers, and parsing one costs more than the rest of its file."""
    file = io.BytesIO(header)
    try:
        return (npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0)(
            file
        )
    except Exception as error:  # The header is Python source, and its parser raises many types.
        raise InputError("damaged_array", "The array's header is damaged.") from error


@lru_cache(maxsize=512)
def _header_for(points: int) -> bytes:
    file = io.BytesIO()
    npy.write_array_header_1_0(file, {"descr": "<i8", "fortran_order": False, "shape": (points, 2)})
    return file.getvalue()


def _from_masks(own: dict[str, Entry]) -> tuple[Entry, list[Coordinates]]:
    """Points in the full frame when the crop can be placed in it, and otherwise in the crop."""
    masks = [_mask(_part(own, f"{sign}_point_mask_crop")) for sign in POLARITIES]
    stack = Stack.of({ANODE: component_centres(masks[0]), CATHODE: component_centres(masks[1])})
    if "img" in own and "crop_mask" in own:
        zone = _mask(own["crop_mask"])
        rows, columns = np.flatnonzero(zone.any(1)), np.flatnonzero(zone.any(0))
        if len(rows) and {mask.shape for mask in masks} == {(np.ptp(rows) + 1, np.ptp(columns) + 1)}:
            return own["img"], [
                row + np.array([columns[0], rows[0]]) for row in (stack.anodes, stack.cathodes)
            ]
    with _part(own, "img_crop").open() as file:
        if {mask.shape[::-1] for mask in masks} != {page_sizes(file)[0]}:
            raise InputError("wrong_mask_size", "The point masks do not have the size of their crop.")
    return own["img_crop"], [stack.anodes, stack.cathodes]


def _mask(entry: Entry) -> Mask:
    with entry.open() as file:
        values = np.atleast_3d(read_image(file)).max(2)
    return values > values.max() // 2


def _zone(item: Item, stack: Stack) -> tuple[slice, slice]:
    """The rows and columns of the endpoint zone, grown to hold every point."""
    points = np.concatenate([stack.anodes, stack.cathodes])
    margin = 1 if item.region else MARGIN * stack.pitch
    corners = np.concatenate([points - margin, points + margin, np.reshape(item.region or (), (-1, 2))])
    if not len(corners):
        return slice(0, item.height), slice(0, item.width)
    left, top = np.floor(corners.min(0)).clip(0).astype(int).tolist()
    right, bottom = np.ceil(corners.max(0)).astype(int).tolist()
    return slice(top, min(bottom, item.height)), slice(left, min(right, item.width))


def _write_crops(out: Output, item: Item, crop: np.ndarray, left: int, top: int) -> None:
    out.put(f"img_crop/{item.stem}.png", png(crop))
    shapes = {key: rows - (left, top) for key, rows in item.shapes.items()}
    for name, draw in (("point", point_masks), ("line", line_masks)):
        for sign, mask in zip(POLARITIES, draw(shapes, crop.shape[0], crop.shape[1]), strict=True):
            out.put(f"{sign}_{name}_mask_crop/{item.stem}.png", _picture(mask))


def _picture(mask: Mask) -> bytes:
    return png(mask.view(np.uint8) * np.uint8(255))
