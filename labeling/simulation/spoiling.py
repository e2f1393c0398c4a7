"""Simulated frames that are blank, burnt out or cut off, and some that only look so."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from labeling.geometry.stack import ANODE
from labeling.geometry.zones import Zone, bounds, corners
from labeling.imaging.pixels import Pixels
from labeling.shapes import Coordinates, Region
from labeling.simulation.scenes import Scene


def mottled(rng: Generator, pixels: Pixels) -> Pixels:
    """Real bodies have lighter and darker patches, whose edges can pass for a row of cathode ends."""
    coarse = np.tanh(2 * rng.standard_normal(rng.integers(3, 9, 2), np.float32))
    patches = cv2.resize(coarse, pixels.shape[::-1], interpolation=cv2.INTER_CUBIC)
    brightest = max(int(pixels.max()), 1)
    darkness = (1 - pixels / np.float32(brightest)) ** 3
    return (pixels * np.exp(rng.uniform(0, 0.8) * patches * darkness)).clip(0, brightest).astype(pixels.dtype)


def streaked(rng: Generator, pixels: Pixels, zone: Zone) -> Pixels:
    """With a pale streak in the body, where the beam passes between the plates. It is no second zone."""
    length, width = 1 + zone.size[1] * rng.uniform((0.2, 0.04), (0.7, 0.2))
    x, y = zone.centre - (
        zone.size[0] / 2 + length * rng.uniform(0.8, 2.5),
        zone.size[1] * rng.uniform(-0.3, 0.3),
    )
    columns, rows = (
        np.arange(pixels.shape[1], dtype="f4") - x,
        np.arange(pixels.shape[0], dtype="f4")[:, None] - y,
    )
    streak = np.exp(
        -((columns / length) ** 2) - ((rows - rng.normal(0, 0.2) * columns) / width) ** 2, dtype="f4"
    )
    brightest = max(int(pixels.max()), 1)
    return ((pixels / np.float32(brightest)) ** (1 - rng.uniform(0.3, 0.7) * streak) * brightest).astype(
        pixels.dtype
    )


def tight_frame(rng: Generator, scene: Scene, frame: Coordinates) -> Coordinates:
    ends = corners(bounds(np.concatenate([*scene.shapes.values()])))
    room = (0.4 + rng.exponential((4, 2), (2, 2))) * scene.product.pitch
    return (ends + room * [[-1], [1]]).clip(*frame)


def cutting_frame(rng: Generator, scene: Scene, frame: Coordinates) -> Coordinates:
    """The frame moved until some of the anode tips have left it."""
    tips, way = scene.stacks[0][ANODE], rng.integers(3)
    if way == 0:
        edge = (
            np.quantile(tips[:, 0], 0.3)
            - rng.uniform(0.15, 1.15) * scene.product.design.overhang * scene.product.pitch
        )
        return frame + np.array([edge - frame[1, 0], 0])
    edge = np.quantile(tips[:, 1], rng.uniform(0.15, 0.85))
    return frame + np.array([0, edge - frame[way - 1, 1]])


def emptied(rng: Generator, scene: Scene, frame: Coordinates) -> tuple[Scene, Coordinates]:
    """The station beside its cell or without it, or with the cell pushed on until only its body shows."""
    beside = min(zone.region[1] for zone in scene.zones) - rng.uniform(0, 5) * scene.product.pitch
    if beside - frame[0, 1] > 0.1 * np.ptp(frame[:, 0]) and rng.random() < 0.6:
        return scene, np.minimum(frame, (np.inf, beside))
    if rng.random() < 0.7:
        return replace(scene, layers=[]), frame
    past = (frame[1, 0] - scene.origin[0]) / scene.product.pitch - scene.cells[0].ends[:, 0].min() + 4
    return replace(scene, layers=[replace(layer, tip=layer.tip + past) for layer in scene.layers]), frame


def featureless(rng: Generator, pixels: Pixels) -> Pixels:
    noise = rng.standard_normal(pixels.shape, np.float32) * rng.choice([0, 1, 5, 40])
    return (noise + rng.uniform(-5, 260)).clip(0, 255).astype(np.uint8)


def burnt(rng: Generator, pixels: Pixels, middles: Coordinates, zone: Region) -> Pixels:
    """Exposed until the anodes are white at least as far back as `middles`, or with the zone flooded."""
    last = np.array(pixels.shape[::-1]) - 1
    (left, top), (right, bottom) = corners(zone).clip(0, last).astype(int)
    levels = pixels.astype(np.float32) * (255 / max(int(pixels.max()), 255))
    of_zone = levels[top : bottom + 1, left : right + 1]
    if rng.random() < 0.1:
        of_zone[:] = levels.max()
        return levels.astype(np.uint8)
    x, y = middles.clip(0, last).astype(int).T
    on_anodes = np.quantile(cv2.erode(levels, np.ones((3, 1)))[y, x], 0.2)
    white = levels.min() + (on_anodes - levels.min()) * rng.uniform(0.5, 0.95)
    if rng.random() < 0.65:
        white = min(white, np.quantile(of_zone, rng.uniform(0.06, 0.35)))
    grain = cv2.GaussianBlur(rng.standard_normal(levels.shape, np.float32), (3, 3), rng.uniform(0.3, 1))
    levels += grain * rng.uniform(0, 3) * (levels < white + 3)
    return (levels.round() * (255 / max(white, 1))).clip(0, 255).astype(np.uint8)
