"""Finds a frame's endpoint zone, its direction and its pitch, and judges whether the frame is usable."""

from functools import cache

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from labeling.geometry.zones import CONDITIONS, DIRECTIONS, Zone, bounds, clipped
from labeling.imaging.pixels import Pixels
from labeling.shapes import Coordinates, Region
from mlworker import checkpoints
from mlworker.device import default_device
from mlworker.folding import fold_batch_norms
from mlworker.mdcnext.model import STARTER
from mlworker.mdcnext.zone_network import ZoneNet
from mlworker.mdcnext.zone_views import CLOSE, SIDE, WHOLE, view_of, window_round

CLOSE_LOOKS = 3
# A close look is repeated when it shows that its window should have been this much larger or smaller.
MISJUDGED = 1.2
# No window is smaller, in pixels, nor any pitch finer.
SMALLEST_WINDOW, FINEST_PITCH = 32.0, 2.0


class ZoneDetector:
    """Takes the network over: it is folded in place."""

    def __init__(self, network: ZoneNet) -> None:
        fold_batch_norms(network)
        self.network = network.to(memory_format=torch.channels_last)

    @staticmethod
    @cache
    def starter() -> "ZoneDetector":
        network = ZoneNet()
        network.load_state_dict(checkpoints.load(STARTER).part("zone"))
        return ZoneDetector(network.to(default_device()))

    def find(self, pixels: Pixels) -> Zone:
        """The likeliest zone, even in a frame that has none: see its `conditions`.

        Plates are too fine to show in a whole frame, so a second look, from close up, gives the answer.
        """
        zone = self._look(pixels, window_round((0, 0, pixels.shape[1], pixels.shape[0]), WHOLE))
        for _ in range(CLOSE_LOOKS):
            aimed_at = _longer_side(zone.region)
            zone = self._look(pixels, window_round(zone.region, max(CLOSE, SMALLEST_WINDOW / aimed_at)))
            if 1 / MISJUDGED < _longer_side(zone.region) / aimed_at < MISJUDGED:
                break
        return zone

    @torch.inference_mode()
    def _look(self, pixels: Pixels, window: Region) -> Zone:
        view = view_of(pixels, window)
        image = torch.from_numpy(view.image).to(self.network.mask.weight.device)
        mask, direction, condition, log_pitch = (x[0].cpu() for x in self.network(image[None, None]))
        box = view.to_frame(_strongest_box(mask.sigmoid().numpy()))
        height, width = pixels.shape[:2]
        left, top, right, bottom = clipped(bounds(box), width, height)
        return Zone(
            region=(min(left, width - 1), min(top, height - 1), max(right, 1), max(bottom, 1)),
            direction=DIRECTIONS[int(direction.argmax())],
            pitch=max(float(log_pitch.clamp(-2, 5).exp() / view.matrix[0, 0]), FINEST_PITCH),
            conditions=dict(zip(CONDITIONS, condition.softmax(0).tolist(), strict=True)),
        )


def _strongest_box(mask: NDArray[np.float32]) -> Coordinates:
    """The corners, in pixels of the view, of the patch that holds most of the mask."""
    fine = cv2.resize(mask, (SIDE, SIDE))
    _, patches, boxes, _ = cv2.connectedComponentsWithStats((fine >= fine.max() / 2).astype(np.uint8))
    left, top, width, height, _ = boxes[1 + np.bincount(patches.ravel(), fine.ravel() ** 2)[1:].argmax()]
    return np.array([[left, top], [left + width, top + height]], np.float64)


def _longer_side(region: Region) -> float:
    return max(region[2] - region[0], region[3] - region[1], 1.0)
