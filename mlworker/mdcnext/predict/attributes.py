"""The image attributes that are suggested to annotators. Each is measured on the stack that was found."""

from collections.abc import Sequence

import cv2
import numpy as np

from labeling.geometry.stack import Stack
from labeling.shapes import Coordinates
from labeling.simulation.products import SHOTS
from mlworker.mdcnext.predict.corrections import is_interference
from mlworker.mdcnext.predict.look import Look
from mlworker.zones.crops import PITCH, PITCH_ALONG, Image, light_at

# The share of an anode's darkness that clears between it and the next. In between, nothing is suggested.
BLURRED, CLEAR = 0.55, 0.62
# A row of tips that slants by more than this against its plates is tilted.
TILTED = np.radians(10)
# A tray lies within so many pitches of an outer tip, and lets less than this share of the light pass.
TRAY_DISTANCE, TRAY_LIGHT = 1.5, 0.6


def suggested_attributes(look: Look, looks: Sequence[Look], frame: Coordinates) -> frozenset[str]:
    """For a frame of this size, by one `look` among all that were taken of it."""
    zone, image, stack = look.zone, look.framed.crop.image, Stack.of(look.decoded.shapes)
    share = zone.size[1] / (abs(zone.axes[1]) @ frame)
    sharpness = _sharpness(image, stack)
    present = {
        next((name for name, (least, _) in SHOTS.items() if share >= least), "long"): True,
        "blur": sharpness < BLURRED,
        "clear": sharpness > CLEAR,
        "T": abs(Stack.of(look.shapes).across @ zone.axes[0]) > np.sin(TILTED),
        "TRI": _has_tray(image, stack),
        "PI": any(other.is_stack and is_interference(other, looks) for other in looks),
    }
    return frozenset(key for key, is_present in present.items() if is_present)


def _sharpness(image: Image, stack: Stack) -> float:
    """Measured halfway along the overhang, at the worse quarter of the plates."""
    rows = np.arange(stack.cathodes[0, 1], stack.cathodes[-1, 1] + 1)
    middles = sum(np.interp(rows, row[:, 1], row[:, 0]) for row in (stack.anodes, stack.cathodes)) / 2
    profile, window = light_at(image, np.c_[middles, rows])[:, None], np.ones((PITCH + 1, 1), np.uint8)
    gaps, plates = cv2.dilate(profile, window), cv2.erode(profile, window)
    air = np.median(light_at(image, stack.anodes + np.array([PITCH_ALONG, 0])))
    return float(np.quantile((gaps - plates) / np.maximum(air - plates, 0.01), 0.25))


def _has_tray(image: Image, stack: Stack) -> bool:
    beside = stack.anodes[[0, -1]] + np.array(
        [[PITCH_ALONG, -TRAY_DISTANCE * PITCH], [PITCH_ALONG, TRAY_DISTANCE * PITCH]]
    )
    return bool(light_at(image, beside).min() < TRAY_LIGHT)
