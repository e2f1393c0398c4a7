"""Whether a radiograph can be labeled at all. It is set aside only where its own pixels bear that out."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.geometry.zones import Zone, bounds, clipped, corners
from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import without_artefacts
from labeling.messages import Message
from labeling.shapes import count
from mlworker.mdcnext.model import STARTER, Model
from mlworker.mdcnext.predict.predictor import EndpointPredictor
from mlworker.mdcnext.predict.runner import LocatorRunner, Options, torch_predictor
from mlworker.screening.findings import Finding
from mlworker.screening.planes import Plane, blurred, display_levels, fitted, luminance, resized
from mlworker.zones.crops import light_at
from mlworker.zones.detector import ZoneDetector

REASONS = {
    "blank": Message("blank", "No endpoint zone can be seen."),
    "overexposed": Message("overexposed", "The plates' tips are burnt out."),
    "cut_off": Message("cut_off", "The frame's edge cuts the endpoint zone."),
}
# How sure the detector must be of a zone and of its fault. Less will do where the pixels are plain evidence.
SURE, SUSPECT = 0.75, 0.1
# A burnt zone is white over at least the first share of its area. The second share is plain evidence.
WHITE_SHARE, NEARLY_ALL_WHITE = 0.5, 0.7
# Where only the cathodes are left, this share of the zone's inner half is white too.
WHITE_BODY = 0.2
# Above this uncertainty, the points that were found mean nothing.
UNREADABLE = 0.99
# The detector sees each view stretched, so it cannot tell when nothing is darker than this share of white.
WASHED_OUT = 0.55
# One zone that is this likely to be sound keeps a frame, whatever its others are like.
SOUND = 0.9
# A frame without a zone has structure if lines narrower than so many pixels cover this share of it.
LINE_SHARES = {7: 0.003, 15: 0.018}
# A line stands out by this share of the frame's range, and all but the odd pixel must span so many levels.
LINE_CONTRAST, LEAST_RANGE = 0.08, 4


@cache
def starter_detector() -> ZoneDetector:
    return ZoneDetector(LocatorRunner(Model.load(STARTER).locator))


@cache
def _starter() -> EndpointPredictor:
    return torch_predictor(Model.load(STARTER), Options())


def judge(pixels: Pixels) -> Finding:
    """Valid frames can be mostly white or black, so only their zones are judged. One sound zone will do."""
    pixels = without_artefacts(pixels)
    plane = luminance(display_levels(pixels, 768))
    if _is_featureless(plane):
        return Finding("blank", REASONS["blank"])
    zones = [zone for zone in starter_detector().find(pixels) if 1 - zone.conditions["blank"] >= SURE]
    if not zones:
        return Finding(unrecognised=True) if _has_structure(plane) else Finding("blank", REASONS["blank"])
    region = clipped(bounds(np.concatenate([corners(zone.region) for zone in zones])), *pixels.shape[1::-1])
    if any(zone.conditions["ok"] >= SOUND for zone in zones):
        return Finding(region=region)
    white = _white_places(zones[0], pixels)
    if verdict := _spoiled_as(zones[0], pixels, white.mean()):
        return Finding(verdict, REASONS[verdict], region)

    # The detector is in doubt, so the point network is asked whether it can read the plates.
    [prediction] = _starter().predict([pixels])
    body = white[: len(white) // 2]
    if not count(prediction.shapes) and white.mean() >= WHITE_SHARE and body.mean() >= WHITE_BODY:
        return Finding("overexposed", REASONS["overexposed"], region)
    return Finding(region=region, unrecognised=prediction.uncertainty > UNREADABLE)


def _spoiled_as(zone: Zone, pixels: Pixels, white: float) -> str | None:
    burnt, cut = (zone.conditions[key] / (1 - zone.conditions["blank"]) for key in ("overexposed", "cut_off"))
    if burnt >= max(cut, SUSPECT) and (white >= NEARLY_ALL_WHITE or _is_washed_out(pixels)):
        return "overexposed"
    if burnt + cut < SURE:
        return None
    borne_out = {"overexposed": white >= WHITE_SHARE, "cut_off": _touches_edge(zone, pixels)}
    return max((key for key in borne_out if borne_out[key]), key=zone.conditions.__getitem__, default=None)


def _white_places(zone: Zone, pixels: Pixels) -> NDArray[np.bool_]:
    """Which places in the zone are as bright as anything in the frame, or in a negative as dark.

    The first axis runs from the cell's body to the open air.
    """
    along, across = (np.linspace(start, end, 97) for start, end in corners(zone.box).T)
    places = np.dstack(np.meshgrid(along, across, indexing="ij")).reshape(-1, 2) @ zone.axes
    low, high = float(pixels.min()), float(pixels.max())
    distance = np.abs(light_at(pixels, places) - np.float32(high if zone.tone == "dark" else low))
    return distance.reshape(len(along), -1) <= 0.01 * (high - low)


def _touches_edge(zone: Zone, pixels: Pixels) -> bool:
    start, end = corners(zone.region)
    return bool(min(*start, *(pixels.shape[1::-1] - end)) < zone.pitch)


def _is_featureless(plane: Plane) -> bool:
    """Flat but for noise. The detector stretches what it sees, and may find plates in that."""
    coarse = resized(plane, fitted(plane, 32))
    averaged = plane.size / coarse.size
    return bool(coarse.std() <= 0.5 + 2 * plane.std() / averaged**0.5) and averaged > 16


def _has_structure(plane: Plane) -> bool:
    """An empty station has none, because its tables and clamps are thick and out of focus."""
    smooth = blurred(plane, 0.8)
    if np.ptp(np.quantile(smooth, (0.02, 0.98))) < LEAST_RANGE:
        return False
    contrast = LINE_CONTRAST * np.ptp(smooth)
    for width, share in LINE_SHARES.items():
        window = np.ones((width, width), np.uint8)
        bright, dark = (
            cv2.morphologyEx(smooth, kind, window) for kind in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
        )
        if (np.maximum(bright, dark) > contrast).mean() >= share:
            return True
    return False


def _is_washed_out(pixels: Pixels) -> bool:
    return bool(np.quantile(pixels[::4, ::4], 0.001) >= WASHED_OUT * float(pixels.max()))
