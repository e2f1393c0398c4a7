"""Simulated colour photographs of cell casings, with exact defect boxes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from labeling.shapes import Shapes, from_json

Field = NDArray[np.float32]

# Bare aluminium, and the blue film that cells are wrapped in.
FINISHES = ((0.66, 0.67, 0.69), (0.22, 0.42, 0.72))
SOUND_SHARE = 0.25
# Each defect is drawn on a square of this many pixels, and boxed where it is stronger than `VISIBLE`.
PATCH = 128
VISIBLE = 0.15
PLACING_TRIES = 20

_Y, _X = (np.mgrid[:PATCH, :PATCH] + 0.5 - PATCH / 2).astype(np.float32)


@dataclass(frozen=True)
class Casing:
    pixels: NDArray[np.uint8]
    shapes: Shapes


@dataclass(frozen=True)
class Mark:
    """A defect's look. It lightens where `strength` is positive and darkens where it is negative."""

    strength: Field
    dark: Sequence[float] = (0.04, 0.04, 0.05)


def simulate(
    seed: int, defects: Sequence[str] | None = None, width: int = 512, height: int = 384, pinholes: int = 0
) -> Casing:
    """One photograph, at least 128 px a side, with the named defects or else a random few.

    The surface and its grain depend on the seed alone, so `defects=[]` gives the same casing unharmed.
    Pinholes are further holes, with boxes of about 6 px.
    """
    surface_rng, rng = np.random.default_rng(seed).spawn(2)
    image = _surface(surface_rng, width, height)
    if defects is None:
        number = 0 if rng.random() < SOUND_SHARE else rng.integers(1, 5)
        defects = rng.choice(list(DEFECTS), number).tolist()
    boxes: dict[str, list[list[float]]] = {}
    for key, draw in [*((key, DEFECTS[key]) for key in defects), *[("holes", _pinhole)] * pinholes]:
        taken = [box for rows in boxes.values() for box in rows]
        boxes.setdefault(key, []).append(_place(rng, image, draw(rng), taken))
    image += surface_rng.standard_normal(image.shape, np.float32) * 0.008
    return Casing((image.clip(0, 1) * 255).round().astype(np.uint8), from_json(boxes))


def _noise(rng: Generator, cells: tuple[int, int], width: int = PATCH, height: int = PATCH) -> Field:
    """Smooth noise with about so many (rows, columns) of bumps."""
    coarse = rng.standard_normal(cells, np.float32)
    return np.asarray(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC))


def _surface(rng: Generator, width: int, height: int) -> Field:
    """Brushed metal under a strip light."""
    rows = np.linspace(0, 1, height, dtype=np.float32)[:, None]
    glare = np.exp(-(((rows - rng.uniform(0.3, 0.7)) / 0.3) ** 2))
    brushing = _noise(rng, (height, 12), width, height)
    light = 0.85 + 0.2 * glare + 0.02 * _noise(rng, (3, 4), width, height) + 0.012 * brushing
    return (light[..., None] * FINISHES[rng.integers(len(FINISHES))]).astype(np.float32)


def _place(rng: Generator, image: Field, mark: Mark, taken: Sequence[Sequence[float]]) -> list[float]:
    """Paint the mark, clear of the others if there is room, and return its box."""
    x, y, wide, tall = cv2.boundingRect((np.abs(mark.strength) > VISIBLE).astype(np.uint8))
    for _ in range(PLACING_TRIES):
        top, left = (int(rng.integers(side - PATCH + 1)) for side in image.shape[:2])
        box: list[float] = [left + x, top + y, left + x + wide, top + y + tall]
        if not any(b[0] < box[2] and box[0] < b[2] and b[1] < box[3] and box[1] < b[3] for b in taken):
            break
    patch = image[top : top + PATCH, left : left + PATCH]
    strength = mark.strength[..., None].clip(-1, 1)
    patch += np.abs(strength) * (np.where(strength > 0, 1.0, mark.dark) - patch)
    return box


def _turned(rng: Generator) -> tuple[Field, Field]:
    """Coordinates along and across a random direction."""
    angle = rng.uniform(0, np.pi)
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    return _X * cos + _Y * sin, _Y * cos - _X * sin


def _blob(rng: Generator, radius: float, ragged: float, softness: float = 1.0) -> Field:
    distance = np.hypot(_X, _Y) * np.exp(ragged * _noise(rng, (12, 12)).clip(-1.5, 1.5))
    return ((radius - distance) / softness + 0.5).clip(0, 1)


def _scratch(rng: Generator) -> Mark:
    along, across = _turned(rng)
    groove = np.exp(-(((across - rng.uniform(-0.003, 0.003) * along**2) / rng.uniform(0.8, 1.5)) ** 2))
    return Mark(rng.uniform(0.55, 0.9) * groove * np.exp(-((along / rng.uniform(22, 54)) ** 8)))


def _wrinkle(rng: Generator) -> Mark:
    along, across = _turned(rng)
    folds = np.sin((across + 2 * _noise(rng, (5, 5))) / rng.uniform(1.3, 2.2))
    extent = np.exp(-((along / rng.uniform(28, 50)) ** 4) - (across / rng.uniform(9, 17)) ** 4)
    return Mark(rng.uniform(0.35, 0.5) * folds * extent)


def _hole(rng: Generator) -> Mark:
    radius = rng.uniform(2.5, 7)
    return Mark(0.4 * _blob(rng, radius + 1.5, 0.03) - 1.4 * _blob(rng, radius, 0.05))


def _pinhole(rng: Generator) -> Mark:
    """Without a bright rim, and not always black."""
    return Mark(-rng.uniform(0.45, 1) * _blob(rng, rng.uniform(2.5, 3), 0.05))


def _dirt(rng: Generator) -> Mark:
    mottle = (0.55 + 0.12 * _noise(rng, (40, 40))).clip(0.25, 1)
    return Mark(-_blob(rng, rng.uniform(12, 28), 0.3, softness=8) * mottle, dark=(0.27, 0.2, 0.11))


def _foreign_object(rng: Generator) -> Mark:
    """A flake of copper foil."""
    return Mark(-_blob(rng, rng.uniform(5, 13), 0.35), dark=(0.8, 0.42, 0.18))


def _pit(rng: Generator) -> Mark:
    """A dent, whose upper wall is in shade and whose lower wall catches the light."""
    radius = rng.uniform(5, 13)
    return Mark(rng.uniform(0.8, 1.1) * _Y / radius * np.exp(-((np.hypot(_X, _Y) / radius) ** 4)))


DEFECTS: dict[str, Callable[[Generator], Mark]] = {
    "scratches": _scratch,
    "wrinkles": _wrinkle,
    "holes": _hole,
    "dirt": _dirt,
    "foreign_objects": _foreign_object,
    "pits": _pit,
}
