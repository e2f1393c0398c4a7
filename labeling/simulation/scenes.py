"""One cell at its station, laid out with the anodes pointing right."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from labeling.geometry.stack import ANODE, CATHODE
from labeling.imaging.pixels import Pixels
from labeling.kinds.endpoints import INTERFERENCE
from labeling.shapes import Coordinates, Region, Shapes
from labeling.simulation import clutter, fixtures, sheets
from labeling.simulation.cells import DEFECTS, Cell, build_cell, with_defect
from labeling.simulation.designs import drawn_anodes
from labeling.simulation.draws import sometimes
from labeling.simulation.exposure import BLURRED, Optics, expose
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
    cell: Cell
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
    def shapes(self) -> Shapes:
        return {ANODE: self.locate(self.cell.anodes.ends), CATHODE: self.locate(self.cell.cathodes.ends)}

    def picture(self, rng: Generator, window: Region | None = None, zoom: float = 1.0) -> Pixels:
        """The frame or a window on it. Its cost follows the pixels made, so a `zoom` under 1 is cheap."""
        left, top, right, bottom = window or (0, 0, *self.product.size)
        x, y = (
            (start + (np.arange(max(round((end - start) * zoom), 2)) + 0.5) / zoom - origin)
            / self.product.pitch
            for start, end, origin in ((left, right, self.origin[0]), (top, bottom, self.origin[1]))
        )
        depth = cv2.add(sheets.shadow(self.layers, x, y), fixtures.shadow(self.blocks, x, y))
        return expose(
            rng,
            np.asarray(depth, np.float32),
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
    present = frozenset(attributes).intersection(INTERFERENCES)
    occluded = "A" in present and rng.random() < 0.5
    disordered = "A" in present and not occluded
    if "BI" in present and rng.random() < 0.65:
        product = replace(product, design=product.design.forked(rng))
    cell = build_cell(rng, product.design, product.anodes, tilted="T" in present, disordered=disordered)
    if defect != "none":
        further = min(rng.poisson(product.further_defects), product.anodes // 8)
        for kind in (*rng.choice(DEFECTS, further, p=(0.35, 0.45, 0.2)), defect):
            cell = with_defect(rng, cell, kind)

    # Drawn from the product's seed, so that every frame shows the same station.
    station = np.random.default_rng([product.seed, 2])
    half, overhang, slope = product.anodes / 2, product.design.overhang, float(np.mean(cell.anodes.slope))
    blocks = fixtures.rig(station, half, overhang, slope)
    if "TRI" in present:
        blocks.append(fixtures.tray(rng, float(np.abs(cell.anodes.rest).max()), overhang, slope))
    if occluded:
        blocks.append(fixtures.occluder(rng, half, overhang))
    origin = _origin(station, rng, product, cell)
    optics = replace(
        product.optics,
        blur=product.optics.blur * rng.uniform(0.9, 1.1),
        gain=product.optics.gain * rng.uniform(0.96, 1.04),
    )
    clarity = "blur" if optics.blur > BLURRED else "clear"
    return Scene(
        product=product,
        cell=cell,
        layers=_layers(station, rng, product, cell, present),
        blocks=blocks,
        beam=_beam(station, rng, product, cell, origin, uneven="II" in present),
        optics=optics,
        origin=origin,
        attributes=(present or frozenset("P")) | {clarity, product.shot},
        defect=None if defect == "none" else defect,
    )


def _layers(
    station: Generator, rng: Generator, product: Product, cell: Cell, present: frozenset[str]
) -> list[sheets.Sheets]:
    layers = [*drawn_anodes(rng, product.design, cell.anodes), cell.cathodes]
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


def _origin(station: Generator, rng: Generator, product: Product, cell: Cell) -> Coordinates:
    """A place that keeps every endpoint in the frame."""
    ends, room = cell.ends * product.pitch, np.array([2.5, 0.8]) * product.pitch
    low, high = room - ends.min(0), product.size - room - ends.max(0)
    reach = 0.3 if product.round_field else 0.42
    share = 0.5 + station.uniform(-reach, reach, 2) + rng.uniform(-0.06, 0.06, 2)
    return low + (high - low) * np.where(high > low, share, 0.5)


def _beam(
    station: Generator, rng: Generator, product: Product, cell: Cell, origin: Coordinates, *, uneven: bool
) -> Beam:
    size = np.array(product.size) / product.pitch
    centre = size * station.uniform(0.47, 0.53, 2) - origin / product.pitch
    farthest = np.linalg.norm(cell.ends - centre, axis=1).max()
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
