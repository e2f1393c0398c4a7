import io

import numpy as np
from PIL import Image

from labeling.formats import FORMATS, read_entries
from labeling.formats.dataset import Dataset, Item
from labeling.imaging.sources import Entry

CLASSES = {
    "point": {"anode": "anode", "cathode": "cathode"},
    "box": {"dirt": "dirt", "holes": "hole & <tear> 5%"},
}
CASES = [(name, geometry) for name, format in FORMATS.items() for geometry in format.geometries]
WIDTH, HEIGHT = 641, 479


def picture(width=WIDTH, height=HEIGHT, format="PNG", **options):
    file = io.BytesIO()
    pixels = (np.arange(height)[:, None] + 3 * np.arange(width)).astype(np.uint8)
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()


PICTURE = picture()


def item(shapes, name="cell.png", content=PICTURE, size=(WIDTH, HEIGHT), **fields):
    shapes = {key: np.array(rows, float) for key, rows in shapes.items()}
    return Item(name, *size, shapes, open_image=content and (lambda: io.BytesIO(content)), **fields)


def dataset(geometry, items, **fields):
    return Dataset(geometry, CLASSES[geometry], items, **fields)


def sample_shapes(geometry):
    """150 points in order along a stack, or boxes that include the image's edges."""
    if geometry == "box":
        return {
            "dirt": [[0, 0, WIDTH, HEIGHT], [600.3, 450.7, WIDTH, HEIGHT], [0, 0, 1, 1]],
            "holes": [[10.25, 20.75, 33.4, 24.6]],
        }
    rng = np.random.default_rng(0)
    rows = {"anode": (76, 500, 0, HEIGHT), "cathode": (74, 440, 3, HEIGHT - 3)}
    return {
        key: np.stack([x + rng.uniform(-1, 1, count), np.linspace(top, bottom, count)], 1).round(3)
        for key, (count, x, top, bottom) in rows.items()
    }


def read_files(files, geometry="point", format="", encoding=""):
    contents = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
    entries = [Entry(name, lambda data=data: io.BytesIO(data)) for name, data in contents.items()]
    return read_entries(entries, geometry, format, encoding)


def shapes_in(files, geometry="point", format="", size=(100, 50)):
    """The shapes of the one image that these files describe."""
    found = read_files(files, geometry, format)
    assert found.problems == []
    (record,) = found.records
    return {label: rows.round(4).tolist() for label, rows in record.in_pixels(*size).items()}


def complaint(files, geometry="point", format=""):
    found = read_files(files, geometry, format)
    assert found.records == []
    (problem,) = found.problems
    return problem.reason
