"""Training views of frames whose zones are known, and what the zone network should say of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from labeling.geometry.zones import AXES, DIRECTIONS, TONES, Zone, rotation
from labeling.imaging.pixels import Pixels
from mlworker.zones.crops import Crop
from mlworker.zones.fields import MASK_INSET, STRIDE, ZONE_CONDITIONS
from mlworker.zones.views import SIDE, WHOLE, close_scale, view_of, whole_scale

Sample = dict[str, NDArray[Any]]


def random_whole_view(pixels: Pixels, zone: Zone, rng: Generator) -> Crop:
    """In any of its eight orientations. Of a long frame, a square part that holds `zone`."""
    frame = np.array(pixels.shape[1::-1], np.float64)
    scale = whole_scale(frame) / rng.uniform(0.98, 1.12)
    play = np.maximum(frame * WHOLE - SIDE / scale, 0) / 2
    centre = (zone.centre + rng.uniform(-0.15, 0.15, 2) * SIDE / scale).clip(
        frame / 2 - play, frame / 2 + play
    )
    axes = AXES[str(rng.choice(DIRECTIONS))] * [[1], [rng.choice([-1, 1])]]
    return view_of(pixels, centre, axes * scale)


def random_close_view(pixels: Pixels, zone: Zone, rng: Generator) -> Crop:
    """As badly aimed as the look at the whole frame may leave it."""
    scale = close_scale(zone) / np.exp(rng.normal(0.05, 0.17))
    angle = rng.normal(0, 0.13) + (rng.random() < 0.1) * rng.integers(4) * np.pi / 2
    axes = rotation(angle) @ zone.axes * [[1], [rng.choice([-1, 1])]]
    return view_of(pixels, zone.centre + zone.size.max() * rng.normal(0, 0.05, 2), axes * scale)


def labelled_view(view: Crop, zones: Sequence[Zone]) -> Sample:
    """The view, with what `zone_loss` needs. Each cell takes the fields of the zone that covers it most."""
    cells = (np.indices(np.array(view.image.shape) // STRIDE)[::-1].transpose(1, 2, 0) + 0.5) * STRIDE
    places, scale = view.to_frame(cells), float(np.hypot(*view.matrix[0]))
    inside = view.image[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE] >= 0
    coverages, rows = [np.zeros(inside.shape)], [[0.0] * 5]
    for zone in zones:
        half = np.maximum(zone.size / 2 - np.array(MASK_INSET) * zone.pitch, 0)
        depth = (half - np.abs((places - zone.centre) @ zone.axes.T)) * scale / STRIDE
        coverages.append((depth + 0.5).clip(0, 1).prod(2) * inside)
        condition = max(ZONE_CONDITIONS, key=zone.conditions.__getitem__)
        x, y = view.matrix @ zone.axes[0] / scale
        rows.append(
            [x, y, np.log(zone.pitch * scale), TONES.index(zone.tone), ZONE_CONDITIONS.index(condition)]
        )
    fields = np.array(rows, np.float32)[np.argmax(coverages, 0)].transpose(2, 0, 1)
    return {
        "image": view.image[None],
        "mask": np.max(coverages, 0).astype(np.float32),
        "direction": fields[:2],
        "log_pitch": fields[2],
        "tone": fields[3].astype(np.int64),
        "condition": fields[4].astype(np.int64),
    }
