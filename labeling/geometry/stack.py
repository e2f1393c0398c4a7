"""The geometry of a stack of plates, worked out from its endpoints alone."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from labeling.geometry.structure import Plate, Structure, structure_of
from labeling.shapes import Coordinates, Shapes, rows_of

ANODE, CATHODE = "anode", "cathode"

# Stands in for the pitch, in pixels, until a row has two points.
LONE_PLATE_PITCH = 10.0
# A mark this many times further from its row than most has no say in the row's direction.
STRAY = 6
# Marks of one polarity within this many usual spacings of each other form a row, if there are this many.
ROW_LINK, SHORTEST_ROW = 3.4, 3
# Fewer marks than this are strays, and no stack of their own.
SMALLEST_STACK = 5
# Marks in more rows than this are scattered, and are not worth the time that sorting them would take.
MOST_ROWS = 40
# Stacks side by side leave at least this many pitches free in both rows.
STACK_GAP = 2.5
# Plates are long, so a step beside a row counts this many times a step along its plates.
SIDEWAYS = 10
# The outer tips may stand this many pitches past the ends of the other row.
FAN = 2.5


@dataclass(frozen=True)
class Oddity:
    """A place where the stack is not sound. Defective cells are real, so this is never an error."""

    type: str  # one of `structure.RULES`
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
    def points(self) -> Coordinates:
        return np.concatenate([self.anodes, self.cathodes])

    @cached_property
    def neighbours(self) -> NDArray[np.intp]:
        """For each cathode, the index of the anode before it and of the one after; -1 where there is none."""
        pairs = [self._structure.neighbours.get(n, (None, None)) for n in range(len(self.cathodes))]
        return np.array([-1 if n is None else n for pair in pairs for n in pair], np.intp).reshape(-1, 2)

    def overhangs(self) -> Coordinates:
        """Pixels by which the anode before and the anode after pass each cathode; NaN where there is none."""
        reach = np.append(self.anodes @ self.along, np.nan)
        return reach[self.neighbours] - (self.cathodes @ self.along)[:, None]

    def oddities(self, ignored: Collection[str] = ()) -> list[Oddity]:
        """One for each fault, in order along the row, but for those of the `ignored` rules."""
        faults = [fault for fault in self._structure.faults if fault.rule not in ignored]
        places = [(x * self.across + y * self.along) * self.pitch for _, x, y in faults]
        return [
            Oddity(fault.rule, (float(x), float(y))) for fault, (x, y) in zip(faults, places, strict=True)
        ]

    @cached_property
    def _structure(self) -> Structure:
        axes = np.stack([self.across, self.along], 1) / self.pitch
        anodes, cathodes = (
            [Plate(x, y, n) for n, (x, y) in enumerate((row @ axes).tolist())]
            for row in (self.anodes, self.cathodes)
        )
        return structure_of(anodes, cathodes)


def stacks_of(shapes: Shapes) -> list[Stack]:
    """The stacks that these points make, left to right or top to bottom.

    Every point is in exactly one, so a stray mark joins the nearest. No points make one empty stack.
    """
    anodes, cathodes = rows_of(shapes, ANODE), rows_of(shapes, CATHODE)
    anode_rows, cathode_rows = _rows(anodes), _rows(cathodes)
    if len(anode_rows) + len(cathode_rows) > MOST_ROWS:
        return [Stack.of(shapes)]
    # Cathode rows lead: they keep their pitch, and stay apart where the anodes of two cells nearly touch.
    seeds = [cathodes[row] for row in cathode_rows]
    seeds += [anodes[row] for row in anode_rows if not any(_faces(anodes[row], seed) for seed in seeds)]
    if len(seeds) < 2:
        return [Stack.of(shapes)]
    anode_owners, cathode_owners = _owners(anodes, anode_rows, seeds), _distances(cathodes, seeds).argmin(1)
    parts = [
        Stack.of({ANODE: anodes[anode_owners == n], CATHODE: cathodes[cathode_owners == n]})
        for n in range(len(seeds))
    ]
    stacks = _joined([part for part in parts if len(part.points)])
    middles = np.array([stack.points.mean(0) for stack in stacks])
    return [stacks[n] for n in np.argsort(middles[:, np.ptp(middles, axis=0).argmax()], kind="stable")]


def plate_counts(shapes: Shapes) -> tuple[int, int]:
    return len(rows_of(shapes, ANODE)), len(rows_of(shapes, CATHODE))


def nearest_stacks(points: Coordinates, stacks: list[Stack]) -> NDArray[np.intp]:
    """For each point, the index of the stack that has the nearest mark."""
    apart = [
        np.linalg.norm(points[:, None] - stack.points, axis=2).min(1, initial=np.inf) for stack in stacks
    ]
    return np.argmin(apart, axis=0)


def _rows(points: Coordinates) -> list[NDArray[np.intp]]:
    """The indexes of each run of marks that lie close together."""
    if len(points) < SHORTEST_ROW:
        return []
    apart = np.hypot(*(np.subtract.outer(axis, axis) for axis in points.T))
    # The second neighbour gives the spacing, because a doubled mark is its twin's first.
    linked = apart <= ROW_LINK * _middle(np.partition(apart, 2)[:, 2])
    rows, free = [], np.ones(len(points), bool)
    while free.any():
        before, reached = free, np.arange(len(points)) == free.argmax()
        while reached.any():
            free = free & ~reached
            reached = linked[reached].any(0) & free
        rows.append(np.flatnonzero(before & ~free))
    return [row for row in rows if len(row) >= SHORTEST_ROW]


def _offsets(points: Coordinates, row: Coordinates) -> tuple[Coordinates, Coordinates]:
    """How far each point lies beyond the ends of a row and its fan, and how far from its line."""
    across = _main_axis(row - row.mean(0))
    span, positions = row @ across, points @ across
    fan = FAN * np.ptp(span) / max(len(row) - 1, 1)
    beyond = np.abs(positions - positions.clip(span.min() - fan, span.max() + fan))
    return beyond, np.abs((points - row.mean(0)) @ [across[1], -across[0]])


def _faces(points: Coordinates, row: Coordinates) -> bool:
    return bool(2 * (_offsets(points, row)[0] == 0).sum() >= min(len(points), len(row)))


def _distances(points: Coordinates, seeds: list[Coordinates]) -> Coordinates:
    """A matrix of points by seeds."""
    offsets = [_offsets(points, seed) for seed in seeds]
    return np.stack([SIDEWAYS * beyond + off_line for beyond, off_line in offsets], 1)


def _owners(anodes: Coordinates, rows: list[NDArray[np.intp]], seeds: list[Coordinates]) -> NDArray[np.intp]:
    """Each anode's seed. A row stays whole if it can: its tips may be nearer to a facing cell's cathodes."""
    distances = _distances(anodes, seeds)
    owners = distances.argmin(1)
    room = [len(seed) + SHORTEST_ROW for seed in seeds]
    pairs = [
        (r, s) for r, row in enumerate(rows) for s, seed in enumerate(seeds) if _faces(anodes[row], seed)
    ]
    placed = set()
    for r, s in sorted(pairs, key=lambda pair: float(_middle(distances[rows[pair[0]], pair[1]]))):
        if r not in placed and len(rows[r]) <= room[s]:
            owners[rows[r]] = s
            room[s] -= len(rows[r])
            placed.add(r)
    return owners


def _joined(parts: list[Stack]) -> list[Stack]:
    """Put together the parts of a stack whose rows are broken, and give strays to the nearest stack."""
    waiting = sorted(parts, key=lambda part: -len(part.points))
    stacks: list[Stack] = []
    while waiting:
        stack = waiting.pop(0)
        while pieces := [part for part in waiting if _continues(stack, part)]:
            waiting = [part for part in waiting if all(part is not piece for piece in pieces)]
            stack = _union(stack, *pieces)
        if stacks and len(stack.points) < SMALLEST_STACK:
            nearest = _distances(stack.points[:1], [other.points for other in stacks]).argmin()
            stacks[nearest] = _union(stacks[nearest], stack)
        else:
            stacks.append(stack)
    return stacks


def _continues(stack: Stack, part: Stack) -> bool:
    """Whether a part takes up where a row of the stack leaves off, and is no second layer of plates."""
    nearest = [
        np.abs(np.subtract.outer(theirs @ stack.across, ours @ stack.across)).min(1) / stack.pitch
        for ours, theirs in ((stack.anodes, part.anodes), (stack.cathodes, part.cathodes))
        if len(ours) and len(theirs)
    ]
    is_layer = all(len(row) >= SHORTEST_ROW and np.sort(row)[SHORTEST_ROW - 1] <= 0.5 for row in nearest)
    return not nearest or (not is_layer and any(row.min() < STACK_GAP for row in nearest))


def _union(*stacks: Stack) -> Stack:
    return Stack.of(
        {key: np.concatenate([stack.shapes[key] for stack in stacks]) for key in (ANODE, CATHODE)}
    )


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
