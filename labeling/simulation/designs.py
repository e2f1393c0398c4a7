"""The make of a product's plates, and how they show at its station. Lengths are in pitches."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from labeling.simulation.draws import sometimes, spread
from labeling.simulation.sheets import Sheets


@dataclass(frozen=True)
class Design:
    """What the cells of one product have in common."""

    overhang: float
    anode_thickness: float
    cathode_thickness: float
    anode_density: float
    cathode_density: float
    rise: float
    taper: float
    cathode_taper: float
    cathode_rise: float
    parallax: float  # the wedge's width at the stack's edge
    lean: float
    skirt: float  # the share of an anode that hangs to one side of its spine
    horn: float  # the share that gathers at the skirt's far edge and forks the tip
    setback: float  # how far short of the tip the skirt ends
    pinch: float  # the share of its height that the stack loses towards the tips
    raggedness: float
    waviness: float
    cathode_haze: float = 0.0  # a smear that cathodes have at any angle
    ribbon: float = 0.0  # the width of the flat band that an outermost anode shows as, if it does
    crowding: float = 0.0  # how far the outer tips are pressed inwards, onto their neighbours

    @property
    def palest_anode(self) -> float:
        """An anode's optical depth a pitch from its tip, or at the stack's edge where it is smeared."""
        path = (np.expm1(-1 / self.rise) / np.expm1(-self.overhang / self.rise)) ** self.taper
        return self.anode_density * self.anode_thickness / max(1.2 * self.parallax, 0.55 / float(path))

    def forked(self, rng: Generator) -> "Design":
        """Outer anodes so curved that both their edges show, and end in a swallow's tail."""
        skirt = rng.uniform(0.6, 0.8)
        return replace(
            self,
            anode_density=max(self.anode_density, rng.uniform(0.5, 1) / self.anode_thickness),
            cathode_density=max(self.cathode_density, 1.2 / self.cathode_thickness),
            parallax=max(self.parallax, rng.uniform(0.7, 1.4)),
            lean=-rng.uniform(0.3, 1),
            skirt=skirt,
            horn=(1 - skirt) * rng.uniform(0.5, 1.1),
            setback=rng.uniform(0.1, min(1.2, 0.3 * self.overhang)),
            pinch=0.3 * self.pinch,
        )

    def with_ribbons(self, rng: Generator) -> "Design":
        """Outer anodes so far from the beam's axis that they show as flat, grey bands."""
        thickness = rng.uniform(0.18, 0.36)
        density, overhang = spread(rng, 0.45, 1.5) / thickness, spread(rng, 3.5, 12)
        return replace(
            self,
            overhang=overhang,
            anode_thickness=thickness,
            anode_density=density,
            cathode_thickness=rng.uniform(0.3, 0.6),
            cathode_density=density * spread(rng, 0.7, 2.5),
            rise=overhang * spread(rng, 0.15, 2),
            taper=rng.uniform(0.35, 0.75),
            cathode_rise=spread(rng, 0.5, 5),
            cathode_taper=rng.uniform(0.35, 0.8),
            parallax=rng.uniform(0.5, 1.4),
            skirt=0.0,
            horn=0.0,
            pinch=0.4 * self.pinch,
            raggedness=spread(rng, 0.06, 0.3),
            waviness=spread(rng, 0.02, 0.13),
            ribbon=rng.uniform(1, 2.3),
        )

    def crowded(self, rng: Generator) -> "Design":
        """Long, leaf-like anodes whose outer tips curl inwards until they nearly meet."""
        thickness, overhang = rng.uniform(0.2, 0.38), spread(rng, 5, 19)
        density = spread(rng, 0.6, 1.7) / thickness
        return replace(
            self,
            overhang=overhang,
            anode_thickness=thickness,
            anode_density=density,
            cathode_thickness=rng.uniform(0.3, 0.55),
            cathode_density=density * spread(rng, 0.7, 2.5),
            rise=overhang * spread(rng, 0.12, 0.7),
            taper=rng.uniform(0.4, 0.75),
            cathode_rise=spread(rng, 0.7, 5),
            parallax=rng.uniform(0.8, 2.2),
            skirt=sometimes(rng, 0.4, 0.4, 0.75),
            horn=0.0,
            setback=0.3 * self.setback,
            raggedness=spread(rng, 0.06, 0.3),
            crowding=rng.uniform(0.8, 2.8),
        )

    def sliced(self, rng: Generator) -> "Design":
        """As a CT slice shows plates: sharp, without parallax, and of one density right to their ends."""
        thickness = rng.uniform(0.1, 0.3)
        return replace(
            self,
            overhang=spread(rng, 1.6, 10),
            anode_thickness=thickness,
            anode_density=spread(rng, 0.05, 0.26) / thickness,
            cathode_thickness=rng.uniform(0.35, 0.62),
            cathode_density=1.0,
            rise=0.15,
            cathode_rise=spread(rng, 0.1, 0.5),
            parallax=0.0,
            skirt=0.0,
            horn=0.0,
            pinch=0.3 * self.pinch,
        )

    def dense(self, rng: Generator) -> "Design":
        """Heavy anodes, which merge into a grey band that the cathodes darken only a little."""
        overhang, density = spread(rng, 4.5, 13), spread(rng, 0.9, 2.2) / self.anode_thickness
        return replace(
            self,
            overhang=overhang,
            anode_density=density,
            cathode_density=density * self.anode_thickness / self.cathode_thickness * spread(rng, 0.6, 2.6),
            rise=overhang * spread(rng, 0.5, 4),
            taper=rng.uniform(0.5, 0.9),
            cathode_taper=rng.uniform(0.35, 0.9),
            cathode_rise=overhang * spread(rng, 0.4, 4),
            parallax=spread(rng, 0.9, 3.2),
            cathode_haze=rng.uniform(0.5, 2.5),
            skirt=sometimes(rng, 0.8, 0.45, 0.85),
            horn=0.0,
            setback=0.3 * self.setback,
            pinch=rng.uniform(0, 0.2),
        )

    @classmethod
    def random(cls, rng: Generator) -> "Design":
        overhang = spread(rng, 3, 23) if rng.random() < 0.88 else rng.uniform(1.6, 3)
        thickness = rng.uniform(0.14, 0.45)
        # Most stations look across a corner; some look along a whole edge, where plates end bluntly.
        cornered = rng.random() < 0.75
        rise = overhang * (spread(rng, 0.4, 6) if cornered else spread(rng, 0.03, 0.5))
        density = (spread(rng, 0.28, 1.7) if cornered else spread(rng, 0.15, 0.8)) / thickness
        skirt = sometimes(rng, 0.6 * cornered, 0.35, 0.75)
        return cls(
            overhang=overhang,
            anode_thickness=thickness,
            cathode_thickness=rng.uniform(0.22, 0.95 - thickness),
            anode_density=density,
            cathode_density=max(density, 1.3) * spread(rng, 0.6, 4.5),
            rise=rise,
            taper=rng.uniform(0.35, 0.9),
            cathode_taper=rng.uniform(0.15, 0.8),
            cathode_rise=rise * spread(rng, 0.15, 1),
            parallax=spread(rng, 0.4, 2.4) if cornered else rng.uniform(0, 0.7),
            lean=rng.uniform(-1, 0.45 if skirt else 1),
            skirt=skirt,
            horn=sometimes(rng, 0.6, 0.1, 0.35) * skirt,
            setback=rng.uniform(0, min(1.4, 0.3 * overhang)),
            pinch=sometimes(rng, 0.5, -0.06, 0.16),
            raggedness=spread(rng, 0.04, 0.4) * (overhang / 5) ** 0.6,
            waviness=spread(rng, 0.02, 0.2),
        )


def drawn_anodes(rng: Generator, design: Design, anodes: Sheets) -> list[Sheets]:
    """The anodes as the beam sees them. Their endpoints mark where they show, and they fade on a little."""
    fade = min(0.1 ** (1 / design.taper) * min(design.overhang, design.rise), 0.5)
    anodes = replace(anodes, tip=anodes.tip + fade)
    if not design.skirt:
        return [anodes]
    # A plate that is curved along the beam shows as a dark spine with a pale, bluntly ending skirt.
    setback = design.setback * rng.uniform(0.75, 1.25, len(anodes.rest))
    spines = replace(
        anodes,
        tip=anodes.tip + 0.35 * setback,
        density=anodes.density * (1 - design.skirt),
        smear=anodes.smear * rng.uniform(0.15, 0.5),
    )
    skirts = replace(
        anodes,
        tip=anodes.tip - 0.65 * setback,
        density=anodes.density * (design.skirt - design.horn),
        taper=rng.uniform(0.25, 0.6),
        smear=anodes.smear * rng.uniform(0.9, 1.4),
        flare=rng.uniform(0.25, 1),
        lean=np.copysign(rng.uniform(0.6, 1), design.lean),
    )
    if not design.horn:
        return [spines, skirts]
    horns = replace(
        spines,
        rest=anodes.rest + np.clip(skirts.lean * anodes.smear * rng.uniform(0.3, 0.6), -0.8, 0.8),
        tip=spines.tip - setback * rng.uniform(-0.1, 0.7, len(setback)),
        density=anodes.density * design.horn,
    )
    return [spines, skirts, horns]
