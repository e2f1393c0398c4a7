"""Whether the plates in the image really run from each cathode's end to the anode tips paired with it.

One anode too many at one end of a stack and one too few at the other leave the counts balanced. From the
points alone that looks like a sound stack whose plates meet their row at a slant. The image tells them apart.
"""

import cv2
import numpy as np

from labeling.geometry.stack import Stack
from labeling.imaging.pixels import Pixels

# Samples in a pitch, and the part of the overhang in which the anodes are seen alone.
SAMPLES = 6
CLEAR_FROM, CLEAR_TO = (0.1, 0.9)
# A shorter overhang, in pitches, shows no direction.
SHORTEST_OVERHANG = 2.0


def row_shift(stack: Stack, pixels: Pixels) -> float:
    """By how many pitches the anode row is away from where the plates lead; 0 where it cannot be seen."""
    held = (stack.neighbours >= 0).all(1)
    # Outer plates fan and are smeared, so the middle of the stack speaks for it.
    margin = held.sum() // 5
    middle = np.flatnonzero(held)[margin : held.sum() - margin]
    if len(middle) < 4:
        return 0.0
    ends = stack.cathodes[middle]
    spans = stack.anodes[stack.neighbours[middle]].mean(1) - ends
    overhang, slide = (float(np.median(spans @ axis)) for axis in (stack.along, stack.across))
    if overhang < SHORTEST_OVERHANG * stack.pitch:
        return 0.0
    step = stack.pitch / SAMPLES
    positions = np.arange(ends[0] @ stack.across, ends[-1] @ stack.across, step) + slide / 2
    reaches = np.median(ends @ stack.along) + np.arange(CLEAR_FROM * overhang, CLEAR_TO * overhang, step)
    places = positions[:, None, None] * stack.across + reaches[:, None] * stack.along - 0.5
    if min(places.shape[:2]) < 3:
        return 0.0
    return (slide - overhang * _slope(_sampled(pixels, places, step))) / stack.pitch


def _sampled(pixels: Pixels, places: np.ndarray, step: float) -> np.ndarray:
    last = np.array(pixels.shape[1::-1]) - 1
    (left, top), (right, bottom) = (
        corner.clip(0, last).astype(int) for corner in (places.min((0, 1)), places.max((0, 1)) + 1)
    )
    crop = pixels[top : bottom + 1, left : right + 1].astype(np.float32)
    smooth = cv2.GaussianBlur(crop.mean(2) if crop.ndim == 3 else crop, (0, 0), step / 2)
    within = (places - (left, top)).astype(np.float32)
    return cv2.remap(smooth, within, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


def _slope(band: np.ndarray) -> float:
    """How many rows the stripes of a picture drift for each column, by its structure tensor."""
    stripes = band - cv2.blur(band, (1, SAMPLES))
    across, along = np.gradient(stripes / (stripes.std(0) + 1e-9))
    return float(-np.tan(np.arctan2(2 * (across * along).sum(), (across**2 - along**2).sum()) / 2))
