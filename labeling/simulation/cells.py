"""The plates of one cell, in pitches, with the origin at the middle of its row of anode tips."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from labeling.shapes import Coordinates
from labeling.simulation.designs import Design
from labeling.simulation.draws import sign, sometimes, spread, wander
from labeling.simulation.sheets import Sheets

DEFECTS = ("missing_anode", "missing_cathode", "short_overhang")
# Neighbouring anode tips touch at a distance in this range, with the separators between them.
CLOSEST_TIPS, CROWDED_TIPS = (0.55, 0.85), (0.38, 0.7)


@dataclass(frozen=True)
class Cell:
    anodes: Sheets
    cathodes: Sheets
    defect_at: Coordinates | None = None

    @property
    def ends(self) -> Coordinates:
        return np.concatenate([self.anodes.ends, self.cathodes.ends])

    @property
    def slope(self) -> float:
        return float(np.mean(self.anodes.slope))

    def moved(self, along: float, across: float) -> "Cell":
        anodes, cathodes = (
            replace(plates, tip=plates.tip + along, rest=plates.rest + across)
            for plates in (self.anodes, self.cathodes)
        )
        return Cell(
            anodes, cathodes, None if self.defect_at is None else np.add(self.defect_at, (along, across))
        )


def build_cell(rng: Generator, design: Design, count: int, *, tilted: bool, disordered: bool) -> Cell:
    """A sound cell of `count` anodes. Even rows of the arrays below are anodes and odd rows cathodes."""
    steps = 1 + rng.uniform(0, 0.07) * rng.normal(size=2 * count - 1)
    steps += rng.uniform(0, 0.09) * wander(rng, np.arange(len(steps)) / 2, 8)
    if rng.random() < 0.12:  # two jelly rolls side by side
        steps[count + rng.integers(-3, 3)] += rng.uniform(0.3, 1)
    # Outer plates lie loose, and curved ones need the room.
    steps[[1, 2, -2, -1]] += [sometimes(rng, 0.65 if design.horn else 0.2, 0, 0.7) for _ in range(4)]
    rest = np.cumsum(steps / 2)
    rest -= (rest[0] + rest[-1]) / 2
    side = rest / rest[-1]
    is_anode = np.arange(len(rest)) % 2 == 0

    slope = sign(rng) * rng.uniform(0.06, 0.22) if tilted else rng.normal(0, 0.02)
    overhang = design.overhang * rng.uniform(0.88, 1.12)
    front = _front(rng, rest, overhang) - slope * rest * rng.uniform(0, 1.3)
    offsets = _offsets(rng, design, rest, overhang, disordered)
    bend, curl = _bends(rng, design, side, overhang, disordered)
    smear = design.parallax * _angles(rng, rest, tilted) * np.where(is_anode, 1, spread(rng, 0.7, 2.2))
    smear += np.copysign(design.cathode_haze, smear) * ~is_anode
    density = np.where(is_anode, design.anode_density, design.cathode_density)
    density *= np.exp(rng.uniform(0, 0.15) * rng.normal(size=len(rest)))
    density[[0, -1]] *= rng.uniform(0.7, 1.4, 2) * np.maximum(np.abs(smear[[0, -1]]), 1) ** 0.7
    plates = Sheets(
        rest=rest,
        tip=front + offsets,
        thickness=np.where(is_anode, design.anode_thickness, design.cathode_thickness),
        density=density,
        reach=overhang,
        rise=np.where(is_anode, design.rise, design.cathode_rise),
        taper=np.where(is_anode, design.taper, design.cathode_taper),
        smear=smear,
        sweep=design.parallax * rng.normal(0, 0.012),
        lean=design.lean * rng.uniform(0.3, 1),
        bend=bend * is_anode,
        stiffness=rng.uniform(1, 2.5),
        curl=curl * is_anode,
        pinch=-design.pinch
        * rng.uniform(0.5, 1.2)
        * min(count / 2, 18)
        * side
        * np.abs(side) ** rng.random(),
        slope=slope,
    )
    anodes = replace(_kept_apart(rng, plates.take(np.flatnonzero(is_anode))), short=-offsets[is_anode])
    if design.crowding:
        anodes = _crowded(rng, anodes, design.crowding)
    return Cell(anodes, _between(anodes, plates.take(np.flatnonzero(~is_anode))))


def with_defects(rng: Generator, cell: Cell, defect: str, further: float) -> Cell:
    """The cell with `defect`, unless that is "none", and with `further` other ones on average."""
    if defect == "none":
        return cell
    count = min(rng.poisson(further), len(cell.anodes.rest) // 8)
    for kind in (*rng.choice(DEFECTS, count, p=(0.35, 0.45, 0.2)), defect):
        cell = with_defect(rng, cell, kind)
    return cell


def with_defect(rng: Generator, cell: Cell, defect: str) -> Cell:
    """The cell with one plate taken out, or one anode drawn back."""
    plates = cell.cathodes if defect == "missing_cathode" else cell.anodes
    row = rng.integers(len(plates.rest))
    if defect == "short_overhang":
        beside = np.abs(cell.cathodes.rest - plates.rest[row]).argsort()[:2]
        tip, edge = plates.tip.copy(), cell.cathodes.tip[beside].max()
        tip[row] = edge + max((tip[row] - edge) * rng.uniform(0.15, 0.5), 0.6)
        plates = replace(plates, tip=tip, short=plates.short + plates.tip - tip)
        return Cell(plates, cell.cathodes, plates.ends[row])
    others = plates.take(np.delete(np.arange(len(plates.rest)), row))
    if defect == "missing_cathode":
        return Cell(cell.anodes, others, plates.ends[row])
    return Cell(others, cell.cathodes, plates.ends[row])


def _angles(rng: Generator, rest: Coordinates, tilted: bool) -> Coordinates:
    """Each plate's angle to the beam, about 1 at the stack's edge. The beam's axis may miss the stack."""
    missed = rng.random() < (0.5 if tilted else 0.15)
    axis = sign(rng) * rng.uniform(0.8, 3) if missed else rng.uniform(-0.8, 0.8)
    angles = rng.uniform(0.7, 1.1) * (rest / rest[-1] - axis) / max(1.3, 0.6 + abs(axis))
    angles += rng.uniform(0.05, 0.25) * wander(rng, rest, 4) + spread(rng, 0.03, 0.15) * rng.normal(
        size=len(rest)
    )
    angles[[0, -1]] *= rng.uniform(0.8, 2.2, 2)
    return angles


def _front(rng: Generator, rest: Coordinates, overhang: float) -> Coordinates:
    """The line that the anode tips follow: slanted, bowed, wavy and at times stepped."""
    side = rest / rest[-1]
    front = rng.normal(0, 0.6) * side + rng.normal(-0.1, 0.5) * side**2
    front += rng.uniform(0, 0.3) * wander(rng, rest, 6)
    front += sometimes(rng, 0.2, -1, 1) * (side > rng.uniform(-0.7, 0.7))
    return front * (overhang / 5) ** 0.6


def _offsets(
    rng: Generator, design: Design, rest: Coordinates, overhang: float, disordered: bool
) -> Coordinates:
    """How far past the front each plate ends."""
    tip = np.zeros(len(rest))
    for first, raggedness in enumerate(design.raggedness * np.array([1, rng.uniform(0.3, 1.2)])):
        row = rest[first::2]
        tip[first::2] += raggedness * (rng.standard_t(5, len(row)).clip(-4, 4) + 0.7 * wander(rng, row, 4))
    if disordered:
        strays = rng.random(len(rest)) < 0.15
        tip += strays * rng.uniform(-0.35, 0.35, len(rest)) * min(overhang, 10)
    shortest = np.minimum(tip[:-1:2], tip[2::2])
    tip[1::2] = np.minimum(tip[1::2] - overhang, shortest - max(0.3 * overhang, 0.9))
    return tip


def _bends(
    rng: Generator, design: Design, side: Coordinates, overhang: float, disordered: bool
) -> tuple[Coordinates, Coordinates]:
    count, scale = len(side), (overhang / 5) ** 0.45
    waviness = design.waviness * scale * (1.8 if disordered else 1)
    bend = waviness * (0.6 * rng.normal(size=count) + 1.5 * wander(rng, np.arange(count) / 2, 4))
    bend += sometimes(rng, 0.3, -0.8, 0.8) * scale
    for edge in (-1, 1):  # the pouch presses the outer plates inwards, and the outermost may spring away
        bend -= edge * sometimes(rng, 0.4, 0, 2.2) * scale * np.maximum(edge * side, 0) ** rng.uniform(2, 7)
    bend[[0, -1]] += [-sometimes(rng, 0.3, 0, 0.8), sometimes(rng, 0.3, 0, 0.8)]
    curl = sometimes(rng, 0.45, 0, 0.6) ** 2 * (wander(rng, side, 0.7) + 0.3 * rng.normal(size=count))
    return bend, curl


def _kept_apart(rng: Generator, anodes: Sheets, closest: tuple[float, float] = CLOSEST_TIPS) -> Sheets:
    """Tips that would cross push each other aside instead."""
    y = anodes.ends[:, 1] - anodes.slope * anodes.tip
    slack = y - rng.uniform(*closest) * np.arange(len(y))
    ordered = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return replace(anodes, bend=anodes.bend + ordered - slack)


def _crowded(rng: Generator, anodes: Sheets, travel: float) -> Sheets:
    """The outer plates bend late and sharply. The outermost one may stay straight, and leave a gap."""
    count, bend = len(anodes.rest), 0.5 * np.array(anodes.bend)
    for inward, depth in ((1, np.arange(count)), (-1, np.arange(count)[::-1])):
        push = travel * rng.uniform(0.2, 1) * np.exp(-depth / spread(rng, 1.5, 7))
        if rng.random() < 0.45:
            push = np.where(depth == 0, rng.uniform(-0.5, 0.3), push * 1.2)
        bend += inward * push
    return _kept_apart(rng, replace(anodes, bend=bend, stiffness=rng.uniform(2, 6)), CROWDED_TIPS)


def _between(anodes: Sheets, cathodes: Sheets) -> Sheets:
    """Each cathode's end follows the two anodes that hold it."""
    rows = np.arange(len(cathodes.rest))
    middles = anodes.profiles(cathodes.tip, 1.0)[0]
    gap = (middles[rows, rows] + middles[rows, rows + 1]) / 2
    return replace(cathodes, bend=gap - cathodes.ends[:, 1])
