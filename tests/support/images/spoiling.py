"""Versions of a sound radiograph that cannot be labeled, and poor ones that still can."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from tests.support.images.alterations import Image, levels

# Left, top, right, bottom. The plates must run along the rows.
Box = tuple[int, int, int, int]
Change = Callable[[Image, Box, Generator], Image]
# The share of the zone that is white once the tips are gone.
BURNT = (0.8, 0.95)


def featureless(image: Image, zone: Box, rng: Generator) -> Image:
    return levels(rng.choice([3, 128, 252]) + rng.uniform(0, 4) * rng.standard_normal(image.shape))


def missed(image: Image, zone: Box, rng: Generator) -> Image:
    """The station's fixtures, above the cell."""
    return image[: zone[1] - 30].copy()


def amplified(image: Image, zone: Box, rng: Generator) -> Image:
    return levels(image * (255 / _burning_level(image, zone, rng)))


def flooded(image: Image, zone: Box, rng: Generator) -> Image:
    return levels(image + (255 - _burning_level(image, zone, rng)))


def cut_across(image: Image, zone: Box, rng: Generator) -> Image:
    """Some of the plates are outside the frame."""
    row = round(zone[1] + rng.uniform(0.3, 0.7) * (zone[3] - zone[1]))
    return (image[:row] if rng.random() < 0.5 else image[row:]).copy()


def cut_along(image: Image, zone: Box, rng: Generator) -> Image:
    """The tips are outside the frame."""
    left, top, right, bottom = zone
    kept, middle = round(rng.uniform(0.3, 0.5) * (right - left)), (left + right) // 2
    points_right = image[top:bottom, middle:right].mean() > image[top:bottom, left:middle].mean()
    return (image[:, : left + kept] if points_right else image[:, right - kept :]).copy()


def tight(image: Image, zone: Box, rng: Generator) -> Image:
    return image[zone[1] : zone[3], zone[0] : zone[2]].copy()


def dark(image: Image, zone: Box, rng: Generator) -> Image:
    return levels(image * rng.uniform(0.2, 0.4))


def blurred(image: Image, zone: Box, rng: Generator) -> Image:
    return levels(cv2.GaussianBlur(image, (0, 0), rng.uniform(1, 2)))


def _burning_level(image: Image, zone: Box, rng: Generator) -> float:
    return max(1.0, float(np.quantile(tight(image, zone, rng), 1 - rng.uniform(*BURNT))))


SPOILED: dict[str, tuple[Change, ...]] = {
    "blank": (featureless, missed),
    "overexposed": (amplified, flooded),
    "cut_off": (cut_across, cut_along),
}
STILL_VALID: tuple[Change, ...] = (tight, dark, blurred)
