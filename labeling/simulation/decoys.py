"""Pictures that show no cell, although they hold rows of lines: combs, pages, gratings and clutter."""

import string

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from labeling.simulation.draws import sometimes, spread

Canvas = NDArray[np.uint8]


def decoy(rng: Generator) -> Canvas:
    paper, ink = int(rng.integers(170, 256)), int(rng.integers(0, 110))
    canvas = np.full(rng.integers(300, 560, 2), paper, np.uint8)
    (_comb, _comb, _page, _grating, _clutter)[rng.integers(5)](rng, canvas, ink)
    soft = cv2.GaussianBlur(canvas, (0, 0), 0.1 + sometimes(rng, 0.6, 0.3, 1.8))
    noise = rng.standard_normal(canvas.shape, np.float32) * sometimes(rng, 0.6, 0, 8)
    return (soft + noise).clip(0, 255).astype(np.uint8)


def _comb(rng: Generator, canvas: Canvas, ink: int) -> None:
    """Teeth of one length and one shade on a solid back, with nothing between them."""
    height, width = canvas.shape
    pitch, back = int(spread(rng, 5, 22)), int(width * rng.uniform(0.25, 0.6))
    teeth = min(int(rng.integers(10, 45)), (height - 30) // pitch)
    top, thickness = (
        int(rng.integers(10, height - teeth * pitch - 9)),
        max(int(pitch * rng.uniform(0.15, 0.6)), 1),
    )
    start, end = int(back * sometimes(rng, 0.5, 0.1, 0.9)), back + int(rng.uniform(0.08, 0.35) * width)
    canvas[top : top + (teeth - 1) * pitch + thickness, start:back] = ink
    shade = ink + int(sometimes(rng, 0.3, 0, 60))
    for row in top + pitch * np.arange(teeth):
        canvas[row : row + thickness, back:end] = shade


def _page(rng: Generator, canvas: Canvas, ink: int) -> None:
    size, left = spread(rng, 0.2, 0.9), int(rng.integers(5, 80))
    letters, font = list(string.ascii_lowercase + " " * 6), int(rng.integers(4))
    length = rng.uniform(0.4, 0.9) * canvas.shape[1] / (16 * size)
    for row in np.arange(
        rng.integers(20, 90), canvas.shape[0] - rng.integers(90), size * rng.uniform(28, 45)
    ):
        line = "".join(rng.choice(letters, int(length * rng.uniform(0.8, 1))))
        cv2.putText(canvas, line, (left, int(row)), font, size, (ink,), 1, cv2.LINE_AA)


def _grating(rng: Generator, canvas: Canvas, ink: int) -> None:
    """Ruled lines, a bar code or a grid."""
    part = canvas[rng.integers(100) : -rng.integers(1, 100), rng.integers(100) : -rng.integers(1, 100)]
    pitch, unevenness = spread(rng, 4, 30), sometimes(rng, 0.4, 0.1, 0.8)
    for lines in (part, part.T)[: rng.integers(1, 3)]:
        for row in np.cumsum(pitch * (1 + unevenness * rng.uniform(-1, 1, 120))).astype(int):
            lines[row : row + max(int(pitch * (0.3 + unevenness * rng.uniform(-0.3, 0.3))), 1)] = ink


def _clutter(rng: Generator, canvas: Canvas, ink: int) -> None:
    """Shapes and rings on a cloudy ground, as in photographs and in slices of other things."""
    clouds = cv2.resize(rng.random(rng.integers(2, 60, 2), np.float32), canvas.shape[::-1])
    canvas[:] = canvas * (1 - rng.random() * clouds)
    for _ in range(rng.integers(2, 25)):
        start, end = (rng.integers(0, canvas.shape[::-1]).tolist() for _ in range(2))
        shade, stroke = (int(rng.integers(ink, 256)),), int(rng.choice([-1, 1, 2, 5]))
        if rng.random() < 0.5:
            cv2.rectangle(canvas, start, end, shade, stroke)
        else:
            for radius in range(int(rng.integers(10, 150)), 5, -int(rng.choice([7, 12, 200, 200]))):
                cv2.circle(canvas, start, radius, shade, stroke)
