"""Strokes as a hand draws them, and how many tips they find."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from labeling.geometry.matching import match
from labeling.geometry.stack import ANODE, Stack
from labeling.kinds.endpoints import PlateGauge
from labeling.shapes import Coordinates

STROKE_POINTS = 16


def loose_stroke(tips: Coordinates, random: np.random.Generator) -> Coordinates:
    """Follows the row's general course, strays by about half a pitch, and overshoots both ends."""
    stack = Stack.of({ANODE: tips})
    positions, reaches = stack.anodes @ stack.across, stack.anodes @ stack.along
    before, after = random.uniform(0.3, 1.5, 2) * stack.pitch
    path = np.linspace(positions[0] - before, positions[-1] + after, STROKE_POINTS)
    course = np.interp(path, positions, gaussian_filter1d(reaches, 3, mode="nearest"))
    sway = gaussian_filter1d(random.normal(0, 1, STROKE_POINTS), 2) + random.normal(0, 0.35)
    return np.outer(path, stack.across) + np.outer(course + sway * stack.pitch, stack.along)


def tips_found(reference: Coordinates, found: Coordinates) -> int:
    """Matched one to one, within half a pitch across the plates and one pitch along them."""
    stack = Stack.of({ANODE: reference})
    gauge = PlateGauge(stack.across, stack.pitch / 2, stack.pitch, stack.pitch / 2)
    gauge.gate = 1
    return len(match(gauge, reference, found.reshape(-1, 2))[0])
