"""From a frame to the crops that the point network sees: our way, and the authors'."""

from typing import NamedTuple, Protocol

import cv2
import numpy as np

from labeling.geometry.stack import ANODE, CATHODE
from labeling.geometry.zones import CONDITIONS, Zone, corners
from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import to_grey
from labeling.shapes import Region, Shapes, rows_of
from mlworker.zones.crops import SCALE, Crop, Image
from mlworker.zones.detector import Detector, Network, sigmoid

REGION_SIDE, CROP_SIDE = 1024, 512
# A side of the crop that points come within these pitches of is moved out by these pixels, along and across.
NEAR_EDGE, WIDENING = 1.2, np.array([96, 192])
FEWEST_POINTS = 6


class Framed(NamedTuple):
    crop: Crop
    zone: Zone


class Framing(Protocol):
    def frame(self, pixels: Pixels) -> list[Framed]:
        """A crop for each stack that the frame may hold."""

    def widen(self, pixels: Pixels, framed: Framed, found: Shapes) -> Framed | None:
        """A wider framing, if the points found in this crop suggest that it missed part of the stack."""


class PitchFraming:
    """Each zone turned so that anodes point right, at the scale that its pitch needs."""

    def __init__(self, detector: Detector) -> None:
        self.detector = detector

    def frame(self, pixels: Pixels) -> list[Framed]:
        return [Framed(Crop.of(pixels, zone), zone) for zone in self.detector.find(pixels)]

    def widen(self, pixels: Pixels, framed: Framed, found: Shapes) -> Framed | None:
        crop, anodes, cathodes = framed.crop, rows_of(found, ANODE), rows_of(found, CATHODE)
        points = np.concatenate([anodes, cathodes])
        if len(points) < FEWEST_POINTS:
            return None
        # The start and the end of the crop, each along the plates and across them.
        short = np.stack([points.min(0), crop.size - points.max(0)]) < NEAR_EDGE * SCALE
        short[:, 0] |= np.array([len(cathodes) < len(anodes) / 2, len(anodes) < len(cathodes) / 2])
        if not short.any():
            return None
        before, after = short * WIDENING
        wider = Crop.cut(
            pixels, crop.matrix, crop.shift + before, crop.size + before + after, framed.zone.tone
        )
        return framed._replace(crop=wider)


class PublishedFraming:
    """The box of the region network's largest component, squeezed to a square."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def frame(self, pixels: Pixels) -> list[Framed]:
        grey = to_grey(pixels)
        [logits] = self.network(np.asarray(cv2.resize(grey, (REGION_SIDE, REGION_SIDE)), np.float32))
        mask = cv2.resize(sigmoid(logits), grey.shape[::-1])
        inside = mask >= (mask.min() + mask.max()) / 2
        components = cv2.connectedComponentsWithStats(inside.astype(np.uint8))[2][1:]
        left, top, width, height, _ = map(float, components[components[:, cv2.CC_STAT_AREA].argmax()])
        region, presence = (left, top, left + width, top + height), min(float(mask.max()), 1.0)
        conditions = dict.fromkeys(CONDITIONS, 0.0) | {"ok": presence, "blank": 1 - presence}
        return [Framed(squeezed_crop(grey, region), Zone(np.eye(2), region, 1.0, conditions=conditions))]

    def widen(self, pixels: Pixels, framed: Framed, found: Shapes) -> Framed | None:
        return None


def squeezed_crop(grey: Image, region: Region) -> Crop:
    start, end = corners(region).clip(0, grey.shape[::-1]).astype(int)
    image = cv2.resize(grey[start[1] : end[1], start[0] : end[0]], (CROP_SIDE, CROP_SIDE))
    scale = CROP_SIDE / (end - start)
    return Crop(np.asarray(image, np.float32), np.diag(scale), -start * scale)
