"""A cell at its station, laid out with the anodes pointing right."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from labeling.geometry.stack import ANODE, CATHODE
from labeling.geometry.zones import Zone
from labeling.imaging.pixels import Pixels
from labeling.kinds.endpoints import INTERFERENCE
from labeling.shapes import Coordinates, Region, Shapes
from labeling.simulation import clutter, fixtures, ribbons, sheets, winding
from labeling.simulation.cells import DEFECTS, Cell, build_cell, with_defects
from labeling.simulation.designs import drawn_anodes
from labeling.simulation.draws import sometimes
from labeling.simulation.exposure import BLURRED, Optics, expose, reconstruct
from labeling.simulation.products import Product

INTERFERENCES = tuple(INTERFERENCE)


@dataclass(frozen=True)
class Beam:
    """How brightly the frame is lit. Lengths are in pitches from the middle of the row of tips."""

    centre: Coordinates
    radius: float
    falloff: float
    round_field: bool
    # Uneven illumination: how much it dims, and the wave that it follows.
    dimming: float
    wave: Coordinates
    phase: float

    def brightness(self, x: Coordinates, y: Coordinates) -> sheets.Plane:
        u, v = (
            ((x - self.centre[0]) / self.radius).astype("f4"),
            ((y - self.centre[1]) / self.radius).astype("f4"),
        )
        squared = u**2 + v[:, None] ** 2
        light = 1 / (1 + self.falloff * squared)
        if self.dimming:
            angle = (x * self.wave[0] + self.phase).astype("f4") + (y * self.wave[1]).astype("f4")[:, None]
            light *= 1 - self.dimming * (0.5 + 0.5 * np.sin(angle))
        if self.round_field:
            light *= ((1 - squared) * 30).clip(0.01, 1)
        return light


@dataclass(frozen=True)
class Scene:
    product: Product
    # One for each stack that the frame shows.
    cells: tuple[Cell, ...]
    layers: list[sheets.Sheets]
    blocks: list[fixtures.Block]
    beam: Beam
    optics: Optics
    origin: Coordinates  # the middle of the row of tips, in pixels of the frame
    attributes: frozenset[str]
    defect: str | None

    def locate(self, points: Coordinates) -> Coordinates:
        """Pixels of the frame, for points in pitches."""
        return self.origin + points * self.product.pitch

    @property
    def stacks(self) -> list[Shapes]:
        return [
            {ANODE: self.locate(cell.anodes.ends), CATHODE: self.locate(cell.cathodes.ends)}
            for cell in self.cells
        ]

    @property
    def shapes(self) -> Shapes:
        return {key: np.concatenate([stack[key] for stack in self.stacks]) for key in (ANODE, CATHODE)}

    @property
    def zones(self) -> list[Zone]:
        tone = "ct" if self.product.is_ct else "dark"
        pairs = zip(self.stacks, self.cells, strict=True)
        return [Zone.around(stack, np.array([1, cell.slope]), tone) for stack, cell in pairs]

    def picture(self, rng: Generator, window: Region | None = None, zoom: float = 1.0) -> Pixels:
        """The frame or a window on it. Its cost follows the pixels made, so a `zoom` under 1 is cheap."""
        left, top, right, bottom = window or (0, 0, *self.product.size)
        x, y = (
            (start + (np.arange(max(round((end - start) * zoom), 2)) + 0.5) / zoom - origin)
            / self.product.pitch
            for start, end, origin in ((left, right, self.origin[0]), (top, bottom, self.origin[1]))
        )
        depth = np.asarray(
            cv2.add(sheets.shadow(self.layers, x, y), fixtures.shadow(self.blocks, x, y)), "f4"
        )
        if self.product.is_ct:
            return reconstruct(rng, depth, self.optics, pitch=self.product.pitch * zoom, zoom=zoom)
        return expose(
            rng,
            depth,
            self.beam.brightness(x, y),
            self.optics,
            pitch=self.product.pitch * zoom,
            zoom=zoom,
            bits=self.product.bits,
        )


def compose(
    rng: Generator, product: Product, attributes: Collection[str] | None = None, defect: str | None = None
) -> Scene:
    """`attributes` and `defect` are drawn at the product's rates unless given; "none" is a sound cell."""
    if attributes is None:
        count = (rng.random() < product.interference_rate) * rng.choice([1, 2, 3], p=[0.55, 0.3, 0.15])
        attributes = rng.choice(INTERFERENCES, count, replace=False).tolist()
    if defect is None:
        defect = str(rng.choice(DEFECTS)) if rng.random() < product.defect_rate else "none"
    if product.core:
        return _wound(rng, product, defect)
    present = frozenset(attributes).intersection(INTERFERENCES)
    occluded = "A" in present and rng.random() < 0.5
    disordered = "A" in present and not occluded
    if "BI" in present and rng.random() < 0.65:
        product = replace(product, design=product.design.forked(rng))
    cell = build_cell(rng, product.design, product.anodes, tilted="T" in present, disordered=disordered)
    if product.design.ribbon:
        cell = ribbons.widened(rng, product.design, cell)
    cell = with_defects(rng, cell, defect, product.further_defects)

    # Drawn from the product's seed, so that every frame shows the same station.
    station = np.random.default_rng([product.seed, 2])
    half, overhang, slope = product.anodes / 2, product.design.overhang, cell.slope
    blocks = fixtures.rig(station, half, overhang, slope)
    if "TRI" in present:
        tray = fixtures.table_edge if product.design.ribbon else fixtures.tray
        blocks.append(tray(rng, float(np.abs(cell.anodes.rest).max()), overhang, slope))
    if occluded:
        blocks.append(fixtures.occluder(rng, half, overhang))
    origin = _origin(station, rng, product, cell.ends)
    optics = replace(
        product.optics,
        blur=product.optics.blur * rng.uniform(0.9, 1.1),
        gain=product.optics.gain * rng.uniform(0.96, 1.04),
    )
    clarity = "blur" if optics.blur > BLURRED else "clear"
    return Scene(
        product=product,
        cells=(cell,),
        layers=_layers(station, rng, product, cell, present),
        blocks=blocks,
        beam=_beam(station, rng, product, cell.ends, origin, uneven="II" in present),
        optics=optics,
        origin=origin,
        attributes=(present or frozenset("P")) | {clarity, product.shot},
        defect=None if defect == "none" else defect,
    )


def _wound(rng: Generator, product: Product, defect: str) -> Scene:
    station = np.random.default_rng([product.seed, 2])
    cells = winding.both_sides(rng, product, defect)
    ends = np.concatenate([cell.ends for cell in cells])
    origin = _origin(station, rng, product, ends)
    return Scene(
        product=product,
        cells=cells,
        layers=winding.layers(station, rng, product, cells),
        blocks=winding.can(station, product, cells),
        beam=_beam(station, rng, product, ends, origin, uneven=False),
        optics=product.optics,
        origin=origin,
        attributes=frozenset({"P", "blur" if product.optics.blur > BLURRED else "clear", product.shot}),
        defect=None if defect == "none" else defect,
    )


def _layers(
    station: Generator, rng: Generator, product: Product, cell: Cell, present: frozenset[str]
) -> list[sheets.Sheets]:
    draw = ribbons.drawn if product.design.ribbon else drawn_anodes
    layers = [*draw(rng, product.design, cell.anodes), cell.cathodes]
    if station.random() < 0.65:
        layers.append(clutter.bulk(station, cell))
    if station.random() < 0.6 or "SI" in present:
        layers.append(clutter.separators(rng, cell, heavy="SI" in present))
    if station.random() < 0.5:
        layers.append(clutter.pouch(rng, cell))
    if "BI" in present and not product.design.horn:
        layers.append(clutter.forks(rng, cell))
    if "TAI" in present:
        layers += [clutter.tabs(rng, cell) for _ in range(rng.integers(1, 3))]
    if "PI" in present:
        count = max(round(product.anodes * rng.uniform(0.2, 0.6)), 4)
        other = build_cell(rng, product.design, count, tilted=False, disordered=True)
        layers += clutter.neighbour(rng, cell, other)
    return layers


def _origin(station: Generator, rng: Generator, product: Product, ends: Coordinates) -> Coordinates:
    """A place that keeps every endpoint in the frame."""
    ends, room = ends * product.pitch, np.array([2.5, 0.8]) * product.pitch
    low, high = room - ends.min(0), product.size - room - ends.max(0)
    reach = 0.3 if product.round_field else 0.42
    share = 0.5 + station.uniform(-reach, reach, 2) + rng.uniform(-0.06, 0.06, 2)
    return low + (high - low) * np.where(high > low, share, 0.5)


def _beam(
    station: Generator,
    rng: Generator,
    product: Product,
    ends: Coordinates,
    origin: Coordinates,
    *,
    uneven: bool,
) -> Beam:
    size = np.array(product.size) / product.pitch
    centre = size * station.uniform(0.47, 0.53, 2) - origin / product.pitch
    farthest = np.linalg.norm(ends - centre, axis=1).max()
    heading = rng.uniform(0, 2 * np.pi)
    return Beam(
        centre=centre,
        radius=float(max(size.max() * station.uniform(0.46, 0.62), farthest * 1.03 + 2)),
        falloff=sometimes(station, 0.7, 0, 0.45),
        round_field=product.round_field,
        dimming=rng.uniform(0.3, 0.8) * uneven,
        wave=np.array([np.cos(heading), np.sin(heading)]) * rng.uniform(2, 9) / size.max(),
        phase=rng.uniform(0, 2 * np.pi),
    )
