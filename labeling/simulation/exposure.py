"""From optical depth to pixels: the beam, the detector and the station's image processing."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from labeling.imaging.pixels import Pixels
from labeling.simulation.draws import sometimes, spread
from labeling.simulation.sheets import Plane

# Blur, in pitches, from which a frame counts as blurred.
BLURRED = 0.13
# Detectors of 16 bits commonly fill 14 of them.
FULL_SCALE = {8: 255, 16: 16383}


@dataclass(frozen=True)
class Optics:
    blur: float  # in pitches
    hardening: float  # soft rays are absorbed first, so thick parts pass more than Beer–Lambert's law says
    scatter: float
    glare: float  # the share of the light that spreads over some pitches
    gain: float  # above 1, open air saturates
    gamma: float
    black: float
    noise: float  # in open air, as a share of full scale
    grain: float  # the size of the noise, in pixels
    sharpening: float

    @classmethod
    def random(cls, rng: Generator, pitch: float, anode_depth: float) -> "Optics":
        """A station is set so that it does not burn out the anodes, the palest of depth `anode_depth`."""
        grain = sometimes(rng, 0.75, 0.4, 1.1)
        return cls(
            blur=rng.uniform(0.04, 0.23 if pitch > 7 else 0.17),
            hardening=sometimes(rng, 0.7, 0.05, 0.6) + 0.3 * max(anode_depth - 0.7, 0),
            scatter=spread(rng, 0.003, 0.1),
            glare=sometimes(rng, 0.7, 0, 0.25),
            gain=rng.uniform(0.9, 1 + 0.65 * anode_depth) if rng.random() < 0.65 else rng.uniform(0.45, 0.95),
            gamma=spread(rng, 0.65, 1.4),
            black=sometimes(rng, 0.6, 0, 0.08),
            noise=spread(rng, 0.004, 0.035) * min(pitch / 9, 1.5) / (1 + grain / 2),
            grain=grain,
            sharpening=sometimes(rng, 0.25, 0.3, 1.5),
        )

    @classmethod
    def flat_panel(cls, rng: Generator) -> "Optics":
        """Sharp and quiet, with a tone curve that is nearly logarithmic and open air burnt out."""
        return cls(
            blur=rng.uniform(0.05, 0.13),
            hardening=rng.uniform(0.8, 2.2),
            scatter=spread(rng, 0.003, 0.05),
            glare=sometimes(rng, 0.5, 0, 0.1),
            gain=rng.uniform(1, 1.4),
            gamma=spread(rng, 0.9, 1.4),
            black=sometimes(rng, 0.5, 0, 0.05),
            noise=spread(rng, 0.005, 0.02),
            grain=sometimes(rng, 0.5, 0.4, 0.8),
            sharpening=sometimes(rng, 0.5, 0.2, 1),
        )


def expose(
    rng: Generator, depth: Plane, beam: Plane, optics: Optics, *, pitch: float, zoom: float, bits: int
) -> Pixels:
    """`pitch` is in pixels of this picture, each of which averages 1 / `zoom` of the detector's a side."""
    if optics.hardening:
        depth = np.log1p(depth * optics.hardening) / optics.hardening
    light = (np.exp(-depth) * (1 - optics.scatter) + optics.scatter) * beam
    light = _blurred(light, float(np.hypot(optics.blur * pitch, 0.45)))
    if optics.glare:
        light += optics.glare * (_haze(light, 3 * pitch) - light)
    noise = rng.standard_normal(light.shape, np.float32)
    if (grain := optics.grain * zoom) > 0.3:
        noise = _blurred(noise, grain)
        noise /= noise.std()
    light += noise * np.sqrt(np.maximum(light, 0) + 0.03) * (optics.noise * min(zoom * (1 + optics.grain), 1))
    if optics.sharpening:
        light += optics.sharpening * (light - _blurred(light, 0.3 * pitch))
    level = optics.black + (1 - optics.black) * (light * optics.gain).clip(0, 1) ** optics.gamma
    counts = level * FULL_SCALE[bits] + 0.5
    return counts.astype(np.uint8) if bits == 8 else counts.astype(np.uint16)


def reconstruct(rng: Generator, density: Plane, optics: Optics, *, pitch: float, zoom: float) -> Pixels:
    """A CT slice, in which dense things are bright. A cathode has a density of 1."""
    value = _blurred(density, float(np.hypot(optics.blur * pitch, 0.45)))
    # Beam hardening dims the inside of thick parts, and leaves a glow round them.
    haze = _haze(value, 4 * pitch)
    value = value / (1 + optics.hardening * haze) + optics.glare * haze
    noise = _blurred(rng.standard_normal(value.shape, np.float32), optics.grain * zoom)
    streaks = cv2.blur(rng.standard_normal(value.shape, np.float32), (1, 4 * int(pitch) + 1))
    noise = noise / noise.std() + optics.scatter * 10 * streaks / streaks.std()
    value += noise * (2 * optics.noise * min(zoom * (1 + optics.grain), 1))
    if optics.sharpening:
        value += optics.sharpening * (value - _blurred(value, 0.3 * pitch))
    level = optics.black * 2 + value * optics.gain * 0.42
    return (level.clip(0, 1) * np.iinfo(np.uint16).max).astype(np.uint16)


def _blurred(plane: Plane, sigma: float) -> Plane:
    size = 2 * int(2.5 * sigma + 1) + 1
    return np.asarray(cv2.GaussianBlur(plane, (size, size), max(sigma, 0.1)), np.float32)


def _haze(plane: Plane, sigma: float) -> Plane:
    size = 2 * int(sigma) + 1
    return np.asarray(cv2.blur(cv2.blur(plane, (size, size)), (size, size)), np.float32)
