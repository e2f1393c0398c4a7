"""A descriptor fine enough to find a copy among thousands of look-alikes.

VGG's pooled features describe the product; the magnitudes of a frame's Fourier transform describe the one
cell. They ignore shifts, and resizing and normalising first make them ignore scale and exposure.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from mlworker.screening.planes import Plane, blurred, local_mean, resized

WIDTH = 1152
SIDE = 256
# The highest frequency used, in cycles a frame. Above it, a cropped border changes too much.
REACH = 48
# The share of each side that fades out, since a shifted copy holds filler there.
FADE = 0.06


def spectrum(grey: Plane) -> NDArray[np.float32]:
    """WIDTH numbers of unit length, or zeros for an image without any detail."""
    plane = resized(grey, (SIDE, SIDE))
    detail = blurred(plane, 0.7) - local_mean(plane, 7)
    # Evening out the contrast keeps the outline of a tray from drowning the faint tips.
    energy = local_mean(detail * detail, 17).clip(0)
    detail *= _window() / np.sqrt(energy + 4 * energy.mean() + 1e-6)

    transform = cv2.dft(detail, flags=cv2.DFT_COMPLEX_OUTPUT)
    band = np.concatenate([transform[-REACH:, :REACH], transform[:REACH, :REACH]])
    magnitudes = np.hypot(band[..., 0], band[..., 1])
    # The envelope is common to the whole product, and is what blur and noise change.
    envelope = local_mean(magnitudes, 9)
    ripples = (magnitudes - envelope) / (envelope.clip(0) + 1e-6) ** 0.75
    vector = (ripples.ravel() * _signs()).reshape(-1, WIDTH).sum(0)
    return vector / (np.linalg.norm(vector) or np.float32(1))


@cache
def _window() -> Plane:
    inward = np.minimum(np.arange(SIDE), np.arange(SIDE)[::-1]) / SIDE
    ramp = np.sin(((inward - FADE / 2) / (2 * FADE)).clip(0, 1) * np.pi / 2).astype(np.float32) ** 2
    return np.outer(ramp, ramp)


@cache
def _signs() -> NDArray[np.float32]:
    """Summing under random signs keeps distances. RandomState's stream is frozen, so vectors last."""
    return np.random.RandomState(0).choice([-1, 1], 2 * REACH * REACH).astype(np.float32)
