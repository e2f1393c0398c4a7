"""Whether an image can be labeled at all. When unsure, it is kept."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from labeling.imaging.pixels import Pixels
from labeling.shapes import Region
from labeling.zones import Zone
from mlworker.mdcnext.zone_detector import ZoneDetector
from mlworker.screening.planes import display_levels, fitted, luminance, resized

REASONS = {
    "blank": "No endpoint zone can be seen.",
    "overexposed": "The plates' tips are burnt out.",
    "cut_off": "The frame's edge cuts the endpoint zone.",
}
# How sure the detector must be. Sound plates on clipped white look much like burnt ones, so that verdict
# needs more, unless nothing in the frame is dark.
SURE = 0.8
SURELY_BURNT = 0.98
# As shares of white.
WASHED_OUT = 0.55
OPEN_GAPS = 0.47
DARK_BODY = 0.25
# In pitches.
EVEN_ROW = 3.2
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
    if _is_featureless(pixels):
        return Finding("blank", REASONS["blank"])
    zone = ZoneDetector.starter().find(pixels)
    verdict = max(REASONS, key=zone.conditions.__getitem__)
    if 1 - zone.conditions["ok"] < SURE or (verdict == "overexposed" and not _is_burnt(pixels, zone)):
        return Finding(region=zone.region)
    return Finding(verdict, REASONS[verdict], None if verdict == "blank" else zone.region)


def _is_featureless(pixels: Pixels) -> bool:
    """Flat but for noise. The detector stretches what it sees, and may find plates in that."""
    plane = luminance(display_levels(pixels, 512))
    coarse = resized(plane, fitted(plane, 32))
    averaged = plane.size / coarse.size
    return bool(coarse.std() <= 0.5 + 2 * plane.std() / averaged**0.5) and averaged > 16


def _is_burnt(pixels: Pixels, zone: Zone) -> bool:
    if np.quantile(pixels[::4, ::4], 0.001) >= WASHED_OUT * pixels.max():
        return True
    return 1 - zone.conditions["ok"] >= SURELY_BURNT and not _shows_anodes(pixels, zone)


def _shows_anodes(pixels: Pixels, zone: Zone) -> bool:
    """Plates with open gaps that end in an even row, ahead of a body that is still dark.

    The detector can take such a row on clipped white for cathodes whose anodes are gone. But those have the
    anodes between them, fade out wherever the brightness takes them, and lead to a light body.
    """
    left, top, right, bottom = np.round(zone.region).astype(int)
    window = pixels
    if zone.direction in ("up", "down"):
        window, (left, top, right, bottom) = window.swapaxes(0, 1), (top, left, bottom, right)
    if zone.direction in ("up", "left"):
        window, left, right = window[:, ::-1], window.shape[1] - right, window.shape[1] - left
    # Without the outer plates, and as far again into the body.
    outer = (bottom - top) // 8
    window = window[top + outer : bottom - outer, max(0, 2 * left - right) : right]
    if not window.size:
        return False
    plane = luminance(np.ascontiguousarray(window, np.float32))
    plane = cv2.blur(plane, (max(1, int(zone.pitch)), 1)) / max(plane.max(), 1)
    across = np.ones((int(1.5 * zone.pitch) | 1, 1), np.uint8)
    lightest, darkest = cv2.dilate(plane, across), cv2.erode(plane, across)
    ends = (darkest[:, ::-1] < 0.97).argmax(1) / zone.pitch
    return bool(
        np.median(lightest - darkest, 0).max() >= OPEN_GAPS
        and np.ptp(np.quantile(ends, [0.1, 0.9])) <= EVEN_ROW
        and np.median(plane, 0).min() <= DARK_BODY
    )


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
