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
