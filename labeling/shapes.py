"""The marks on one image.

Coordinates are floats in pixels of the upright original, with the origin at its top-left corner, so the
first pixel's centre is (0.5, 0.5). A point is `[x, y]` and a box is `[left, top, right, bottom]`.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Coordinates = NDArray[np.float64]
# Class key -> one row per shape. A class without shapes may be absent.
Shapes = dict[str, Coordinates]
ShapesJson = dict[str, list[list[float]]]
# Shapes as a key for a cache: each class with the bytes of its sorted rows.
Frozen = tuple[tuple[str, bytes], ...]
Region = tuple[float, float, float, float]

DECIMALS = 3
# Pixels by which a mark may shift on its way through the editor or a file.
ROUNDING = 0.01
MAX_SHAPES = 2000


def from_json(data: Mapping[str, Sequence[Sequence[float]]]) -> Shapes:
    """Arrays from stored shapes. Input from outside goes through `Kind.validate` instead."""
    return {key: np.array(rows, dtype=np.float64) for key, rows in data.items() if len(rows)}


def to_json(shapes: Shapes) -> ShapesJson:
    present = {key: np.asarray(rows, np.float64) for key, rows in shapes.items() if len(rows)}
    return {key: rows.round(DECIMALS).tolist() for key, rows in present.items()}


def freeze(shapes: Shapes) -> Frozen:
    present = {key: np.asarray(rows, np.float64) for key, rows in sorted(shapes.items()) if len(rows)}
    return tuple((key, rows[np.lexsort(rows.T)].tobytes()) for key, rows in present.items())


def thaw(frozen: Frozen, width: int = 2) -> Shapes:
    return {key: np.frombuffer(rows).reshape(-1, width) for key, rows in frozen}


def rows_of(shapes: Shapes, key: str, width: int = 2) -> Coordinates:
    """The shapes of one class: an array of no rows when there are none."""
    return shapes[key] if key in shapes else np.empty((0, width))


def count(shapes: Shapes) -> int:
    return sum(len(rows) for rows in shapes.values())


def coincide(ours: Coordinates, theirs: Coordinates) -> NDArray[np.bool_]:
    """Which of our rows are among theirs, but for rounding."""
    from scipy.spatial import KDTree  # slow to import, and most commands never need it

    return np.asarray(KDTree(theirs).query(ours, p=np.inf)[0] <= ROUNDING)


def centres(rows: Coordinates) -> Coordinates:
    """The centre of each point or box."""
    return (rows[..., :2] + rows[..., -2:]) / 2
