"""Comparing predicted tips with reference ones."""

from labeling.geometry.matching import Indices, match
from labeling.geometry.stack import ANODE, CATHODE, Stack
from labeling.kinds.endpoints import PlateGauge
from labeling.shapes import Coordinates, Shapes, rows_of


def tips_found(reference: Coordinates, predicted: Coordinates) -> Indices:
    """Reference tips matched one to one, within half a pitch across the plates and one along them."""
    stack = Stack.of({ANODE: reference})
    gauge = PlateGauge(stack.across, stack.pitch / 2, stack.pitch, stack.pitch / 2)
    gauge.gate = 1.0
    return match(gauge, reference, predicted)[0]


def counts(shapes: Shapes) -> tuple[int, int]:
    return len(rows_of(shapes, ANODE)), len(rows_of(shapes, CATHODE))
