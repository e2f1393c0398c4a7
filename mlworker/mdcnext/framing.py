"""From a frame to the crop that the point network sees: our way, and the authors'."""

from typing import NamedTuple, Protocol

import cv2
import numpy as np
import torch

from labeling.geometry.stack import ANODE, CATHODE
from labeling.geometry.zones import corners
from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import to_grey
from labeling.shapes import Region, Shapes, rows_of
from mlworker.folding import fold_batch_norms
from mlworker.mdcnext.crops import SCALE, Crop, Image
from mlworker.mdcnext.region_network import RegionNet
from mlworker.mdcnext.zone_detector import ZoneDetector
from mlworker.mdcnext.zone_network import ZoneNet

REGION_SIDE, CROP_SIDE = 1024, 512
# A side of the crop that points come within these pitches of is moved out by these pixels, along and across.
NEAR_EDGE, WIDENING = 1.2, np.array([96, 192])
FEWEST_POINTS = 6


class Framed(NamedTuple):
    crop: Crop
    region: Region
    # From 0 to 1: how likely it is that the frame does not show a whole zone.
    doubt: float


class Framing(Protocol):
    # The axis of a crop, -2 for rows or -1 for columns, that the network was trained to see mirrored.
    mirrored_axis: int

    def frame(self, pixels: Pixels) -> Framed: ...

    def widen(self, pixels: Pixels, framed: Framed, found: Shapes) -> Framed | None:
        """A wider framing, if the points found in this one suggest that it missed part of the stack."""


class PitchFraming:
    """The zone turned so that anodes point right, at the scale that its pitch needs."""

    mirrored_axis = -2

    def __init__(self, network: ZoneNet) -> None:
        self.detector = ZoneDetector(network)

    def frame(self, pixels: Pixels) -> Framed:
        zone = self.detector.find(pixels)
        return Framed(Crop.of(pixels, zone), zone.region, 1 - zone.conditions["ok"])

    def widen(self, pixels: Pixels, framed: Framed, found: Shapes) -> Framed | None:
        crop, size = framed.crop, np.array(framed.crop.image.shape[::-1])
        anodes, cathodes = (crop.to_crop(rows_of(found, key)) for key in (ANODE, CATHODE))
        points = np.concatenate([anodes, cathodes])
        if len(points) < FEWEST_POINTS:
            return None
        # The start and the end of the crop, each along the plates and across them.
        short = np.stack([points.min(0), size - points.max(0)]) < NEAR_EDGE * SCALE
        short[:, 0] |= np.array([len(cathodes) < len(anodes) / 2, len(anodes) < len(cathodes) / 2])
        if not short.any():
            return None
        before, after = short * WIDENING
        wider = Crop.cut(pixels, crop.matrix, crop.shift + before, size + before + after)
        return framed._replace(crop=wider)


class PublishedFraming:
    """The box of the region network's largest component, squeezed to a square."""

    mirrored_axis = -1

    def __init__(self, network: RegionNet) -> None:
        fold_batch_norms(network)
        self.network = network

    @torch.inference_mode()
    def frame(self, pixels: Pixels) -> Framed:
        grey = to_grey(pixels)
        view = torch.from_numpy(cv2.resize(grey, (REGION_SIDE, REGION_SIDE))).to(
            next(self.network.parameters())
        )
        mask = cv2.resize(self.network(view[None, None])[0, 0].sigmoid().cpu().numpy(), grey.shape[::-1])
        inside = mask >= (mask.min() + mask.max()) / 2
        components = cv2.connectedComponentsWithStats(inside.astype(np.uint8))[2][1:]
        left, top, width, height, _ = map(float, components[components[:, cv2.CC_STAT_AREA].argmax()])
        region = (left, top, left + width, top + height)
        return Framed(squeezed_crop(grey, region), region, max(1 - float(mask.max()), 0.0))

    def widen(self, pixels: Pixels, framed: Framed, found: Shapes) -> Framed | None:
        return None


def squeezed_crop(grey: Image, region: Region) -> Crop:
    start, end = corners(region).clip(0, grey.shape[::-1]).astype(int)
    image = cv2.resize(grey[start[1] : end[1], start[0] : end[0]], (CROP_SIDE, CROP_SIDE))
    scale = CROP_SIDE / (end - start)
    return Crop(np.asarray(image, np.float32), np.diag(scale), -start * scale)
