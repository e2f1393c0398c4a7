"""Which of two copies of one picture is the better."""

import numpy as np

from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import value_range
from mlworker.screening import alignment
from mlworker.screening.planes import Plane, grain, halved, luminance

# Ratios within these margins are ties.
AREA_MARGIN = 1.12
LEVELS_MARGIN = 1.06
GRAIN_MARGIN = 1.15
# Noise leaves the original's grain in place, at this slope. Compression scrambles it and blur shrinks it.
INTACT_GRAIN = (0.93, 1.12)


def second_is_better(pair: alignment.Pair) -> bool:
    """Whether it is clearly better: by size, then by grey levels, then by what became of the grain."""
    old, new = pair.images
    area = (new.shape[0] * new.shape[1]) / (old.shape[0] * old.shape[1])
    if not 1 / AREA_MARGIN <= area <= AREA_MARGIN:
        return area > 1
    shared = pair.overlaid(1)
    if shared is None:
        return False
    ours, theirs = map(luminance, shared)
    levels = _grey_levels(ours, new) / _grey_levels(theirs, old)
    if not 1 / LEVELS_MARGIN <= levels <= LEVELS_MARGIN:
        return levels > 1

    midtone = (theirs > 16) & (theirs < 239)
    new_grain, old_grain = (grain(plane)[midtone] for plane in (alignment.toned(ours, theirs), theirs))
    new_energy, old_energy = float(new_grain @ new_grain), float(old_grain @ old_grain)
    fainter = min(new_energy, old_energy)
    if max(new_energy, old_energy) <= GRAIN_MARGIN * fainter:
        return area > 1
    noise_added = INTACT_GRAIN[0] * fainter <= new_grain @ old_grain <= INTACT_GRAIN[1] * fainter
    return (new_energy < old_energy) == noise_added


def _grey_levels(plane: Plane, pixels: Pixels) -> float:
    """The picture's contrast in steps of the levels in use, which are 257 apart for 8 bits widened to 16."""
    low, high = value_range(pixels)
    gaps = np.diff(np.flatnonzero(np.bincount(pixels[::2, ::2].ravel())))
    step = np.quantile(gaps, 0.25) if gaps.size else 1
    return float((halved(halved(plane)).std() + 1e-6) * (high - low) / step)
