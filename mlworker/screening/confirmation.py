"""Whether two images are one picture, judged on their pixels.

The pair is aligned in position, tone and sharpness. What is left must be explained everywhere by the noise
and compression seen in the rest of the pair, so one changed plate or one small defect makes two pictures.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.imaging.pixels import Pixels
from mlworker.screening import alignment
from mlworker.screening.alignment import Pair
from mlworker.screening.planes import (
    Plane,
    blurred,
    grain,
    halved,
    local_mean,
    local_range,
    luminance,
    quantile,
    tile_means,
)

# In grey levels, for each octave from the finest. Any more is a difference between the pictures.
MOST_NOISE = (3.5, 1.8, 1.0, 0.7)
# Blurring averages less noise away at the border.
INSIDE = np.s_[1:-1, 1:-1]
# A difference is allowed this many grey levels, plus so many deviations of the pair's noise, plus a share of
# the local contrast, since resampling and compression err most at edges.
FLOOR = 1.5
DEVIATIONS = 8.0
EDGE_SHARES = (0.1, 0.15)
# What is broader than any octave, such as a stain or other lighting, in grey levels.
MOST_SHADING = 12.0
# JPEG keeps colour far more roughly than brightness.
COLOUR_SLACK = 2.0
SKETCH_SLACK = 2.0
# Beyond this, mapping the pair the other way round cannot help.
NEAR_MISS = 3.0
# Below this slope of one image's grain on the other's, they are separate exposures.
SHARED_GRAIN = 0.1
# Separate exposures of one line have grain of about equal energy, well within this ratio.
WIPED = 1.6
# About how many pixels a change of sharpness is estimated from.
SHARPNESS_SAMPLES = 20_000


def same_picture(pair: Pair) -> bool:
    return _agree(pair, 1.0, by_grain=True)


def could_be_same(first_sketch: Pixels, second_sketch: Pixels) -> bool:
    """A cheap look at small versions, which spares decoding most proposed pairs."""
    return _agree(Pair(first_sketch, second_sketch), SKETCH_SLACK, by_grain=False)


def _agree(pair: Pair, limit: float, by_grain: bool) -> bool:
    if np.array_equal(*pair.images):
        return True
    aspects = [image.shape[1] / image.shape[0] for image in pair.images]
    if abs(np.log(aspects[0] / aspects[1])) > alignment.MAX_STRETCH:
        return False
    # Dimming cannot be undone, so the livelier image is mapped onto the other. Nor can clipping, which
    # calls for the opposite way.
    worst = _mapped_difference(pair, pair.livelier, by_grain)
    return worst <= limit or (
        worst < NEAR_MISS and _mapped_difference(pair, 1 - pair.livelier, by_grain) <= limit
    )


def _mapped_difference(pair: Pair, moved: int, by_grain: bool) -> float:
    """The worst difference as a multiple of what a copy may show; infinite for unrelated images."""
    shared = pair.overlaid(moved)
    if shared is None:
        return np.inf
    source, target = shared
    ours, theirs = alignment.toned(luminance(source), luminance(target)), luminance(target)
    if by_grain and _separate_exposures(ours, theirs):
        return np.inf
    worst = _worst_difference(ours, theirs)
    if source.ndim == target.ndim == 3:
        for ours, theirs in zip(*(np.moveaxis(halved(image), 2, 0).copy() for image in shared), strict=True):
            worst = max(worst, _worst_difference(alignment.toned(ours, theirs), theirs) / COLOUR_SLACK)
    return worst


def _separate_exposures(ours: Plane, theirs: Plane) -> bool:
    """Copies share their grain. Two flawless casings differ in nothing else."""
    grains = grain(ours), grain(theirs)
    energies = [tile_means(plane * plane) for plane in grains]
    shared = tile_means(grains[0] * grains[1])
    grainy = np.minimum(*energies) > 0.01
    if grainy.sum() < 16:
        return False
    total = energies[0] + energies[1]
    plain = grainy & (total <= quantile(total[grainy], 0.4))
    fainter, stronger = sorted(energy[plain].sum() for energy in energies)
    error = shared[plain].std() * np.sqrt(plain.sum())
    if shared[plain].sum() >= min(SHARED_GRAIN * fainter, 4 * error):
        return False
    # Heavy compression wipes out the finest grain and leaves the coarser.
    return bool(stronger < WIPED * fainter) or _separate_exposures(
        halved(halved(ours)), halved(halved(theirs))
    )


def _worst_difference(ours: Plane, theirs: Plane) -> float:
    if cv2.norm(ours, theirs, cv2.NORM_INF) <= FLOOR:
        return 0.0
    worst = 0.0
    for most_noise in MOST_NOISE:
        worst = max(worst, _worst_in_octave(blurred(ours, 1.0), blurred(theirs, 1.0), most_noise))
        if worst > NEAR_MISS:
            return worst
        if min(ours.shape) < 2 * alignment.SHORTEST_SIDE:
            break
        ours, theirs = halved(ours), halved(theirs)
    return max(worst, float(np.abs(local_mean(theirs - ours, 5)).max()) / MOST_SHADING)


def _worst_in_octave(ours: Plane, theirs: Plane, most_noise: float) -> float:
    """The largest difference at this scale, as a multiple of what the pair's noise and edges allow."""
    # The lesser contrast, so that a mark in one image does not excuse itself.
    contrast = np.minimum(local_range(ours, 9), local_range(theirs, 9))
    residual = _unexplained(ours, theirs, contrast)
    residual = np.abs(residual - local_mean(residual, 13))

    tile_errors = np.sqrt(tile_means(residual**2))
    tile_contrasts = tile_means(contrast)
    noise = min(_noise_level(tile_errors, tile_contrasts, tile_means(theirs)), most_noise)
    allowed = FLOOR + DEVIATIONS * noise + _edge_share(tile_errors, tile_contrasts) * contrast

    worst_place = (residual / allowed)[INSIDE].max()
    whole_image = np.sqrt((tile_errors**2).mean()) / (2 * most_noise)
    return float(max(worst_place, whole_image))


def _noise_level(errors: Plane, contrasts: Plane, tones: Plane) -> float:
    """The usual error of the flatter tiles."""
    is_flat = contrasts <= quantile(contrasts, 0.6)
    noise = quantile(errors[is_flat], 0.8)
    # Clipping hides noise, so it is also measured in the midtones alone.
    is_midtone = (tones > 12) & (tones < 243)
    return max(noise, quantile(errors[is_midtone], 0.25)) if is_midtone.any() else noise


def _edge_share(errors: Plane, contrasts: Plane) -> float:
    """The share of an edge's contrast by which the two may differ there, judged by the strongest edges."""
    is_strong = contrasts >= quantile(contrasts, 0.95)
    usual_share = quantile(errors[is_strong] / (contrasts[is_strong] + 1), 0.5)
    return float(np.clip(DEVIATIONS * usual_share, *EDGE_SHARES))


def _unexplained(ours: Plane, theirs: Plane, contrast: Plane) -> Plane:
    """The difference, less what a change of sharpness or a slight shift or stretch of the whole explains.

    To first order, a shift adds a multiple of the image's gradient, a stretch adds one that grows from the
    centre, and a blur adds a multiple of the second derivative. The multiples are fitted by least squares.
    """
    residual = theirs - ours
    mean = cv2.addWeighted(ours, 0.5, theirs, 0.5, 0)
    dx, dy, dxx, dyy = (
        cv2.Sobel(mean, cv2.CV_32F, x, y, ksize=1) for x, y in ((1, 0), (0, 1), (2, 0), (0, 2))
    )
    # From -1 at one side of the image to 1 at the other.
    ys = np.linspace(-1, 1, mean.shape[0], dtype=np.float32)[:, None]
    xs = np.linspace(-1, 1, mean.shape[1], dtype=np.float32)

    step = max(3, round((mean.size / SHARPNESS_SAMPLES) ** 0.5))
    grid = np.s_[::step, ::step]
    effects = [dx[grid], dy[grid], dxx[grid], dyy[grid], dx[grid] * xs[::step], dy[grid] * ys[::step]]
    # Edges decide; grain would pass for a change of sharpness.
    amounts = _least_squares(effects, residual[grid], weights=contrast[grid] ** 2)
    shift_x, shift_y, blur_x, blur_y, stretch_x, stretch_y = amounts.clip(-1, 1).tolist()

    residual -= dx * (shift_x + stretch_x * xs)
    residual -= dy * (shift_y + stretch_y * ys)
    residual -= dxx * blur_x
    residual -= dyy * blur_y
    return residual


def _least_squares(effects: list[NDArray], target: Plane, weights: Plane) -> NDArray:
    """How much of each effect adds up to the target. A ridge term keeps it solvable for a flat image."""
    terms = np.array(effects, np.float64).reshape(len(effects), -1)
    weighted = terms * weights.ravel()
    return np.linalg.solve(weighted @ terms.T + np.eye(len(terms)), weighted @ target.ravel())
