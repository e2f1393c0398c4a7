"""Random draws that the parts of the radiograph simulator share."""

import numpy as np
from numpy.random import Generator

from labeling.shapes import Coordinates


def spread(rng: Generator, low: float, high: float) -> float:
    """A value whose logarithm is uniform: each doubling is as likely as the next."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def sometimes(rng: Generator, chance: float, low: float, high: float) -> float:
    """A uniform value, or zero."""
    return rng.uniform(low, high) * (rng.random() < chance)


def sign(rng: Generator) -> float:
    return 1.0 if rng.random() < 0.5 else -1.0


def wander(rng: Generator, at: Coordinates, length: float) -> Coordinates:
    """A smooth curve of about unit deviation that turns once in about `length`."""
    waves = np.sin(at[..., None] * rng.uniform(0.5, 3.5, 4) / length + rng.uniform(0, 2 * np.pi, 4))
    return waves.sum(-1) / np.sqrt(2)
