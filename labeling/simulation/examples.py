"""Small, fixed frames that each show one thing to a newcomer, in the guidelines and in the practice.

No cell is drawn at random, so that each keeps showing what its caption says. Lengths are in pitches.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from labeling.imaging.pixels import Pixels
from labeling.shapes import Shapes
from labeling.simulation import casings
from labeling.simulation.exposure import Optics, expose
from labeling.simulation.sheets import Sheets, shadow

SIZE = (640, 420)
_PITCH = 36.0
# The middle of the row of anode tips, in pixels.
_ORIGIN = np.array([435.0, 210.0])
_OPTICS = Optics(
    blur=0.06, hardening=0.3, scatter=0.03, glare=0.05, gain=0.9, gamma=1.0, black=0.02, noise=0.012,
    grain=0.6, sharpening=0.0,
)  # fmt: skip

_ANODES = Sheets(
    rest=np.arange(8) - 3.5,
    tip=np.array([0.1, 0.3, -0.2, 0.0, 0.2, -0.4, 0.1, 0.3]),
    thickness=0.3,
    density=1.5,
    reach=4.5,
    rise=2.0,
    taper=0.3,
    smear=0.1,
    bend=np.array([-0.3, -0.1, 0.1, 0.0, 0.1, 0.0, 0.1, 0.3]),
)
_CATHODES = Sheets(
    rest=np.arange(7) - 3.0,
    tip=np.array([-4.5, -4.2, -4.7, -4.5, -4.4, -4.6, -4.3]),
    thickness=0.45,
    density=4.0,
    reach=4.5,
    rise=1.0,
    taper=0.2,
    smear=0.1,
)
_FADING = replace(_ANODES, rise=12.0, taper=0.8)
_FORKS = replace(
    _ANODES.take(np.array([0, 7])), tip=np.array([-0.3, -0.1]), density=0.8, curl=np.array([-0.8, 0.8])
)
_TABS = replace(
    _ANODES.take(np.array([1, 2, 3])),
    tip=np.full(3, 9.0),
    thickness=0.2,
    density=0.9,
    reach=13.0,
    bend=np.array([4.6, 4.0, 3.3]),
    stiffness=1.5,
)
_SEPARATORS = replace(
    _ANODES,
    rest=_ANODES.rest + _ANODES.bend,
    tip=_ANODES.tip + np.array([4.5, 3.5, 5.0, 4.0, 3.0, 5.0, 4.0, 3.5]),
    thickness=0.15,
    density=0.4,
    bend=np.array([0.6, -0.2, 0.4, -0.3, 0.3, 0.1, -0.4, -0.7]),
)


@dataclass(frozen=True)
class Example:
    pixels: Pixels
    shapes: Shapes


def _cell(anodes: Sheets, *clutter: Sheets) -> Example:
    x, y = ((np.arange(side) + 0.5 - origin) / _PITCH for side, origin in zip(SIZE, _ORIGIN, strict=True))
    depth = shadow([anodes, _CATHODES, *clutter], x, y)
    pixels = expose(
        np.random.default_rng(0), depth, np.ones_like(depth), _OPTICS, pitch=_PITCH, zoom=1, bits=8
    )
    return Example(
        pixels, {"anode": _ORIGIN + anodes.ends * _PITCH, "cathode": _ORIGIN + _CATHODES.ends * _PITCH}
    )


def _casing(seed: int, *defects: str) -> Example:
    photo = casings.simulate(seed, defects, *SIZE)
    return Example(photo.pixels, photo.shapes)


_MAKERS: dict[str, Callable[[], Example]] = {
    "plain": lambda: _cell(_ANODES),
    "forks": lambda: _cell(_ANODES, _FORKS),
    "fading": lambda: _cell(_FADING),
    "tabs": lambda: _cell(_ANODES, _TABS),
    "separators": lambda: _cell(_ANODES, _SEPARATORS),
    "cluttered": lambda: _cell(_ANODES, _TABS, _SEPARATORS),
    "casing-1": lambda: _casing(1, "scratches"),
    "casing-2": lambda: _casing(2, "scratches", "holes"),
    "casing-3": lambda: _casing(3, "dirt", "pits"),
}
NAMES = tuple(_MAKERS)
# By the project's geometry.
PRACTICE = {"point": ("plain", "forks", "cluttered"), "box": ("casing-1", "casing-2", "casing-3")}


@cache
def example(name: str) -> Example:
    return _MAKERS[name]()
