"""The geometry of a stack of plates, worked out from its endpoints alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from labeling.shapes import Coordinates, Shapes, rows_of

ANODE, CATHODE = "anode", "cathode"

# Stands in for the pitch, in pixels, until a row has two points.
LONE_PLATE_PITCH = 10.0
# A step between neighbours of one polarity, in pitches, that suggests a missing plate or a doubled mark.
GAP, DOUBLE = 1.7, 0.35
# A mark this many times further from its row than most has no say in the row's direction.
STRAY = 6
# Slides of the cathode row, in pitches, tried to fit it between the anodes; the nearest wins a tie.
SLIDES = np.array(sorted(np.linspace(-2, 2, 33), key=abs))


@dataclass(frozen=True)
class Oddity:
    """A place where the stack is not sound. Defective cells are real, so this is never an error."""

    type: str  # gap, double or alternation
    at: tuple[float, float]


@dataclass(frozen=True)
class Stack:
    anodes: Coordinates  # both sorted along `across`
    cathodes: Coordinates
    across: Coordinates  # unit vector along the row of tips, rightwards or downwards
    along: Coordinates  # unit vector at right angles to it, from the cathode ends to the anode ends
    pitch: float

    @classmethod
    def of(cls, shapes: Shapes) -> "Stack":
        anodes, cathodes = rows_of(shapes, ANODE), rows_of(shapes, CATHODE)
        across = _row_direction(anodes, cathodes)
        along = np.array([across[1], -across[0]])
        if len(anodes) and len(cathodes) and _middle(anodes @ along) < _middle(cathodes @ along):
            along = -along
        anodes, cathodes = (row[np.argsort(row @ across, kind="stable")] for row in (anodes, cathodes))
        steps = np.concatenate([np.diff(anodes @ across), np.diff(cathodes @ across)])
        pitch = max(float(_middle(steps)), 1.0) if len(steps) else LONE_PLATE_PITCH
        return cls(anodes, cathodes, across, along, pitch)

    @property
    def shapes(self) -> Shapes:
        return {ANODE: self.anodes, CATHODE: self.cathodes}

    @cached_property
    def slots(self) -> NDArray[np.intp]:
        """For each cathode, the number of anodes before it: 1, 2, … n in a sound cell."""
        if len(self.anodes) == len(self.cathodes) + 1 and not self._uneven_steps:
            # Tips fan out or converge, so order is a safer guide than position.
            return np.arange(1, len(self.anodes))
        anodes, cathodes = self.anodes @ self.across, self.cathodes @ self.across
        if len(anodes) < 2:
            return np.searchsorted(anodes, cathodes)
        # Plates meet a staggered row at a slant, which slides one row along the other.
        slid = cathodes + SLIDES[:, None] * self.pitch
        phase = np.interp(slid, anodes, np.arange(len(anodes)), left=np.nan, right=np.nan)
        misfit = np.nan_to_num(np.abs(phase % 1 - 0.5), nan=1.0).sum(1) + 0.1 * np.abs(SLIDES)
        return np.searchsorted(anodes, slid[misfit.argmin()])

    def overhangs(self) -> Coordinates:
        """Pixels by which the anode before and the anode after pass each cathode; NaN where there is none."""
        reach = np.concatenate([[np.nan], self.anodes @ self.along, [np.nan]])
        return np.stack([reach[self.slots], reach[self.slots + 1]], 1) - (self.cathodes @ self.along)[:, None]

    def oddities(self) -> list[Oddity]:
        held = np.bincount(self.slots, minlength=len(self.anodes) + 1)
        empty = np.flatnonzero(held[1:-1] == 0)
        misplaced = (held[self.slots] > 1) | (self.slots == 0) | (self.slots == len(self.anodes))
        broken = [*(self.anodes[empty] + self.anodes[empty + 1]) / 2, *self.cathodes[misplaced]]
        return self._uneven_steps + [Oddity("alternation", (float(x), float(y))) for x, y in broken]

    @cached_property
    def _uneven_steps(self) -> list[Oddity]:
        found = []
        for row in (self.anodes, self.cathodes):
            steps = np.diff(row @ self.across) / self.pitch
            middles = (row[1:] + row[:-1]) / 2
            for name, where in (("gap", steps > GAP), ("double", steps < DOUBLE)):
                found += [Oddity(name, (float(x), float(y))) for x, y in middles[where]]
        return found


def _row_direction(*rows: Coordinates) -> Coordinates:
    """The axis that the rows share. A stray mark far from its row must not turn it."""
    rows = tuple(row for row in rows if len(row) > 1)
    if not rows:
        return np.array([0.0, 1.0])
    spread = np.concatenate([row - _middle(row) for row in rows])
    reach = np.hypot(*spread.T).clip(1e-9)
    rough = _main_axis(spread * np.minimum(_middle(reach) / reach, 1)[:, None])
    astray = np.abs(spread @ [rough[1], -rough[0]])
    row_ends = np.cumsum([len(row) for row in rows[:-1]], dtype=int)
    in_row = np.split(astray <= STRAY * _middle(astray) + 1, row_ends)
    kept = [row[keep] for row, keep in zip(rows, in_row, strict=True) if keep.any()]
    return _main_axis(np.concatenate([row - row.mean(0) for row in kept]))


def _main_axis(spread: Coordinates) -> Coordinates:
    direction = np.linalg.eigh(spread.T @ spread).eigenvectors[:, -1]
    return direction * np.sign(direction[np.abs(direction).argmax()])


def _middle(values: Coordinates) -> Coordinates:
    """The median, without the overhead that `np.median` has on so few values."""
    ordered = np.sort(values, axis=0)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2
