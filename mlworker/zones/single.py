"""The detector of model files of version 1. It finds one zone of dark plates along an image axis."""

from dataclasses import replace

import cv2
import numpy as np

from labeling.geometry.zones import CONDITIONS, DIRECTIONS, Zone, bounds, clipped, corners
from labeling.imaging.pixels import Pixels
from labeling.shapes import Coordinates, Region
from mlworker.zones.crops import Crop, Image
from mlworker.zones.detector import FINEST_PITCH, LOOKS_A_ZONE, Network, sigmoid, softmax
from mlworker.zones.views import CLOSE, OUTSIDE, SIDE, SMALLEST_WINDOW, SQUARE, WHOLE

# A close look is repeated when it shows that its window should have been this much larger or smaller.
MISJUDGED = 1.2
USUAL_LOG_PITCH = 1.5


class SingleZoneDetector:
    def __init__(self, network: Network) -> None:
        self.network = network

    def find(self, pixels: Pixels) -> list[Zone]:
        """The likeliest zone, even in a frame that has none."""
        frame = (0, 0, pixels.shape[1], pixels.shape[0])
        zone = self._look(pixels, corners(frame).mean(0), WHOLE * max(frame))
        for _ in range(LOOKS_A_ZONE):
            aimed_at = max(zone.size.max(), 1.0)
            zone = self._look(pixels, zone.centre, max(CLOSE * aimed_at, SMALLEST_WINDOW))
            if 1 / MISJUDGED < max(zone.size.max(), 1.0) / aimed_at < MISJUDGED:
                break
        return [zone]

    def _look(self, pixels: Pixels, centre: Coordinates, side: float) -> Zone:
        height, width = pixels.shape[:2]
        view = Crop.cut(pixels, np.eye(2) * SIDE / side, SIDE / 2 - centre * SIDE / side, SQUARE)
        frame = bounds(view.to_crop(corners((0, 0, width, height))))
        left, top, right, bottom = map(round, clipped(frame, SIDE, SIDE))
        view.image[:top] = view.image[bottom:] = view.image[:, :left] = view.image[:, right:] = OUTSIDE

        channels = self.network(view.image)
        direction, condition, [log_pitch] = np.split(channels[1:, 0, 0], [len(DIRECTIONS), -1])
        box = clipped(bounds(view.to_frame(corners(_strongest_box(sigmoid(channels[0]))))), width, height)
        region = (min(box[0], width - 1), min(box[1], height - 1), max(box[2], 1), max(box[3], 1))
        pitch = float(np.exp(np.clip(log_pitch + USUAL_LOG_PITCH, -2, 5))) * side / SIDE
        zone = Zone.upright(region, DIRECTIONS[direction.argmax()], max(pitch, FINEST_PITCH))
        return replace(zone, conditions=dict(zip(CONDITIONS, softmax(condition).tolist(), strict=True)))


def _strongest_box(mask: Image) -> Region:
    """The patch that holds most of the mask, in pixels of the view."""
    fine = cv2.resize(mask, (SIDE, SIDE))
    _, patches, boxes, _ = cv2.connectedComponentsWithStats((fine >= fine.max() / 2).astype(np.uint8))
    left, top, width, height, _ = boxes[1 + np.bincount(patches.ravel(), fine.ravel() ** 2)[1:].argmax()]
    return left, top, left + width, top + height
