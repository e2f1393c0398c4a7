"""Follows each anode from its tip back to the cathodes' ends, where the two polarities strictly alternate."""

import cv2
import numpy as np

from labeling.shapes import Coordinates
from mlworker.zones.crops import PITCH, Image

STEPS = 8
# The reach, along the plates and across them, over which their direction is averaged. In half pixels.
SMOOTHING = (2.5, 5.0)
STEEPEST = 1.5
# Smoothing flattens a bend by about this factor, as measured on simulated stacks.
UNSMOOTHING = 1.09


def root_rows(image: Image, tips: Coordinates, cathodes: Coordinates) -> Coordinates:
    """The row of the crop at which each tip's plate passes the cathodes, which are sorted down the rows."""
    if not len(tips) or not len(cathodes):
        return tips[:, 1]
    slopes = _slopes(image)
    x, y = tips.T.copy()
    step = np.maximum(x - np.interp(y, cathodes[:, 1], cathodes[:, 0]), 0) / STEPS
    x -= step / 2
    for _ in range(STEPS):
        places = (np.stack([x, y], 1)[None] / 2 - 0.5).astype(np.float32)
        y -= step * cv2.remap(slopes, places[..., 0], places[..., 1], cv2.INTER_LINEAR)[0]
        x -= step
    return tips[:, 1] + (y - tips[:, 1]) * UNSMOOTHING


def _slopes(image: Image) -> Image:
    """The rows that the stripes drift for each column, by least squares, at half the crop's size."""
    smooth = cv2.GaussianBlur(image, (0, 0), sigmaX=1.5, sigmaY=0.8)
    stripes = smooth - cv2.blur(smooth, (1, PITCH + 1))
    along, across = cv2.Scharr(stripes, -1, 1, 0), cv2.Scharr(stripes, -1, 0, 1)
    mixed, squared = (
        cv2.GaussianBlur(
            cv2.resize(product, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
            (0, 0),
            SMOOTHING[0],
            sigmaY=SMOOTHING[1],
        )
        for product in (along * across, across * across)
    )
    # Where there are no stripes, plates are taken to run straight on.
    return (-mixed / (squared + 1e-3)).clip(-STEEPEST, STEEPEST)
