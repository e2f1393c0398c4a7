from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from labeling.shapes import Region, Shapes


@dataclass(frozen=True)
class Prediction:
    """What a model makes of one image."""

    shapes: Shapes
    # Confidence from 0 to 1, row for row with `shapes`.
    scores: dict[str, NDArray[np.float64]]
    # From 0 (sure) to 1. It ranks images; a threshold on it is calibrated for each model.
    uncertainty: float
    # Boxes scored too low to show, with the score as a fifth column. Average precision ranks them too.
    doubtful: Shapes = field(default_factory=dict)
    # The endpoint zone, for kinds that have one.
    region: Region | None = None
    # The parts that `uncertainty` was made of, and the paper's whole-map `sigmoid_range`.
    signals: dict[str, float] = field(default_factory=dict)
    # A short descriptor of the image, for opening varied images first.
    features: NDArray[np.float32] | None = None
    # Why the frame as a whole cannot be measured: blank, overexposed, cut_off, no_cell or unmeasured_stack.
    problems: tuple[str, ...] = ()
    # The image attributes that the model suggests.
    attributes: frozenset[str] = frozenset()
    # The uncertainty up to which the model's own file says that it is reliable.
    threshold: float | None = None
