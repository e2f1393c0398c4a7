"""Whether an image can be labeled at all. When unsure, it is kept."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labeling.imaging.pixels import Pixels
from labeling.shapes import Region
from mlworker.mdcnext.zone_detector import ZoneDetector

REASONS = {
    "blank": "No endpoint zone can be seen.",
    "overexposed": "The plates' tips are burnt out.",
    "cut_off": "The frame's edge cuts the endpoint zone.",
}
SURE = 0.9
# In a photograph: the brightest level of a frame taken with the lens covered, and the share of white
# beyond which nothing is left to see.
BLACK = 5
ALL_WHITE = 0.99


@dataclass(frozen=True)
class Finding:
    verdict: str = "ok"
    reason: str = ""
    region: Region | None = None


def judge_radiograph(pixels: Pixels) -> Finding:
    """Valid frames can be mostly white or mostly black, so only the endpoint zone is judged."""
    zone = ZoneDetector.starter().find(pixels)
    verdict = max(REASONS, key=zone.conditions.__getitem__)
    if 1 - zone.conditions["ok"] < SURE:
        return Finding(region=zone.region)
    return Finding(verdict, REASONS[verdict], None if verdict == "blank" else zone.region)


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
