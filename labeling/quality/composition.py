"""How a set of images divides by attribute."""

from collections.abc import Mapping
from itertools import count, product
from typing import TypedDict

import numpy as np

from labeling.kinds.base import Kind

MOST_BINS = 40


class Stratum(TypedDict):
    """The images with one choice from each group of attributes, such as a clarity and a shot."""

    # None where an image has nothing from that group.
    keys: list[str | None]
    images: int
    # Of those, how many have each free attribute.
    having: list[int]


class Composition(TypedDict):
    groups: list[str]
    # The attributes outside any group, of which an image may have several.
    free: list[str]
    strata: list[Stratum]
    # Free by free: the images that have both. The diagonal is each one's total.
    together: list[list[int]]


def composition(kind: Kind, images_by_bits: Mapping[int, int]) -> Composition:
    """From the number of images with each value of `Kind.attribute_bits`."""
    bits, images = np.array(list(images_by_bits.items()), np.int64).reshape(-1, 2).T
    groups: dict[str, list[str]] = {}
    for attribute in kind.attributes:
        if attribute.group:
            groups.setdefault(attribute.group, []).append(attribute.key)
    free = [attribute.key for attribute in kind.attributes if not attribute.group]
    has = (bits[:, None] & np.array([kind.attribute_bits([key]) for key in free], np.int64) > 0).astype(int)
    grouped = bits & kind.attribute_bits([key for keys in groups.values() for key in keys])

    strata: list[Stratum] = []
    for keys in product(*([*choices, None] for choices in groups.values())):
        within = images * (grouped == kind.attribute_bits([key for key in keys if key]))
        if None not in keys or within.any():
            strata.append(
                {"keys": list(keys), "images": int(within.sum()), "having": (within @ has).tolist()}
            )
    return {
        "groups": list(groups),
        "free": free,
        "strata": strata,
        "together": (has.T * images @ has).tolist(),
    }


def bin_width(span: int) -> int:
    """The least of 1, 2, 5, 10, 20… that covers a span of whole numbers in few enough bins."""
    widths = (step * 10**power for power in count() for step in (1, 2, 5))
    return next(width for width in widths if span < width * MOST_BINS)
