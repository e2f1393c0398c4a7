"""Sheets that are not plates of the cell, and that a model must learn to pass over."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from labeling.simulation.cells import Cell
from labeling.simulation.draws import sign, spread, wander
from labeling.simulation.sheets import Sheets


def bulk(rng: Generator, cell: Cell) -> Sheets:
    """The rest of the cell, which lies in the beam's way further in and turns the body black."""
    height, slope = float(np.ptp(cell.anodes.rest)), float(np.mean(cell.anodes.slope))
    # One sheet as thick as the stack, and two soft patches that make it uneven.
    middles, sizes = rng.uniform(-0.3, 0.3, 2) * height, rng.uniform(0.1, 0.3, 2) * height
    return Sheets(
        rest=np.append(0, middles),
        tip=cell.cathodes.tip.min() - rng.uniform(0, 4, 3),
        thickness=np.append(height, sizes),
        density=np.append(spread(rng, 0.2, 3), rng.uniform(0, 1.5, 2)),
        reach=10.0,
        rise=spread(rng, 4, 40),
        taper=rng.uniform(1, 1.5),
        smear=np.append(rng.uniform(0.3, 1.2), 0.7 * sizes),
        flare=0.1,
        slope=slope + np.append(0, rng.normal(0, 0.03, 2)),
    )


def separators(rng: Generator, cell: Cell, *, heavy: bool) -> Sheets:
    """Films that pass the anode tips as faint, wandering lines; smeared together they make a veil."""
    rows = np.repeat(np.arange(len(cell.anodes.rest)), rng.integers(1, 3))
    anodes, length = cell.anodes.take(rows), spread(rng, 2, 16)
    stray = 0.1 * length * rng.uniform(0.1, 1)
    return replace(
        anodes,
        rest=anodes.rest
        + (-1) ** np.arange(len(rows)) * rng.uniform(0, 0.3)
        + rng.uniform(0.5, 1) * anodes.bend,
        tip=anodes.tip + length * (1 + rng.uniform(0.02, 0.25) * rng.normal(size=len(rows))),
        thickness=0.15,
        density=(spread(rng, 0.12, 0.4) if heavy else spread(rng, 0.02, 0.12))
        * min(float(np.median(anodes.density * anodes.thickness)) / 0.35, 1.3)
        * rng.lognormal(0, 0.4, len(rows)),
        reach=length,
        rise=length * rng.uniform(0.1, 1),
        smear=rng.normal(0, spread(rng, 0.1, 1.2), len(rows)),
        bend=stray * (wander(rng, anodes.rest, 5) + 0.5 * rng.normal(size=len(rows)))
        - anodes.rest * rng.uniform(0, 0.015) * length,
        short=0.0,
        curl=0.0,
    )


def pouch(rng: Generator, cell: Cell) -> Sheets:
    """The wrapping: a pale line or band on each side of the stack, longer than the plates."""
    outer, outward = cell.anodes.take(np.array([0, 0, -1, -1])), np.array([-1, -1, 1, 1])
    length = rng.uniform(4, 25)
    return replace(
        outer,
        rest=outer.rest + outward * rng.uniform(0.8, 3, 4),
        tip=outer.tip + length,
        thickness=0.25,
        density=spread(rng, 0.03, 0.35) * rng.uniform(0.2, 1, 4),
        reach=length,
        smear=rng.uniform(0, 2, 4),
        bend=-outward * rng.uniform(0, 0.3) * length,
    )


def forks(rng: Generator, cell: Cell) -> Sheets:
    """Fainter second prongs that part from some anodes near their tips."""
    count = len(cell.anodes.rest)
    anodes = cell.anodes.take(rng.choice(count, rng.integers(1, max(count // 4, 2)), replace=False))
    forked = len(anodes.rest)
    return replace(
        anodes,
        tip=anodes.tip - anodes.reach * rng.uniform(0, 0.25, forked),
        density=anodes.density * rng.uniform(0.25, 0.65, forked),
        bend=anodes.bend + rng.choice([-1, 1], forked) * rng.uniform(0.2, 0.45, forked),
    )


def tabs(rng: Generator, cell: Cell) -> Sheets:
    """Foils that leave the stack, cross the row of tips and gather far beyond it."""
    count, foils = len(cell.anodes.rest), rng.integers(2, 9)
    rows = rng.integers(count) + rng.normal(0, spread(rng, 0.5, count / 4), foils)
    anodes, length = cell.anodes.take(rows.clip(0, count - 1).astype(np.intp)), rng.uniform(6, 30)
    meeting = anodes.rest.mean() + rng.normal(0, 0.3 * length)
    return replace(
        anodes,
        rest=anodes.rest + rng.uniform(-0.5, 0.5, foils),
        tip=anodes.tip + length * rng.uniform(0.6, 1.1, foils),
        thickness=rng.uniform(0.1, 0.3, foils),
        density=spread(rng, 0.2, 1.3) * rng.uniform(0.4, 1, foils),
        reach=length + anodes.reach,
        rise=length * rng.uniform(0.1, 1),
        smear=rng.uniform(0, spread(rng, 0.2, 3), foils),
        bend=(meeting - anodes.rest) * rng.uniform(0.5, 1, foils),
        curl=rng.normal(0, 0.5, foils),
    )


def neighbour(rng: Generator, cell: Cell, other: Cell) -> list[Sheets]:
    """The plates of `other`, laid beside the cell and further back."""
    side, reach = sign(rng), float(np.mean(cell.anodes.reach))
    gap = spread(rng, 1.5, 9) + np.abs(cell.anodes.rest).max() + np.abs(other.anodes.rest).max()
    back, splay = reach * rng.uniform(0.9, 1.5) + rng.uniform(1, 12), side * rng.uniform(0, 2)
    return [
        replace(
            plates,
            rest=plates.rest + side * gap,
            tip=plates.tip - back,
            slope=float(np.mean(cell.anodes.slope)),
            bend=plates.bend + splay * (plates is other.anodes),
        )
        for plates in (other.anodes, other.cathodes)
    ]
