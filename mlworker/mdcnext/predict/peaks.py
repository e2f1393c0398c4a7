"""Candidate endpoints in one polarity's map, placed to a fraction of a pixel."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.shapes import Coordinates

Map = NDArray[np.float32]

# Fainter peaks are background. An untrained network has thousands, so only the strongest are kept.
FAINTEST, MOST = 0.02, 200
# Half the window that holds one mark, in pixels across and along the plates.
ACROSS, ALONG = 3, 5
# Only this upper part of a peak places it, so that a neighbour's skirt does not pull it aside.
SKIRT = 0.25
# Half of what one mark can cover, and the share of its height that a shoulder beyond that is credited with.
MARK, SHOULDER = np.array([10, 2.5]), 0.45


@dataclass(frozen=True)
class Peaks:
    """Sorted down the rows."""

    points: Coordinates
    heights: NDArray[np.float64]
    # The sigmoid's range around each peak.
    ranges: NDArray[np.float64]


def find_peaks(probabilities: Map) -> Peaks:
    """Summits, and the shoulders that are left beside them where the marks of two close tips merge."""
    summits = _summits(probabilities)
    rest = probabilities * np.float32(SHOULDER)
    for left, top, right, bottom in np.c_[summits[0] - MARK, summits[0] + MARK].round().clip(0).astype(int):
        rest[top:bottom, left:right] = 0
    points, heights, ranges = map(np.concatenate, zip(summits, _summits(rest), strict=True))
    order = np.argsort(points[:, 1], kind="stable")
    return Peaks(points[order], heights[order], ranges[order])


def _summits(probabilities: Map) -> tuple[Coordinates, NDArray[np.float64], NDArray[np.float64]]:
    # Marks are flat-topped; smoothing gives each a single summit.
    smooth = cv2.GaussianBlur(probabilities, (0, 0), sigmaX=1.5, sigmaY=0.8, borderType=cv2.BORDER_CONSTANT)
    highest = cv2.dilate(smooth, np.ones((2 * ACROSS - 1, 2 * ALONG - 1), np.uint8))
    rows, columns = np.nonzero((smooth == highest) & (probabilities > FAINTEST))
    strongest = np.argsort(-smooth[rows, columns], kind="stable")[:MOST]
    rows, columns = rows[strongest], columns[strongest]
    # Summits of exactly equal height, side by side, are one peak.
    near = (np.abs(rows[:, None] - rows) < ACROSS) & (np.abs(columns[:, None] - columns) < ALONG)
    first = ~np.tril(near, -1).any(1)
    rows, columns = rows[first], columns[first]

    down, right = np.mgrid[-ACROSS : ACROSS + 1, -ALONG : ALONG + 1].reshape(2, -1)
    windows = _windows(probabilities, rows[:, None] + down, columns[:, None] + right)
    heights = windows[:, (np.abs(down) <= 1) & (np.abs(right) <= 1)].max(1)
    weights = np.clip(np.minimum(windows, heights[:, None]) - SKIRT * heights[:, None], 0, None)
    points = np.c_[columns, rows] + 0.5 + weights @ np.c_[right, down] / weights.sum(1, keepdims=True)
    return points, heights, heights - windows.min(1)


def _windows(values: Map, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.float64]:
    return np.pad(values, ((ACROSS, ACROSS), (ALONG, ALONG)))[rows + ACROSS, columns + ALONG].astype(
        np.float64
    )
