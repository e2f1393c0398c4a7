"""The shadow of thin sheets seen edge on: plates, separators, foils and the pouch.

Lengths are in pitches; x runs towards the anode tips and y across the stack. The beam crosses a corner of
the cell, so its path through a sheet grows from nothing at the tip. A sheet that lies along the beam
therefore darkens away from its tip, and one at an angle to the beam widens into a pale wedge instead.
"""

from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from labeling.shapes import Coordinates

Plane = NDArray[np.float32]


@dataclass(frozen=True)
class Sheets:
    """One row a sheet. A field given as a number holds for them all."""

    rest: Coordinates  # y inside the body
    tip: Coordinates  # x of the end
    thickness: Coordinates | float
    density: Coordinates | float  # optical depth at `reach` from the tip, if it lay along the beam
    reach: Coordinates | float  # the free length, over which it bends
    rise: Coordinates | float = 3.0  # the length over which the beam's path levels off
    taper: Coordinates | float = 0.5  # 0.5 for a rounded corner, 1 for a square one, near 0 for a blunt end
    smear: Coordinates | float = 0.0  # the wedge's width at `reach`, signed
    flare: Coordinates | float = 1.0  # under 1, the wedge keeps its width and fades instead of narrowing
    sweep: Coordinates | float = 0.0  # change of `smear` with each pitch into the body
    lean: Coordinates | float = 0.0  # from -1 to 1: the side to which the wedge opens
    bend: Coordinates | float = 0.0  # sideways travel of the tip over `reach`
    short: Coordinates | float = 0.0  # how early it ends, on a curve that it shares with its neighbours
    stiffness: Coordinates | float = 2.0  # 2 bends in an arc, 1 at a kink
    curl: Coordinates | float = 0.0  # travel over the last pitch or two
    pinch: Coordinates | float = 0.0  # the same over a stretch that starts deep in the body
    slope: Coordinates | float = 0.0

    def take(self, rows: NDArray[np.intp]) -> "Sheets":
        chosen = {f.name: np.broadcast_to(getattr(self, f.name), self.rest.shape)[rows] for f in fields(self)}
        return replace(self, **chosen)

    @property
    def ends(self) -> Coordinates:
        y = (
            self.rest
            + self._bent(np.zeros(1))
            + self.curl
            + self.pinch * _pinched(self.tip)
            + self.slope * self.tip
        )
        return np.stack([self.tip, y], 1)

    def profiles(self, x: Coordinates, step: float) -> tuple[Coordinates, Coordinates, Coordinates]:
        """For each of the columns `x` and each sheet: its middle, its wedge's width and its summed depth."""
        x = x[:, None]
        inward = np.maximum(self.tip - x, 0)
        path = (np.expm1(-inward / self.rise) / np.expm1(-self.reach / self.rise)) ** self.taper
        wedge = (self.smear + self.sweep * np.minimum(inward, 40)) * path**self.flare
        middle = (
            self.rest
            + self.slope * x
            + self.pinch * _pinched(x)
            + self._bent(inward)
            + self.curl * np.exp(-inward / 1.2)
            + self.lean * wedge.clip(-2, 2) / 2
        )
        return middle, np.abs(wedge), self.density * self.thickness * path * np.minimum(inward / step, 1)

    def _bent(self, inward: Coordinates) -> Coordinates:
        return self.bend * np.maximum(1 - (inward + self.short) / (1.2 * self.reach), 0) ** self.stiffness


def shadow(layers: list[Sheets], x: Coordinates, y: Coordinates) -> Plane:
    """Optical depth at the evenly spaced pixel centres `x` and `y`.

    Across the stack a sheet is a trapezoid, whose second derivative is four spikes. Placing only the spikes
    and summing twice costs the same however wide the wedges are.
    """
    depth = np.zeros((len(y), len(x)), np.float32)
    if not layers:
        return depth
    step = float(y[1] - y[0])
    columns = x[x < max(layer.tip.max() for layer in layers)]
    if not len(columns):
        return depth
    places, spikes = [], []
    for layer in layers:
        middle, wedge, mass = layer.profiles(columns, step)
        thickness, wedge = np.maximum(layer.thickness / step, 1), np.maximum(wedge / step, 0.8)
        middle, spike = (middle - y[0]) / step, mass / step / (thickness * wedge)
        outer, inner = (thickness + wedge) / 2, (thickness - wedge) / 2
        places += [middle - outer, middle - inner, middle + inner, middle + outer]
        spikes += [spike, -spike, -spike, spike]
    place, spike = np.concatenate(places, 1), np.concatenate(spikes, 1)
    # Spikes above the picture go to its first row, whose two shares then extrapolate instead of blending.
    top = int(np.clip(place.min(), 0, len(y)))
    rows = int(np.clip(place.max() + 2, top, len(y))) - top
    place = np.minimum(place - top, rows)
    row = np.maximum(place, 0).astype(np.intp)
    lower = spike * (place - row)
    cell = (row + np.arange(len(columns))[:, None] * (rows + 2)).ravel()
    size = len(columns) * (rows + 2)
    second = np.bincount(cell, (spike - lower).ravel(), size) + np.bincount(cell + 1, lower.ravel(), size)
    summed = second.reshape(len(columns), -1).cumsum(1).cumsum(1)
    depth[top + 1 : top + rows, : len(columns)] = summed[:, : max(rows - 1, 0)].T
    if top == 0:
        depth[0] = depth[1]
    return np.maximum(depth, 0, out=depth)


def _pinched(x: Coordinates) -> Coordinates:
    return np.exp(np.minimum(x, 3) / 9)
