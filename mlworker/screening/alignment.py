"""Laying one image over another, in position and in tone."""

from collections.abc import Callable
from functools import cached_property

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
    quantile,
    resized,
    size_of,
)

LONGEST_SIDE = 2048
SHORTEST_SIDE = 24
# Geometry is estimated at this size, which still gives a small fraction of a pixel at full size.
SIDE = 256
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


class Pair:
    """Two images, aligned once for every question that is asked about them."""

    def __init__(self, first: Pixels, second: Pixels) -> None:
        self.images = first, second

    @cached_property
    def livelier(self) -> int:
        """0 or 1: which image has the more contrast."""
        first, second = (plane[::4, ::4].std() for plane in self._planes)
        return int(second >= first)

    def overlaid(self, moved: int) -> tuple[Plane, Plane] | None:
        """The part that they share, the `moved` image's first, if a slight motion brings them together."""
        if self._motion is None:
            return None
        motions = self._motion, cv2.invertAffineTransform(self._motion)
        motion, inverse = motions if moved == self.livelier else motions[::-1]
        source, target = self._planes[moved], self._planes[1 - moved]
        size = size_of(target)
        corners = np.array([[0, 0, 1], [*size_of(source), 1]]) @ inverse.T
        (left, top), (right, bottom) = corners.round().astype(int).clip(0, size)
        # Two pixels more, where whatever filled a shifted copy's border has bled in.
        shared = np.s_[top + 2 : bottom - 2, left + 2 : right - 2]
        return _warped(source, np.asarray(motion), size, cv2.INTER_CUBIC)[shared], target[shared]

    @cached_property
    def _planes(self) -> list[Plane]:
        """Both in display levels, at about the size of the smaller."""
        planes = [display_levels(image, LONGEST_SIDE) for image in self.images]
        size = min(size_of(plane) for plane in planes)
        # Resizing would blur an original beside its slightly cropped copy, which would then look the better.
        return [
            plane if plane.shape[1] <= (1 + MAX_STRETCH) * size[0] else resized(plane, size)
            for plane in planes
        ]

    @cached_property
    def _motion(self) -> Plane | None:
        source, target = self._planes[self.livelier], self._planes[1 - self.livelier]
        return (
            _motion(luminance(source), luminance(target)) if min(size_of(target)) >= SHORTEST_SIDE else None
        )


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
    whole = np.linalg.inv(_scaling(source, size)) @ np.vstack([motion, [0, 0, 1]]) @ _scaling(target, size)
    return whole[:2].astype(np.float32)


def _refined(fixed: Plane, moving: Plane, start: Plane, model: int) -> tuple[float, Plane]:
    no_mask = np.empty(0, np.uint8)
    correlation, motion = cv2.findTransformECC(fixed, moving, start.copy(), model, STOP, no_mask, 1)
    return 1 - correlation, np.asarray(motion)


def tone_curve(source: Plane, target: Plane) -> Callable[[Plane], Plane]:
    """The gain, offset and gamma that best turn `source` into `target`, which it must overlay.

    A freer curve could map a defect's own grey levels onto the surface around it.
    """
    step = max(1, round((target.size / TONE_SAMPLES) ** 0.5))
    ours, theirs = (local_mean(plane, 3)[::step, ::step].copy() for plane in (source, target))
    shared_edges = np.minimum(local_range(ours, 3), local_range(theirs, 3))
    low, high = _clipping(target[:: 1 + step // 3, :: 1 + step // 3])
    # Where the target is clipped, it says nothing about the curve.
    usable = (theirs > low + 1) & (theirs < high - 1)
    usable |= usable.sum() < 50
    curves, wanted, edges = _bent(ours[usable], GAMMAS[:, None]), theirs[usable], shared_edges[usable]
    # The second fit leaves out what the first could not explain.
    for _ in range(2):
        centred = curves - curves.mean(1, keepdims=True)
        spreads = np.sqrt(np.einsum("ij,ij->i", centred, centred) / len(wanted)) + 1e-6
        best = (centred @ (wanted - wanted.mean()) / spreads).argmax()
        gain = wanted.std() / spreads[best]
        offset = wanted.mean() - gain * curves[best].mean()
        errors = np.abs(curves[best] * gain + offset - wanted)
        explained = errors <= 1 + 4 * quantile(errors, 0.5) + 0.3 * edges
        curves, wanted, edges = curves.compress(explained, 1), wanted[explained], edges[explained]
    return lambda plane: ((plane if GAMMAS[best] == 1 else _bent(plane, GAMMAS[best])) * gain + offset).clip(
        low, high
    )


def toned(source: Plane, target: Plane) -> Plane:
    return tone_curve(source, target)(source)


def _clipping(sample: Plane) -> tuple[float, float]:
    """The levels at which the image was clipped; infinite where it was not."""
    low, high = float(sample.min()), float(sample.max())
    return (
        low if (sample <= low + 0.5).mean() > CLIPPED_SHARE and low < 8 else -np.inf,
        high if (sample >= high - 0.5).mean() > CLIPPED_SHARE and high > 247 else np.inf,
    )


def _bent(values: Plane, gamma: Plane) -> Plane:
    return np.maximum(values, 1e-3) ** gamma * 255 ** (1 - gamma) + np.minimum(values, 0)


def _edges(plane: Plane) -> Plane:
    return blurred(plane, 1.0) - local_mean(plane, 9)


def _warped(plane: Plane, motion: Plane, size: tuple[int, int], method: int = cv2.INTER_LINEAR) -> Plane:
    flags = method | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(plane, motion, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def _scaling(plane: Plane, size: tuple[int, int]) -> Plane:
    """From the plane's pixel indices to those of its resized copy."""
    x, y = np.divide(size, size_of(plane))
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]], np.float32)
