"""How likely a stack is to be miscounted."""

import math

import numpy as np

from labeling.geometry.stack import ANODE, CATHODE, Stack
from mlworker.mdcnext.predict.decoding import Decoded
from mlworker.mdcnext.predict.peaks import Map
from mlworker.zones.crops import SCALE

# How far each doubt, on its own, can raise the uncertainty.
WEIGHTS = {
    "local_range": 0.35,
    "margin": 0.9,
    "alternation": 0.45,
    "zone": 0.9,
    "views": 0.9,
    "shadow": 0.7,
    "filled_in": 0.8,
}
# Doubt from the decoder's margin falls by a factor of e over this many logits.
MARGIN_SCALE = 2.0
# In pitches, how much the steps between tips vary: at most in a comb, and at least in a stack of foils.
TEETH, FOILS = 0.1, 0.125
# By how much a cathode's peak is lower than those beside it: at most by chance, and where it is made up.
CHANCE_DIP, MADE_UP = 0.12, 0.35


def assess(decoded: Decoded, maps: Map, **further: float) -> tuple[float, dict[str, float]]:
    """The uncertainty and its signals, all from 0 (sure) to 1. Any one doubt is enough to raise it.

    `further` holds the doubts that the maps alone do not show, by their names in `WEIGHTS`.
    """
    anodes, cathodes = decoded.counts
    faults = len(Stack.of(decoded.shapes).oddities()) + abs(anodes - cathodes - 1)
    doubts = {
        # A range near 0 or near 1 is decided. The least decided candidate speaks for the image.
        "local_range": float((1 - np.abs(2 * decoded.ranges - 1)).max(initial=0)),
        "margin": math.exp(-decoded.margin / MARGIN_SCALE),
        "alternation": faults / (faults + 1),
        **further,
    }
    sure = math.prod(1 - WEIGHTS[name] * doubt for name, doubt in doubts.items()) * all(decoded.counts)
    return 1 - sure, doubts | {"sigmoid_range": float(np.ptp(maps))}


def machined(decoded: Decoded) -> float:
    """From 0 to 1: whether the tips lie more evenly than foils ever do, like the teeth of a comb."""
    changes = np.hypot(*(np.diff(decoded.shapes[ANODE], 2, axis=0) / SCALE).T)
    return float(np.interp(np.median(changes), (TEETH, FOILS), (1, 0))) if len(changes) else 0.0


def filled_in(decoded: Decoded) -> float:
    """From 0 to 1: whether one faint cathode among clear ones may only be what the sequence called for."""
    scores = decoded.scores[CATHODE]
    if len(scores) < 2:
        return 0.0
    beside = np.pad(scores, 1, "reflect")
    dip = (np.minimum(beside[:-2], beside[2:]) - scores).max()
    return float(np.interp(dip, (CHANCE_DIP, MADE_UP), (0, 1)))
