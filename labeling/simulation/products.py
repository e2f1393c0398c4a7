"""A production line: one kind of cell at one X-ray station, so that its frames look alike."""

from dataclasses import dataclass, replace

import numpy as np

from labeling.geometry.zones import DIRECTIONS, MARGIN
from labeling.simulation.designs import Design
from labeling.simulation.draws import spread
from labeling.simulation.exposure import Optics

# The share of the frame that the endpoint zone spans, across the plates.
SHOTS = {"close": (0.55, 1.0), "medium": (0.3, 0.55), "long": (0.13, 0.3)}
LONGEST_SIDE = 2000
FINEST_PITCH = 5.0
# The share of stations with a flat-panel detector and a hard beam, rather than an image intensifier.
FLAT_PANELS = 0.15


@dataclass(frozen=True)
class Product:
    seed: int  # places the station's fixtures
    anodes: int
    pitch: float
    # The frame's sides in pixels, along the plates and across them.
    size: tuple[int, int]
    shot: str
    direction: str
    bits: int
    round_field: bool
    design: Design
    optics: Optics
    # The shares of frames that are not pure, and of cells that are defective.
    interference_rate: float = 0.65
    defect_rate: float = 0.12
    # Further defects in a defective cell, on average. They crowd more of them into training.
    further_defects: float = 0.0
    # A wound cell shows a stack on each side of a hollow core, of this width in pitches.
    core: float | None = None
    is_ct: bool = False

    @classmethod
    def random(
        cls,
        seed: int,
        *,
        anodes: int | None = None,
        pitch: float | None = None,
        shot: str | None = None,
        direction: str | None = None,
        flat_panel: bool | None = None,
    ) -> "Product":
        rng = np.random.default_rng([seed, 1])
        design = Design.random(rng)
        if flat_panel is None:
            flat_panel = np.random.default_rng([seed, 4]).random() < FLAT_PANELS
        if flat_panel:
            design = design.dense(rng)
        anodes = anodes or round(spread(rng, 10, 75) if rng.random() < 0.6 else rng.uniform(17, 45))
        shot = shot or str(rng.choice(list(SHOTS)))
        across = (anodes + 2 * MARGIN[1]) / rng.uniform(*SHOTS[shot])
        along = across * (1.0 if rng.random() < 0.45 else spread(rng, 0.5, 1.6))
        along = max(along, 1.5 * design.overhang + 2 * MARGIN[0] + 0.2 * anodes)
        if pitch is None:
            wanted = spread(rng, FINEST_PITCH, 22) if rng.random() < 0.9 else rng.uniform(22, 50)
            pitch = float(max(min(wanted, LONGEST_SIDE / max(along, across)), FINEST_PITCH))
        return cls(
            seed=seed,
            anodes=anodes,
            pitch=pitch,
            size=(round(along * pitch), round(across * pitch)),
            shot=shot,
            direction=direction or str(rng.choice(DIRECTIONS)),
            bits=8 if rng.random() < 0.75 else 16,
            round_field=shot != "close" and rng.random() < 0.6 and not flat_panel,
            design=design,
            optics=Optics.flat_panel(rng) if flat_panel else Optics.random(rng, pitch, design.palest_anode),
        )

    def with_design(self, rng: np.random.Generator, design: Design) -> "Product":
        """The same line for other plates, with the room and the exposure that keep them visible."""
        optics = Optics.random(rng, self.pitch, design.palest_anode / max(design.ribbon, 1))
        along = max(self.size[0], round((1.5 * design.overhang + 14) * self.pitch))
        size = (along, max(self.size[1], round((self.anodes + 9) * self.pitch)))
        return replace(self, design=design, optics=optics, size=size)

    @classmethod
    def wound(cls, seed: int, *, is_ct: bool, direction: str | None = None) -> "Product":
        """A cylindrical cell, in a CT slice through its axis or in a radiograph."""
        rng = np.random.default_rng([seed, 5])
        anodes, core = round(spread(rng, 14, 62)), spread(rng, 5, 22)
        product = cls.random(seed, anodes=anodes, shot="close", direction=direction, flat_panel=False)
        design, optics = product.design.sliced(rng), replace(product.optics, blur=rng.uniform(0.06, 0.19))
        if not is_ct:
            density = spread(rng, 0.3, 1.1) / design.anode_thickness
            design = replace(design, anode_density=density, cathode_density=density * spread(rng, 0.4, 1.2))
            design = replace(design, parallax=rng.uniform(0.1, 0.7), rise=spread(rng, 0.15, 1.5))
            optics = replace(optics, gain=rng.uniform(0.9, 1.6), noise=0.6 * optics.noise)
        across = (2 * anodes + core + 12) * spread(rng, 1.02, 2)
        along = max(across * spread(rng, 0.45, 1.5), design.overhang + 30)
        pitch = max(min(spread(rng, 5.5, 14), LONGEST_SIDE / max(along, across)), FINEST_PITCH)
        return replace(
            product,
            pitch=pitch,
            size=(round(along * pitch), round(across * pitch)),
            bits=16 if is_ct else product.bits,
            design=design,
            optics=optics,
            core=core,
            is_ct=is_ct,
        )

    @classmethod
    def small(cls, seed: int = 0) -> "Product":
        """Sound cells in plain frames of 256 × 192, which cost next to nothing."""
        product = cls.random(seed, anodes=11, pitch=10.0, shot="close", direction="right")
        return replace(
            product,
            size=(256, 192),
            bits=8,
            design=replace(
                product.design, overhang=5.0, parallax=0.5, skirt=0.0, raggedness=0.25, cathode_haze=0.0
            ),
            optics=replace(product.optics, blur=0.08, noise=0.01, gain=0.92),
            interference_rate=0.0,
            defect_rate=0.0,
        )
