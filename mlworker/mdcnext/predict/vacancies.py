"""Whether the picture shows a gap where a plate would be. A tip that is only hard to see leaves none."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from labeling.shapes import Coordinates
from mlworker.zones.crops import PITCH_ALONG, Image

# In pitches from the cathodes' ends: where anodes are seen alone, and where both polarities are.
ANODES_ALONE, BODY = (0.6, 1.0, 1.4, 1.8), (-1.0, -1.5, -2.0, -2.5)
# A place is compared with those within this many pitches.
SURROUNDINGS = 2.5
# Below this contrast, a gap could not be seen anyway.
FAINTEST = 0.05


def vacancies(image: Image, cathodes: Coordinates, pitch: float) -> tuple[Coordinates, Coordinates]:
    """For each row, about 1 if an anode is absent there and 0 if not; then the same for a cathode."""
    if not len(cathodes):
        return np.zeros(len(image)), np.zeros(len(image))
    rows = np.arange(len(image), dtype=np.float32)
    ends = _running_median(np.interp(rows, cathodes[:, 1], cathodes[:, 0]), pitch)

    def shade(offsets: tuple[float, ...]) -> Coordinates:
        """Averaged over a pitch, so that the stripes of sound plates cancel."""
        columns = (ends[:, None] + PITCH_ALONG * np.array(offsets)).astype(np.float32)
        band = cv2.remap(
            image, columns, rows[:, None] + 0 * columns, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        return cv2.blur(band, (1, max(round(pitch), 1))).mean(1)

    anodes, body = shade(ANODES_ALONE), shade(BODY)
    # Only the stack itself says what is usual, and not the air beside it.
    inside = (rows >= cathodes[0, 1] - 1) & (rows <= cathodes[-1, 1] + 1)
    usual_anodes, usual_body = (
        np.interp(rows, rows[inside], _running_median(band[inside], pitch)) for band in (anodes, body)
    )
    return (
        (anodes - usual_anodes) / np.maximum(1 - usual_anodes, FAINTEST),
        (body - usual_body) / np.maximum(usual_anodes - usual_body, FAINTEST),
    )


def _running_median(values: Coordinates, pitch: float) -> Coordinates:
    half = round(SURROUNDINGS * pitch)
    return np.median(sliding_window_view(np.pad(values, half, "symmetric"), 2 * half + 1), 1)
