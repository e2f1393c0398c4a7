"""How likely a stack is to be miscounted."""

import math

import numpy as np

from labeling.geometry.stack import Stack
from mlworker.mdcnext.predict.decoding import Decoded
from mlworker.mdcnext.predict.peaks import Map

# How far each doubt, on its own, can raise the uncertainty.
WEIGHTS = {"local_range": 0.35, "margin": 0.9, "alternation": 0.45, "zone": 0.9, "views": 0.9}
# Doubt from the decoder's margin falls by a factor of e over this many logits.
MARGIN_SCALE = 2.0


def assess(
    decoded: Decoded, maps: Map, zone_doubt: float, disagreement: float = 0.0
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
    }
    sure = math.prod(1 - WEIGHTS[name] * doubt for name, doubt in doubts.items()) * all(decoded.counts)
    return 1 - sure, doubts | {"sigmoid_range": float(np.ptp(maps))}
