"""Whether an image can be labeled at all. It is set aside only where its own pixels bear that out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from labeling.geometry.zones import Zone, bounds, clipped, corners
from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import without_artefacts
from labeling.messages import Message
from labeling.shapes import Region
from mlworker.mdcnext.model import STARTER, Model
from mlworker.mdcnext.predict.runner import LocatorRunner
from mlworker.screening.planes import Plane, blurred, display_levels, fitted, luminance, resized
from mlworker.zones.detector import ZoneDetector, is_sure

REASONS = {
    "blank": Message("blank", "No endpoint zone can be seen."),
    "overexposed": Message("overexposed", "The plates' tips are burnt out."),
    "cut_off": Message("cut_off", "The frame's edge cuts the endpoint zone."),
}
# How sure the detector must be. It sees each view stretched, so it cannot tell when nothing in the frame is
# darker than this share of white; far less suspicion of burning is then enough.
SURE, SURE_IF_WASHED_OUT = 0.7, 0.1
WASHED_OUT = 0.55
# A burnt zone is plain white over at least this share of its area.
BURNT_SHARE = 0.5
# A frame without a zone is blank if fewer than this share of its pixels lie on fine lines of this contrast.
FINE_SHARE, FINE_CONTRAST = 0.003, 0.08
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


@cache
def starter_detector() -> ZoneDetector:
    return ZoneDetector(LocatorRunner(Model.load(STARTER).locator))


def judge_radiograph(pixels: Pixels) -> Finding:
    """Valid frames can be mostly white or black, so only their zones are judged. One sound zone will do."""
    pixels = without_artefacts(pixels)
    plane = luminance(display_levels(pixels, 768))
    if _is_featureless(plane):
        return Finding("blank", REASONS["blank"])
    zones = [zone for zone in starter_detector().find(pixels) if is_sure(zone)]
    if not zones:
        return Finding(unrecognised=True) if _has_fine_lines(plane) else Finding("blank", REASONS["blank"])
    verdicts = [_verdict(zone, pixels) for zone in zones]
    region = clipped(bounds(np.concatenate([corners(zone.region) for zone in zones])), *pixels.shape[1::-1])
    return Finding(region=region) if "ok" in verdicts else Finding(verdicts[0], REASONS[verdicts[0]], region)


def _verdict(zone: Zone, pixels: Pixels) -> str:
    burnt, cut, whole = (zone.conditions[key] for key in ("overexposed", "cut_off", "ok"))
    sure = SURE_IF_WASHED_OUT if burnt > cut and _is_washed_out(pixels) else SURE
    if burnt + cut < sure * (burnt + cut + whole):
        return "ok"
    borne_out = {"overexposed": _is_mostly_burnt(zone, pixels), "cut_off": _touches_edge(zone, pixels)}
    return max((key for key in borne_out if borne_out[key]), key=zone.conditions.__getitem__, default="ok")


def _is_mostly_burnt(zone: Zone, pixels: Pixels) -> bool:
    (left, top), (right, bottom) = corners(zone.region).clip(0, np.array(pixels.shape[1::-1]) - 1).astype(int)
    part = pixels[top : bottom + 1, left : right + 1]
    air = part.max() if zone.tone == "dark" else part.min()
    return bool(
        (np.abs(part.astype(np.float32) - air) <= 0.01 * np.ptp(pixels[::4, ::4])).mean() >= BURNT_SHARE
    )


def _touches_edge(zone: Zone, pixels: Pixels) -> bool:
    start, end = corners(zone.region)
    return bool(min(*start, *(pixels.shape[1::-1] - end)) < zone.pitch)


def _is_featureless(plane: Plane) -> bool:
    """Flat but for noise. The detector stretches what it sees, and may find plates in that."""
    coarse = resized(plane, fitted(plane, 32))
    averaged = plane.size / coarse.size
    return bool(coarse.std() <= 0.5 + 2 * plane.std() / averaged**0.5) and averaged > 16


def _has_fine_lines(plane: Plane) -> bool:
    """An empty station has none, because its tables and clamps are thick and out of focus."""
    smooth, window = blurred(plane, 0.8), np.ones((7, 7), np.uint8)
    bright, dark = (cv2.morphologyEx(smooth, kind, window) for kind in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT))
    return bool((np.maximum(bright, dark) > FINE_CONTRAST * np.ptp(smooth)).mean() >= FINE_SHARE)


def _is_washed_out(pixels: Pixels) -> bool:
    return bool(np.quantile(pixels[::4, ::4], 0.001) >= WASHED_OUT * pixels.max())


def judge_photograph(pixels: Pixels) -> Finding:
    """A flawless casing has no features either, so only a frame that is all black or all white is spoiled."""
    pixels = without_artefacts(pixels)
    if np.quantile(pixels[::4, ::4], 0.9999) <= BLACK:
        return Finding("blank", Message("blank", "The photograph is black."))
    white = 2 ** max(8, int(pixels.max()).bit_length()) - 1
    if (pixels[::4, ::4] >= 0.995 * white).mean() >= ALL_WHITE and pixels.min() > 0.8 * white:
        return Finding("overexposed", Message("overexposed", "The whole photograph is burnt out."))
    return Finding()


Judge = Callable[[Pixels], Finding]
JUDGES: dict[str, Judge] = {"endpoints": judge_radiograph, "defects": judge_photograph}
