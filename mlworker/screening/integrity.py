"""Whether an image can be labeled at all. When unsure, it is kept."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labeling.imaging.pixels import Pixels
from labeling.shapes import Region
from mlworker.mdcnext.zone_detector import ZoneDetector
from mlworker.screening.planes import display_levels, fitted, luminance, resized

REASONS = {
    "blank": "No endpoint zone can be seen.",
    "overexposed": "The plates' tips are burnt out.",
    "cut_off": "The frame's edge cuts the endpoint zone.",
}
# How sure the detector must be. It sees each view stretched, so it cannot tell when nothing in the frame is
# darker than this share of white; far less suspicion of burning is then enough.
SURE, SURE_IF_WASHED_OUT = 0.8, 0.1
WASHED_OUT = 0.55
# In a photograph: the brightest level of a frame taken with the lens covered, and the share of white
# beyond which nothing is left to see.
BLACK = 5
ALL_WHITE = 0.99


@dataclass(frozen=True)
class Finding:
    verdict: str = "ok"
    reason: str = ""
    region: Region | None = None
    # The image has structure, but no endpoint zone was recognised in it. It stays in the pool.
    unrecognised: bool = False


def judge_radiograph(pixels: Pixels) -> Finding:
    """Valid frames can be mostly white or mostly black, so only the endpoint zone is judged."""
    if _is_featureless(pixels):
        return Finding("blank", REASONS["blank"])
    zone = ZoneDetector.starter().find(pixels)
    verdict = max(REASONS, key=zone.conditions.__getitem__)
    sure = SURE_IF_WASHED_OUT if verdict == "overexposed" and _is_washed_out(pixels) else SURE
    if 1 - zone.conditions["ok"] < sure:
        return Finding(region=zone.region)
    return Finding(verdict, REASONS[verdict], None if verdict == "blank" else zone.region)


def _is_featureless(pixels: Pixels) -> bool:
    """Flat but for noise. The detector stretches what it sees, and may find plates in that."""
    plane = luminance(display_levels(pixels, 512))
    coarse = resized(plane, fitted(plane, 32))
    averaged = plane.size / coarse.size
    return bool(coarse.std() <= 0.5 + 2 * plane.std() / averaged**0.5) and averaged > 16


def _is_washed_out(pixels: Pixels) -> bool:
    return bool(np.quantile(pixels[::4, ::4], 0.001) >= WASHED_OUT * pixels.max())


def judge_photograph(pixels: Pixels) -> Finding:
    """A flawless casing has no features either, so only a frame that is all black or all white is spoiled."""
    if np.quantile(pixels[::4, ::4], 0.9999) <= BLACK:
        return Finding("blank", "The photograph is black.")
    white = 2 ** max(8, int(pixels.max()).bit_length()) - 1
    if (pixels[::4, ::4] >= 0.995 * white).mean() >= ALL_WHITE and pixels.min() > 0.8 * white:
        return Finding("overexposed", "The whole photograph is burnt out.")
    return Finding()


Judge = Callable[[Pixels], Finding]
JUDGES: dict[str, Judge] = {"endpoints": judge_radiograph, "defects": judge_photograph}
