"""From a file's label names to a project's classes."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

import numpy as np

from labeling.geometry.stack import ANODE, CATHODE
from labeling.shapes import Coordinates, Shapes, centres

SYNONYMS = {
    ANODE: ("anodes", "neg", "negative", "负极", "负极片", "負極", "阳极", "陽極", "음극"),
    CATHODE: ("cathodes", "kathode", "pos", "positive", "正极", "正极片", "正極", "阴极", "陰極", "양극"),
}
OTHER_POLARITY = {ANODE: CATHODE, CATHODE: ANODE}
LEAVE_OUT = ""


def class_for(label: str, classes: Mapping[str, str]) -> str | None:
    """The key of the class that a label spells, whatever its case and spacing. Names come before keys."""
    spellings = [(name, key) for key, name in classes.items()] + [(key, key) for key in classes]
    spellings += [(word, key) for key in classes for word in SYNONYMS.get(key, ())]
    return next((key for word, key in spellings if _plain(word) == _plain(label)), None)


def relabeled(shapes: Shapes, targets: Mapping[str, str]) -> Shapes:
    merged: Shapes = {}
    for label, rows in shapes.items():
        if (key := targets.get(label, LEAVE_OUT)) != LEAVE_OUT:
            merged[key] = np.concatenate([merged[key], rows]) if key in merged else rows
    return merged


def trimmed(rows: Coordinates, width: int, height: int) -> Coordinates:
    """Tools let boxes hang over the edge. One whose centre is outside stays, for validation to name."""
    if rows.shape[1] == 2:
        return rows
    is_inside = ((centres(rows) >= 0) & (centres(rows) <= (width, height))).all(1, keepdims=True)
    return np.where(is_inside, rows.clip(0, (width, height, width, height)), rows)


def looks_swapped(labeled: Iterable[Shapes]) -> bool:
    """A cell has one more anode than cathodes. The PBD5K paper's figures swap the two names."""
    leads = [
        len(shapes[CATHODE]) - len(shapes[ANODE])
        for shapes in labeled
        if OTHER_POLARITY.keys() <= shapes.keys()
    ]
    return 2 * sum(lead > 0 for lead in leads) > len(leads)


def _plain(text: str) -> str:
    return re.sub(r"[\s_-]+|\.$", "", unicodedata.normalize("NFKC", text).casefold())
