"""Anodes that the beam meets so obliquely that each shows as a flat band.

A plate that is also curved ends in two prongs with a notch between them. It is still one plate, and its
endpoint is the tip of the longer prong.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from labeling.simulation.cells import Cell
from labeling.simulation.designs import Design
from labeling.simulation.draws import sometimes, spread
from labeling.simulation.sheets import Sheets

# A band is drawn as this many narrow strips, side by side.
STRIPS = 7
# Narrower bands than this, in pitches, end in one point.
NARROWEST_FORK = 0.55


def widened(rng: Generator, design: Design, cell: Cell) -> Cell:
    """The outer anodes as bands. `smear` becomes a band's width, signed away from its longer prong."""
    anodes = cell.anodes
    widths, rest, bend = np.minimum(np.abs(anodes.smear), 1.3), anodes.rest.copy(), np.array(anodes.bend)
    sides = np.sign(anodes.smear) * np.sign(design.lean)
    widest = design.ribbon * rng.permutation([1.0, rng.uniform(0.2, 1)]) * rng.uniform(0.8, 1.15, 2)
    for outermost, inward, width in zip((0, -1), (1, -1), widest, strict=True):
        rows = outermost + inward * np.arange(4)
        widths[rows] = np.maximum(widths[rows], width * rng.uniform(0.35, 0.75) ** np.arange(4) ** 0.7)
        outer_prong_is_longer = rng.random() < 0.7
        sides[rows] = inward if outer_prong_is_longer else -inward
        # The band's inner edge stays near the first cathode, so an outer prong lies well outside the stack.
        rest[outermost] -= inward * width * rng.uniform(0.15, 0.65) * outer_prong_is_longer
        rest[outermost] -= inward * sometimes(rng, 0.3, 0, 0.6)
        bend[outermost] += inward * rng.uniform(0, 0.3) * width * outer_prong_is_longer
    anodes = replace(anodes, rest=rest, bend=bend, smear=widths * sides, sweep=0.0, lean=0.0)
    return Cell(anodes, cell.cathodes)


def drawn(rng: Generator, design: Design, anodes: Sheets) -> list[Sheets]:
    count, widths = len(anodes.rest), np.abs(anodes.smear)
    # From 0 at the edge of the longer prong to 1 at the other edge.
    place = np.linspace(0, 1, STRIPS)[:, None]
    forked = (widths - NARROWEST_FORK).clip(0, 1) * (rng.random(count) < 0.85)
    notch = forked * sometimes(rng, 0.85, 0.7, 2.4) * rng.uniform(0.6, 1.3, count)
    shorter = widths * spread(rng, 0.07, 0.8) * rng.uniform(0.5, 1.4, count) + 0.1
    setback = notch * np.sin(np.pi * place ** rng.uniform(0.75, 1.2)) ** rng.uniform(1.5, 4) + shorter * place
    # The edges of a curved plate lie along the beam, and so are darker than its middle.
    weights = 1 + sometimes(rng, 0.7, 0, 4) * (place == 0) / np.maximum(widths, 0.7) ** 3
    weights = weights + sometimes(rng, 0.4, 0, 1.2) * (place == 1)
    # A band narrows towards its end, and is no paler there than further in.
    narrowing = rng.uniform(0.1, 0.5)
    offsets = anodes.smear * (place - 0.08)
    bulge = narrowing * anodes.smear * (place - rng.uniform(0.1, 0.6))
    strips = anodes.take(np.tile(np.arange(count), STRIPS))
    wide = (widths / 1.2).clip(0, 1)
    mass = anodes.density * np.maximum(widths, 1) ** rng.uniform(0, 0.6) * weights / weights.sum(0)
    return [
        replace(
            strips,
            rest=(anodes.rest + offsets * (1 - narrowing) + bulge).ravel(),
            bend=(anodes.bend - bulge).ravel(),
            tip=(anodes.tip + 0.15 - setback).ravel(),
            thickness=strips.thickness / 2,
            density=2 * mass.ravel(),
            rise=np.tile(anodes.rise * (1 - wide) + spread(rng, 0.5, 2) * wide, STRIPS),
            smear=np.tile(widths / (STRIPS - 1), STRIPS),
            flare=0.1,
        )
    ]
