"""Simulated crops for MDCNeXt. Only the part of a frame that a crop shows is ever drawn."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from labeling.geometry.zones import TONES, bounds, corners
from labeling.shapes import Shapes
from labeling.simulation.variety import as_stored, training_scene
from mlworker.zones.crops import PITCH, SCALE, Image, training_crop


def simulated_crop(rng: Generator, size: tuple[int, int]) -> tuple[Image, Shapes, frozenset[str]]:
    """A crop of `size`, wide and high, its endpoints and its attributes. Defects are common."""
    scene = training_scene(rng)
    pitch, zone = scene.product.pitch, scene.zones[0]
    ends = corners(zone.region)
    # The crop reaches further along the plates than a narrow zone, and further across than a short one.
    room = np.maximum(size / SCALE - np.ptp(ends, axis=0) / pitch, 0) * 0.7 + 2
    room = room * (rng.random((2, 2)) < 0.9) - rng.uniform(0, 1.5, (2, 2))
    window = (ends + room * [[-pitch], [pitch]]).clip(0, scene.product.size).round()
    zoom = min(PITCH / pitch, 1.0)
    pixels = as_stored(rng, scene.picture(rng, bounds(window), zoom))
    zone = zone.mapped(np.eye(2) * zoom, -window[0] * zoom)
    # The detector can take a CT slice for a negative.
    tone = str(rng.choice(TONES[1:], p=(0.25, 0.75))) if scene.product.is_ct else zone.tone
    shapes = {key: (points - window[0]) * zoom for key, points in scene.shapes.items()}
    return *training_crop(pixels, replace(zone, tone=tone), shapes, size, rng), scene.attributes
