"""Harmless changes to a frame. If one alters the counts, some are wrong, and it takes no labels to see it."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from labeling.geometry.stack import ANODE, CATHODE, plate_counts, stacks_of
from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import value_range
from labeling.prediction import Prediction
from labeling.shapes import Coordinates, Shapes, rows_of
from mlworker.recipe import Predictor


class View(NamedTuple):
    pixels: NDArray[Any]
    # A point of the view lies at `point * scale + shift` in the frame.
    scale: Coordinates = np.ones(2)
    shift: Coordinates = np.zeros(2)


def flipped(pixels: Pixels, rng: Generator) -> View:
    is_flipped = np.arange(2) == rng.integers(2)
    mirror = np.flip(pixels, int(is_flipped[0])).copy()
    return View(mirror, np.where(is_flipped, -1.0, 1.0), is_flipped * pixels.shape[1::-1])


def rescaled(pixels: Pixels, rng: Generator) -> View:
    factor = 1 + rng.choice([-1, 1]) * rng.uniform(0.08, 0.12)
    scaled = cv2.resize(
        pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    )
    return View(np.asarray(scaled, pixels.dtype), np.ones(2) / factor)


def shifted_with_noise(pixels: Pixels, rng: Generator) -> View:
    left, top = rng.integers(1, 8, 2) % pixels.shape[1::-1]
    (low, high), part = value_range(pixels), pixels[top:, left:]
    noise = rng.standard_normal(part.shape[:2], np.float32) * np.float32(
        rng.uniform(0.004, 0.012) * (high - low)
    )
    noisy = part + (noise[..., None] if part.ndim == 3 else noise)
    return View(noisy.round().clip(low, high).astype(pixels.dtype), shift=np.array([left, top], np.float64))


def toned(pixels: Pixels, rng: Generator) -> View:
    low, high = value_range(pixels)
    levels = np.interp(np.arange(np.iinfo(pixels.dtype).max + 1), (low, high), (0, 1))
    curve = low + (high - low) * levels ** (rng.uniform(1.15, 1.3) ** rng.choice([-1, 1]))
    return View(curve.round().astype(pixels.dtype)[pixels])


CHANGES: tuple[Callable[[Pixels, Generator], View], ...] = (flipped, rescaled, shifted_with_noise, toned)


class Viewed(NamedTuple):
    """What a model makes of a frame as it is and after each of `CHANGES`."""

    predictions: list[Prediction]
    # The same points, in the frame's own coordinates.
    shapes: list[Shapes]

    @classmethod
    def by(cls, predictor: Predictor, pixels: Pixels, rng: Generator) -> "Viewed":
        views = [View(pixels), *(change(pixels, rng) for change in CHANGES)]
        predictions = predictor.predict([view.pixels for view in views])
        shapes = [
            {key: rows_of(prediction.shapes, key) * view.scale + view.shift for key in (ANODE, CATHODE)}
            for view, prediction in zip(views, predictions, strict=True)
        ]
        return cls(predictions, shapes)

    @property
    def counts(self) -> list[tuple[int, int]]:
        return list(map(plate_counts, self.shapes))

    @property
    def is_stable(self) -> bool:
        """Finding nothing in every view is no merit."""
        return len(set(self.counts)) == 1 and all(self.counts[0])

    def agreed(self, views: int) -> Shapes | None:
        """Each plate's median place, if at least so many `views` of a sound frame have the same counts."""
        [(usual, _)] = Counter(self.counts).most_common(1)
        agreeing = [
            stacks_of(shapes)
            for shapes, counts, prediction in zip(self.shapes, self.counts, self.predictions, strict=True)
            if counts == usual and all(counts) and not prediction.problems
        ]
        if len(agreeing) < views:
            return None
        return {
            key: np.median(
                [np.concatenate([stack.shapes[key] for stack in stacks]) for stacks in agreeing], 0
            )
            for key in (ANODE, CATHODE)
        }
