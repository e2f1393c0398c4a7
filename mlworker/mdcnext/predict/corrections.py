"""Corrects the zone detector by what the point network made of its zones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from labeling.geometry.stack import ANODE, CATHODE
from labeling.geometry.zones import TONES, Zone, bounds, corners
from labeling.imaging.pixels import Pixels
from mlworker.mdcnext.predict.framing import Framed
from mlworker.mdcnext.predict.look import Look
from mlworker.mdcnext.predict.stacks import StackReader
from mlworker.zones.crops import PITCH_ALONG, Crop

# From this uncertainty a look is lost, if a row's points are faint or both rows lie within a pitch.
HOPELESS, FAINT = 0.97, 0.85
# It is worth another try if the detector is this sure of a sound zone.
SOUND = 0.5
# The detector may have seen only one row of ends, so a new try is this many times as long.
LENGTHENING = 3.0
# A new try must find this many more clear plates.
GAIN = 1.0
# Another cell's plates show as a stack of at most this share of the plates, within so many pitches,
FRAGMENT, BESIDE = 0.65, 12.0
# whose tips come no further than this share of the way from the cathode ends to the anode tips.
BEHIND = 0.4


def with_lost_stack_found(reader: StackReader, pixels: Pixels, looks: Sequence[Look]) -> list[Look]:
    """Reads the surest zone in which the network was lost in other ways, and keeps one that works."""
    lost = next((one for one in looks if _is_lost(one) and one.zone.conditions["ok"] >= SOUND), None)
    if lost is None:
        return list(looks)
    others = [look.zone for look in looks if not _is_lost(look)]
    tries = (reader.glance(_framed(pixels, zone), others) for zone in _other_guesses(lost.zone))
    promising = [look for look in tries if look.is_stack and look.evidence > lost.evidence + GAIN]
    if not promising:
        return list(looks)
    best = max(promising, key=lambda look: look.evidence)
    zone = Zone.around(best.shapes, best.zone.axes[0], best.zone.tone)
    first = reader.glance(_framed(pixels, replace(zone, conditions=lost.zone.conditions)), others)
    found = reader.refined(pixels, first, others)
    if _is_lost(found):
        return list(looks)
    elsewhere = [one for one in looks if not _is_lost(one) or zone.distances(one.zone.centre[None])[0]]
    return [found, *(look for look in elsewhere if look is not lost)]


def without_repeats(looks: Sequence[Look]) -> list[Look]:
    """Two zones may lead to the same plates. The look that found more of them stays."""
    kept: list[Look] = []
    for look in sorted(looks, key=lambda look: -look.evidence):
        if not any(_repeats(look, other) for other in kept):
            kept.append(look)
    return kept


def is_interference(look: Look, looks: Sequence[Look]) -> bool:
    """Whether these are some plates of the next cell, which lie beside a larger stack and behind its ends."""
    return any(other.is_stack and _lies_behind(look, other) for other in looks)


def _is_lost(look: Look) -> bool:
    if not look.is_stack:
        return True
    shapes, scores = look.decoded.shapes, look.decoded.scores
    overhang = np.median(shapes[ANODE][:, 0]) - np.median(shapes[CATHODE][:, 0])
    is_faint = min(row.mean() for row in scores.values()) < FAINT
    return bool(look.uncertainty >= HOPELESS and (is_faint or overhang < PITCH_ALONG))


def _framed(pixels: Pixels, zone: Zone) -> Framed:
    return Framed(Crop.of(pixels, zone), zone)


def _other_guesses(zone: Zone) -> Iterator[Zone]:
    """Bright gaps between dark plates look like bright plates that point the other way, and so on."""
    room = (LENGTHENING - 1) * zone.size[0] * np.array([[-0.5, 0], [0.5, 0]])
    longer = replace(zone, box=bounds(corners(zone.box) + room))
    yield from (replace(longer, tone=tone) for tone in TONES)
    yield replace(longer.turned_to(-zone.axes[0]), tone="inverted" if zone.tone == "dark" else "dark")


def _repeats(look: Look, other: Look) -> bool:
    apart = np.linalg.norm(look.shapes[ANODE][:, None] - other.shapes[ANODE], axis=2).min(1, initial=np.inf)
    return bool(2 * (apart < other.zone.pitch / 2).sum() > len(apart))


def _lies_behind(look: Look, main: Look) -> bool:
    if sum(look.decoded.counts) > FRAGMENT * sum(main.decoded.counts):
        return False
    axes = main.zone.axes.T / main.zone.pitch
    tips, anodes, cathodes = (
        row @ axes for row in (look.shapes[ANODE], main.shapes[ANODE], main.shapes[CATHODE])
    )
    gap = np.abs(tips[:, 1, None] - anodes[:, 1]).min()
    tip, start, end = (np.median(row[:, 0]) for row in (tips, cathodes, anodes))
    return bool(gap < BESIDE and tip < start + BEHIND * (end - start))
