"""Laying one image over another, in position and in tone."""

from collections.abc import Callable

import cv2
import numpy as np

from labeling.imaging.pixels import Pixels
from mlworker.screening.planes import (
    Plane,
    blurred,
    display_levels,
    fitted,
    local_mean,
    local_range,
    luminance,
    resized,
    size_of,
)

LONGEST_SIDE = 2048
SHORTEST_SIDE = 24
# Geometry is estimated at this size, which still gives a small fraction of a pixel at full size.
SIDE = 384
# How far a copy may have moved, and been cropped or stretched, as shares of its side.
MAX_SHIFT = 0.06
MAX_STRETCH = 0.08
# A stretch is believed if it leaves less than this share of the misfit.
STRETCH_GAIN = 0.7
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-5)
GAMMAS = np.geomspace(0.5, 2, 33, dtype=np.float32)
# A grey level at either end that holds this share of the pixels was clipped.
CLIPPED_SHARE = 0.01
TONE_SAMPLES = 2500


def at_one_size(first: Pixels, second: Pixels) -> list[Plane]:
    """Both images in display levels, at the size of the smaller."""
    images = [display_levels(image, LONGEST_SIDE) for image in (first, second)]
    size = min(size_of(image) for image in images)
    return [resized(image, size) for image in images]


def overlaid(source: Plane, target: Plane) -> tuple[Plane, Plane] | None:
    """The part that two images of one size share, if a slight motion brings them together."""
    width, height = size_of(target)
    motion = _motion(luminance(source), luminance(target)) if min(width, height) >= SHORTEST_SIDE else None
    if motion is None:
        return None
    corners = np.array([[0, 0, 1], [width, height, 1]]) @ cv2.invertAffineTransform(motion).T
    (left, top), (right, bottom) = corners.round().astype(int).clip(0, (width, height))
    # Two pixels more, where whatever filled a shifted copy's border has bled in.
    shared = np.s_[top + 2 : bottom - 2, left + 2 : right - 2]
    return _warped(source, motion, (width, height), cv2.INTER_CUBIC)[shared], target[shared]


def _motion(source: Plane, target: Plane) -> Plane | None:
    """The 2 × 3 map from `target`'s pixels to `source`'s."""
    size = fitted(target, SIDE)
    ours, theirs = resized(source, size), resized(target, size)
    moving, fixed = _edges(ours), _edges(theirs)
    window = cv2.createHanningWindow(size, cv2.CV_32F)
    shift, _ = cv2.phaseCorrelate(fixed * window, moving * window)
    # Plates repeat, so the peak can lie a whole pitch off; no shift at all is the other likely start.
    starts = [np.array([[1, 0, x], [0, 1, y]], np.float32) for x, y in (shift, (0, 0))]
    motion = max(starts, key=lambda start: float((_warped(moving, start, size) * fixed * window).sum()))

    # A change of gamma seems to move edges.
    moving = _edges(tone_curve(_warped(ours, motion, size), theirs)(ours))

    # The border is left out: a shifted copy holds filler there.
    x, y = np.minimum(np.abs(motion[:, 2]) + 6, np.array(size) / 4).astype(int)
    motion[:, 2] += x, y
    try:
        misfit, motion = _refined(fixed[y:-y, x:-x], moving, motion, cv2.MOTION_TRANSLATION)
        stretched_misfit, stretched = _refined(fixed[y:-y, x:-x], moving, motion, cv2.MOTION_AFFINE)
    except cv2.error:  # It did not converge.
        return None
    # A frame with one edge across it fits any stretch about as well.
    if stretched_misfit < STRETCH_GAIN * misfit:
        motion = stretched
    motion[:, 2] -= motion[:, :2] @ (x, y)
    if (
        np.abs(motion[:, :2] - np.eye(2)).max() > MAX_STRETCH
        or (np.abs(motion[:, 2]) / size).max() > MAX_SHIFT
    ):
        return None
    scaling = _scaling(target, size)
    return (np.linalg.inv(scaling) @ np.vstack([motion, [0, 0, 1]]) @ scaling)[:2].astype(np.float32)


def _refined(fixed: Plane, moving: Plane, start: Plane, model: int) -> tuple[float, Plane]:
    no_mask = np.empty(0, np.uint8)
    correlation, motion = cv2.findTransformECC(fixed, moving, start.copy(), model, STOP, no_mask, 1)
    return 1 - correlation, np.asarray(motion)


def tone_curve(source: Plane, target: Plane) -> Callable[[Plane], Plane]:
    """The gain, offset and gamma that best turn `source` into `target`, which it must overlay.

    A freer curve could map a defect's own grey levels onto the surface around it.
    """
    step = max(1, round((target.size / TONE_SAMPLES) ** 0.5))
    ours, theirs = (local_mean(plane, 3)[::step, ::step] for plane in (source, target))
    shared_edges = np.minimum(local_range(ours, 3), local_range(theirs, 3))
    low, high = _clipping(target)
    # Where the target is clipped, it says nothing about the curve.
    usable = (theirs > low + 1) & (theirs < high - 1)
    usable |= usable.sum() < 50
    curves, wanted, edges = _bent(ours[usable], GAMMAS[:, None]), theirs[usable], shared_edges[usable]
    # The second fit leaves out what the first could not explain.
    for _ in range(2):
        gains = wanted.std() / (curves.std(1) + 1e-6)
        offsets = wanted.mean() - gains * curves.mean(1)
        errors = np.abs(curves * gains[:, None] + offsets[:, None] - wanted)
        best = (errors**2).mean(1).argmin()
        explained = errors[best] <= 1 + 4 * np.median(errors[best]) + 0.3 * edges
        curves, wanted, edges = curves.compress(explained, 1), wanted[explained], edges[explained]
    return lambda plane: (_bent(plane, GAMMAS[best]) * gains[best] + offsets[best]).clip(low, high)


def toned(source: Plane, target: Plane) -> Plane:
    return tone_curve(source, target)(source)


def _clipping(plane: Plane) -> tuple[float, float]:
    """The levels at which the image was clipped; infinite where it was not."""
    sample = plane[::3, ::3]
    low, high = float(sample.min()), float(sample.max())
    return (
        low if (sample <= low + 0.5).mean() > CLIPPED_SHARE and low < 8 else -np.inf,
        high if (sample >= high - 0.5).mean() > CLIPPED_SHARE and high > 247 else np.inf,
    )


def _bent(values: Plane, gamma: Plane) -> Plane:
    return 255 * (np.maximum(values, 1e-3) / 255) ** gamma + np.minimum(values, 0)


def _edges(plane: Plane) -> Plane:
    return blurred(plane, 1.0) - local_mean(plane, 9)


def _warped(plane: Plane, motion: Plane, size: tuple[int, int], method: int = cv2.INTER_LINEAR) -> Plane:
    flags = method | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(plane, motion, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def _scaling(plane: Plane, size: tuple[int, int]) -> Plane:
    """From the plane's pixel indices to those of its resized copy."""
    x, y = np.divide(size, size_of(plane))
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]], np.float32)
