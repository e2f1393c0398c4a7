"""A tray can hide the outer plates. No tip is guessed in its shadow, and the count is in doubt."""

import numpy as np

from labeling.geometry.stack import ANODE, CATHODE
from labeling.shapes import Coordinates
from mlworker.mdcnext.predict.decoding import Decoded, Floats
from mlworker.mdcnext.predict.peaks import Map, Peaks, find_peaks
from mlworker.zones.crops import PITCH, PITCH_ALONG, Image, light_at

# The light just past a tip, as a share of that in the open, at which it is hidden and at which it is plain.
HIDDEN, LIT = 0.35, 0.6
# The open is taken at this quantile of the tips, as a shadow may cover half of them.
OPEN = 0.85
# The height that grain alone can give a peak where a tip is hidden.
GRAIN = 0.25
# A shadow that begins just beyond an outer anode may hide another, and counts for this share.
BEYOND = 0.95


def visible_peaks(maps: Map, image: Image) -> list[Peaks]:
    """Faint tips in deep shadow come and go with the grain, so they are no evidence of a plate."""
    anodes, cathodes = map(find_peaks, maps)
    clear = anodes.points[anodes.heights > 0.5]
    if len(clear):
        seen = (anodes.heights > GRAIN) | (_light(image, anodes.points, clear) > HIDDEN)
        anodes = Peaks(anodes.points[seen], anodes.heights[seen], anodes.ranges[seen])
    return [anodes, cathodes]


def shadowed(decoded: Decoded, image: Image) -> float:
    """From 0 to 1: how deep in shadow the darkest place lies at which an anode ends, or should."""
    tips, cathodes = decoded.shapes[ANODE], decoded.shapes[CATHODE]
    if not len(tips) or not len(cathodes):
        return 0.0
    outer, outwards = tips[[0, -1]], np.array([-1, 1])
    next_places = outer + np.c_[np.zeros(2), 1.2 * PITCH * outwards]
    is_expected = (cathodes[[0, -1], 1] - outer[:, 1]) * outwards > 0
    at_tips, at_next = (
        np.interp(_light(image, places, tips), (HIDDEN, LIT), (1, 0)) for places in (tips, next_places)
    )
    return float(max(at_tips.max(), (at_next * np.where(is_expected, 1, BEYOND)).max()))


def _light(image: Image, places: Coordinates, tips: Coordinates) -> Floats:
    """The light just past these places, as a share of that in the open past the `tips`."""
    here, usual = (light_at(image, points + np.array([PITCH_ALONG, 0])) for points in (places, tips))
    return here / (np.quantile(usual, OPEN) + 1e-6)
