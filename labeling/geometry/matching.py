"""Which of our marks and theirs stand for the same object."""

import numpy as np
from numpy.typing import NDArray

from labeling.kinds.base import Gauge
from labeling.shapes import Coordinates

Indices = NDArray[np.intp]

# Steps far larger than any real cost: pair as many as possible, then as many as possible within tolerance.
DISAGREEING, UNPAIRED = 1e4, 1e8


def match(gauge: Gauge, ours: Coordinates, theirs: Coordinates) -> tuple[Indices, Indices]:
    """Row numbers of the best one-to-one pairs, leaving out marks with no partner within the gate."""
    from scipy.optimize import linear_sum_assignment  # a third of a second that most commands never need

    if not len(ours) or not len(theirs):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    cost = gauge.cost(ours, theirs)
    allowed = cost <= gauge.gate
    rows, columns = linear_sum_assignment(np.where(allowed, cost + DISAGREEING * (cost > 1), UNPAIRED))
    paired = allowed[rows, columns]
    return rows[paired], columns[paired]
