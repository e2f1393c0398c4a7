"""A wound, cylindrical cell seen through its axis: a stack on each side of the core, inside a can."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from labeling.simulation import clutter
from labeling.simulation.cells import Cell, build_cell, with_defect, with_defects
from labeling.simulation.draws import sometimes, spread
from labeling.simulation.fixtures import FAR, Block
from labeling.simulation.products import Product
from labeling.simulation.sheets import Sheets


def both_sides(rng: Generator, product: Product, defect: str) -> tuple[Cell, ...]:
    """The first side has the defect."""
    assert product.core
    cells: list[Cell] = []
    for side in rng.permutation([-1, 1]):
        count = product.anodes - int(rng.integers(2))
        cell = build_cell(rng, product.design, count, tilted=False, disordered=rng.random() < 0.25)
        cell = Cell(replace(cell.anodes, slope=0.0), replace(cell.cathodes, slope=0.0))
        if rng.random() < 0.35 * product.interference_rate:  # the place where a tab is welded
            cell = with_defect(rng, cell, "missing_cathode")
        if rng.random() < 0.25 * product.interference_rate:  # the winding ends on a cathode
            cell = Cell(cell.anodes.take(np.arange(count - 1) + (side < 0)), cell.cathodes)
        cell = with_defects(rng, cell, "none" if cells else defect, product.further_defects)
        cells.append(cell.moved(rng.normal(0, 0.4), side * (product.core / 2 + cell.anodes.rest.max())))
    return tuple(cells)


def layers(station: Generator, rng: Generator, product: Product, cells: tuple[Cell, ...]) -> list[Sheets]:
    drawn = [plates for cell in cells for plates in (cell.anodes, cell.cathodes)]
    if product.is_ct:
        graphite = station.uniform(0, 0.3)
        drawn += [replace(cell.anodes, thickness=0.5, density=graphite) for cell in cells]
        collector = sometimes(station, 0.5, 0, 0.5)
        drawn += [replace(cell.cathodes, thickness=0.1, density=-collector) for cell in cells]
    else:
        drawn += [_far_side(station, cells, row) for row in ("anodes", "cathodes")]
    if station.random() < 0.35:
        drawn += [_folded_foils(rng, cell) for cell in cells]
    if station.random() < 0.4:
        drawn += [clutter.separators(rng, cell, heavy=False) for cell in cells]
    drawn += [clutter.tabs(rng, cell).take(np.arange(1)) for cell in cells if rng.random() < 0.4]
    return drawn


def can(rng: Generator, product: Product, cells: tuple[Cell, ...]) -> list[Block]:
    """The wall, the lid with the groove that holds it, and at times a pin in the core."""
    assert product.core
    ends = np.concatenate([cell.ends for cell in cells])
    inner = max(_radius(cells), np.abs(ends[:, 1]).max()) + spread(rng, 0.6, 2.5)
    outer, depth = inner + spread(rng, 0.5, 2), spread(rng, 0.8, 3.5)
    clear = ends[:, 0].max() + spread(rng, 0.8, 6)
    lid = clear + sometimes(rng, 0.6, 2, 12)
    boxes = [(lid, -outer, lid + spread(rng, 0.6, 3), outer)]
    groove, pin = sometimes(rng, 0.6, 2, 6), sometimes(rng, 0.3, 0.15, 0.3) * product.core
    for side in (-1, 1):
        boxes.append((-FAR, side * inner, lid + 1, side * outer))
        if groove:
            boxes.append((clear, side * (inner - groove), clear + rng.uniform(1, 3), side * outer))
        if pin:
            boxes.append((-FAR, side * pin, clear - 3, side * (pin + 0.5)))
    for _ in range(rng.integers(0, 5)):  # the vent, the terminal and the current collector
        start, half = rng.uniform(clear, lid + 8), rng.uniform(0.1, 0.9) * inner
        boxes.append((start, -half, start + spread(rng, 0.4, 2.5), half))
    blocks = [
        Block((left, min(top, bottom), right, max(top, bottom)), depth * rng.uniform(0.5, 1), 0.2, 0.2)
        for left, top, right, bottom in boxes
    ]
    # Electrolyte in a slice; in a radiograph, the wall in front of the plates and behind them.
    return [*blocks, Block((-FAR, -outer, lid, outer), rng.uniform(0, 0.15 if product.is_ct else 0.6), 0.3)]


def _radius(cells: tuple[Cell, ...]) -> float:
    return max(float(np.abs(plates.rest).max()) for cell in cells for plates in (cell.anodes, cell.cathodes))


def _far_side(rng: Generator, cells: tuple[Cell, ...], row: str) -> Sheets:
    """The turns of one polarity that the beam crosses squarely. They shade the whole width of the cell."""
    radius, tips = _radius(cells), np.concatenate([getattr(cell, row).tip for cell in cells])
    shares = np.array([0.0, 0.4, 0.9])
    return Sheets(
        rest=np.zeros(len(shares)),
        tip=np.quantile(tips, (0.7, 0.5, 0.3)),
        thickness=radius * (2 - shares / 1.5),
        density=spread(rng, 0.05, 0.25) if row == "anodes" else spread(rng, 0.12, 0.5),
        reach=5.0,
        rise=spread(rng, 0.3, 2),
        smear=radius * shares / 1.5 + 0.5,
        flare=0.0,
    )


def _folded_foils(rng: Generator, cell: Cell) -> Sheets:
    """The cathodes' bare foils, which pass the anode tips and are pressed over towards the core."""
    cathodes, length = cell.cathodes, rng.uniform(2, 7)
    count = len(cathodes.rest)
    return replace(
        cathodes,
        rest=cathodes.ends[:, 1],
        tip=cell.anodes.tip.max() + length * rng.uniform(0.8, 1.1, count),
        thickness=0.12,
        density=spread(rng, 0.1, 0.45) * float(np.median(cell.anodes.density)),
        reach=length,
        bend=-np.sign(cathodes.rest) * rng.uniform(0.5, 4) + rng.normal(0, 0.3, count),
        pinch=0.0,
    )
