"""How likely a stack is to be miscounted."""

import math

import numpy as np

from labeling.geometry.stack import ANODE, Stack
from mlworker.mdcnext.predict.decoding import Decoded
from mlworker.mdcnext.predict.peaks import Map
from mlworker.zones.crops import PITCH_ALONG, SCALE, Image, light_at

# How far each doubt, on its own, can raise the uncertainty.
WEIGHTS = {"local_range": 0.35, "margin": 0.9, "alternation": 0.45, "zone": 0.9, "views": 0.9, "shadow": 0.7}
# Doubt from the decoder's margin falls by a factor of e over this many logits.
MARGIN_SCALE = 2.0
# The light just past a tip, as a share of the usual, at which the tip is hidden and at which it is plain.
HIDDEN, LIT = 0.35, 0.6
# In pitches, how much the steps between tips vary: at most in a comb, and at least in a stack of foils.
TEETH, FOILS = 0.1, 0.125


def assess(
    decoded: Decoded, maps: Map, zone_doubt: float, disagreement: float = 0.0, shadow: float = 0.0
) -> tuple[float, dict[str, float]]:
    """The uncertainty and its signals, all from 0 (sure) to 1. Any one doubt is enough to raise it.

    `disagreement` is the share of the stack's views that gave other counts.
    """
    anodes, cathodes = decoded.counts
    faults = len(Stack.of(decoded.shapes).oddities()) + abs(anodes - cathodes - 1)
    doubts = {
        # A range near 0 or near 1 is decided. The least decided candidate speaks for the image.
        "local_range": float((1 - np.abs(2 * decoded.ranges - 1)).max(initial=0)),
        "margin": math.exp(-decoded.margin / MARGIN_SCALE),
        "alternation": faults / (faults + 1),
        "zone": zone_doubt,
        "views": disagreement,
        "shadow": shadow,
    }
    sure = math.prod(1 - WEIGHTS[name] * doubt for name, doubt in doubts.items()) * all(decoded.counts)
    return 1 - sure, doubts | {"sigmoid_range": float(np.ptp(maps))}


def shadowed(decoded: Decoded, image: Image) -> float:
    """From 0 to 1: how deep in a tray's shadow the darkest tip lies. Its place is then a guess."""
    light = light_at(image, decoded.shapes[ANODE] + np.array([PITCH_ALONG, 0]))
    return (
        float(np.interp(light.min() / (np.median(light) + 1e-6), (HIDDEN, LIT), (1, 0)))
        if len(light)
        else 0.0
    )


def machined(decoded: Decoded) -> float:
    """From 0 to 1: whether the tips lie more evenly than foils ever do, like the teeth of a comb."""
    changes = np.hypot(*(np.diff(decoded.shapes[ANODE], 2, axis=0) / SCALE).T)
    return float(np.interp(np.median(changes), (TEETH, FOILS), (1, 0))) if len(changes) else 0.0
