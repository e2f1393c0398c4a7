"""The solid things around a cell: tables, trays, clamps, screws and cables. Lengths are in pitches."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from labeling.shapes import Coordinates, Region
from labeling.simulation.draws import sign, sometimes, spread
from labeling.simulation.sheets import Plane

FAR = 600.0
# Fixtures lie out of focus, so a coarse grid draws them well enough.
GRID = 256


@dataclass(frozen=True)
class Block:
    """A rounded box, turned about `pivot`."""

    box: Region
    depth: float
    softness: float = 0.3
    rounding: float = 0.0
    angle: float = 0.0
    pivot: tuple[float, float] = (0.0, 0.0)
    fade: float = 0.0  # the length over which it thins out towards its right end

    def shadow(self, x: Plane, y: Plane) -> Plane:
        left, top, right, bottom = map(float, self.box)
        x, y = x[None] - float(self.pivot[0]), y[:, None] - float(self.pivot[1])
        cos, sin, rounding = float(np.cos(self.angle)), float(np.sin(self.angle)), float(self.rounding)
        u, v = x * cos + y * sin + float(self.pivot[0]), y * cos - x * sin + float(self.pivot[1])
        past_u = np.maximum(left - u, u - right) + rounding
        past_v = np.maximum(top - v, v - bottom) + rounding
        outside = np.sqrt(np.maximum(past_u, 0) ** 2 + np.maximum(past_v, 0) ** 2)
        distance = outside + np.minimum(np.maximum(past_u, past_v), 0) - rounding
        edge = max(float(self.softness), 1.5 * float(x[0, 1] - x[0, 0]))
        cover = (0.5 - distance / edge).clip(0, 1) ** 2
        if self.fade:
            cover *= ((right - u) / float(self.fade)).clip(0, 1)
        return cover * float(self.depth)


def shadow(blocks: list[Block], x: Coordinates, y: Coordinates) -> Plane:
    """Optical depth at the evenly spaced pixel centres `x` and `y`."""
    coarse_x, coarse_y = (_coarse(axis, min(GRID / max(len(x), len(y)), 1)) for axis in (x, y))
    depth = np.zeros((len(coarse_y), len(coarse_x)), np.float32)
    for block in blocks:
        left, top, right, bottom = block.box
        farthest = np.abs(np.array([x[0], x[-1], y[0], y[-1]]) - np.repeat(block.pivot, 2)).max()
        room = block.softness + min(abs(block.angle) * farthest, max(right - left, bottom - top)) + 1
        columns = slice(*np.searchsorted(coarse_x, (left - room, right + room)))
        rows = slice(*np.searchsorted(coarse_y, (top - room, bottom + room)))
        if min(depth[rows, columns].shape) > 1:
            depth[rows, columns] += block.shadow(coarse_x[columns], coarse_y[rows])
    return np.asarray(cv2.resize(depth, (len(x), len(y))), np.float32)


def rig(rng: Generator, half: float, overhang: float, slope: float) -> list[Block]:
    """The station that holds a cell reaching `half` to each side of its middle. It leaves the tips clear."""
    side, behind, blocks = sign(rng), -overhang - 5, []
    if rng.random() < 0.7:  # the table, and a pedestal on it
        top = half + 3 + spread(rng, 0.05, 1.2) * half
        blocks.append(_slab(rng, side, -FAR, FAR, top, FAR, slope))
        if rng.random() < 0.6:
            end = behind - rng.uniform(0, 3) * half
            blocks.append(_slab(rng, side, -FAR, end, half + rng.uniform(-1, 1), FAR, slope))
    if rng.random() < 0.6:  # a clamp, on a threaded rod
        end, width = behind + rng.uniform(-2.5, 0.3) * half, rng.uniform(0.6, 3) * half
        low = half + 2.5 + sometimes(rng, 0.5, 0, 0.5) * half
        high = low + rng.uniform(0.3, 1.5) * half
        blocks.append(_slab(rng, -side, end - width, end, low, high, slope))
        rod, middle = rng.uniform(0.15, 0.35) * width, end - width / 2
        blocks.append(_slab(rng, -side, middle - rod, middle + rod, half, high + 2 * half, slope))
        thread = spread(rng, 1, 3)
        for turn in high + thread * np.arange(rng.integers(0, 2) * 7):
            blocks.append(
                _slab(rng, -side, middle - rod - 1, middle + rod + 1, turn, turn + thread / 2, slope)
            )
    if rng.random() < 0.4:  # a post or a plastic guide that crosses the body
        end = behind - sometimes(rng, 0.7, 0, 2.5) * half + rng.uniform(0, 6)
        box = (end - spread(rng, 0.5, 6) * half, -FAR, end, FAR if rng.random() < 0.6 else 0)
        blocks.append(Block(box, spread(rng, 0.3, 4), spread(rng, 0.3, 3), angle=rng.normal(0, 0.02)))
    for _ in range(rng.integers(0, 4)):
        blocks += _oddment(rng, half)
    return blocks


def screw(rng: Generator, half: float, overhang: float) -> list[Block]:
    """A threaded rod beside the cell. Its teeth are evenly spaced, like the tips of plates."""
    side, thread, width = sign(rng), spread(rng, 1.2, 4), rng.uniform(2, 9)
    middle, near = rng.uniform(-3 * half, -width) - overhang, half + rng.uniform(1, 6)
    turns = side * (near + thread * np.arange(rng.integers(5, 16)))
    depth, softness, reach = spread(rng, 1, 6), spread(rng, 0.2, 0.8), 0.36 * thread
    rod = Block(
        (middle - width, turns.min() - thread, middle + width, turns.max() + thread), 1.5 * depth, softness
    )
    places = [(middle + edge * width, turn + edge * thread / 4) for turn in turns for edge in (-1, 1)]
    return [rod] + [
        Block((x - reach, y - reach, x + reach, y + reach), depth, softness, 0.0, np.pi / 4, (x, y))
        for x, y in places
    ]


def tray(rng: Generator, half: float, overhang: float, slope: float) -> Block:
    """A tray that touches the outermost plates, or shades them."""
    side, shading = sign(rng), rng.random() < 0.4
    near = half + (rng.uniform(-3, 0) if shading else rng.uniform(0.5, 1.6))
    top, bottom = sorted((side * near, side * FAR))
    end = rng.uniform(-overhang, 8) if rng.random() < 0.35 else rng.uniform(8, 80)
    depth = rng.uniform(0.5, 2) if shading else spread(rng, 1.2, 6)
    softness, fade = spread(rng, 0.3, 3 if shading else 1.2), sometimes(rng, 0.6, 3, 30)
    return Block((-FAR, top, end, bottom), depth, softness, rng.uniform(0, 3), slope, fade=fade)


def table_edge(rng: Generator, half: float, overhang: float, slope: float) -> Block:
    """The table that the stack lies on. Its edge may run along the outermost plate itself."""
    side, near = sign(rng), half + (rng.uniform(-0.1, 1.2) if rng.random() < 0.75 else rng.uniform(-4, 0))
    top, bottom = sorted((side * near, side * FAR))
    hides_plates = near < half
    depth = rng.uniform(1, 2.6) if hides_plates else spread(rng, 1.8, 6)
    softness = spread(rng, 1.5, 8) if hides_plates else spread(rng, 0.4, 1.6)
    box = (-FAR, top, rng.uniform(6, 60), bottom)
    return Block(box, depth, softness, 0.0, slope + rng.normal(0, 0.015), fade=sometimes(rng, 0.7, 10, 50))


def occluder(rng: Generator, half: float, overhang: float) -> Block:
    """Something that the beam still passes, lying over part of the zone."""
    end = rng.uniform(-overhang, 10)
    top, bottom = sorted((rng.uniform(-1.5, 0.7) * half * (side := sign(rng)), side * FAR))
    if rng.random() < 0.4:
        top, bottom = -FAR, FAR
    box, softness = (end - spread(rng, 4, 100), top, end, bottom), spread(rng, 0.5, 18)
    depth = spread(rng, 0.4, 2 + softness / 8)
    return Block(box, depth, softness, rng.uniform(0, 2), rng.normal(0, 0.1), (end, 0))


def _slab(
    rng: Generator, side: float, left: float, right: float, near: float, far: float, angle: float
) -> Block:
    top, bottom = sorted((side * near, side * far))
    depth = spread(rng, 3, 14) if rng.random() < 0.75 else spread(rng, 0.4, 2)
    rounding = min(rng.uniform(0, 3), (bottom - top) / 2, (right - left) / 2)
    return Block((left, top, right, bottom), depth, spread(rng, 0.2, 2), rounding, angle)


def _oddment(rng: Generator, half: float) -> list[Block]:
    """A lump away from the zone, with stubs of cable."""
    size = rng.uniform(0.15, 0.9) * half
    x, y = rng.uniform(-5, 3) * half, sign(rng) * (rng.uniform(1.5, 4) * half + 2 * size + 3)
    depth, wire = spread(rng, 0.5, 5), size * rng.uniform(0.05, 0.15)
    lump = Block((x - size, y - size, x + size, y + size), depth, 1.0, size * rng.random(), 0.0, (x, y))
    return [lump] + [
        Block((x, y - wire, x + 2.2 * size, y + wire), depth, 0.5, wire, rng.uniform(-3, 3), (x, y))
        for _ in range(rng.integers(0, 3))
    ]


def _coarse(centres: Coordinates, share: float) -> Plane:
    count, step = max(round(len(centres) * share), 2), centres[1] - centres[0]
    return (centres[0] - step / 2 + (np.arange(count) + 0.5) * step * len(centres) / count).astype(np.float32)
