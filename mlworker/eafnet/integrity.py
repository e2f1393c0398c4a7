"""Whether a photograph can be labeled at all."""

import numpy as np

from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import without_artefacts
from labeling.messages import Message
from mlworker.screening.findings import Finding

# The brightest level of a frame taken with the lens covered.
BLACK = 5
# The share of white beyond which nothing is left to see.
ALL_WHITE = 0.99


def judge(pixels: Pixels) -> Finding:
    """A flawless casing has no features either, so only a frame that is all black or all white is spoiled."""
    pixels = without_artefacts(pixels)
    if np.quantile(pixels[::4, ::4], 0.9999) <= BLACK:
        return Finding("blank", Message("blank", "The photograph is black."))
    white = 2 ** max(8, int(pixels.max()).bit_length()) - 1
    if (pixels[::4, ::4] >= 0.995 * white).mean() >= ALL_WHITE and pixels.min() > 0.8 * white:
        return Finding("overexposed", Message("overexposed", "The whole photograph is burnt out."))
    return Finding()
