"""From a frame to the crop that the point network sees: our way, and the authors'."""

from typing import NamedTuple, Protocol

import cv2
import numpy as np
import torch

from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import to_grey
from labeling.shapes import Region
from labeling.zones import corners
from mlworker.folding import fold_batch_norms
from mlworker.mdcnext.crops import Crop, Image
from mlworker.mdcnext.region_network import RegionNet
from mlworker.mdcnext.zone_detector import ZoneDetector
from mlworker.mdcnext.zone_network import ZoneNet

REGION_SIDE, CROP_SIDE = 1024, 512


class Framed(NamedTuple):
    crop: Crop
    region: Region
    # From 0 to 1: how likely it is that the frame does not show a whole zone.
    doubt: float


class Framing(Protocol):
    # The axis of a crop, -2 for rows or -1 for columns, that the network was trained to see mirrored.
    mirrored_axis: int

    def frame(self, pixels: Pixels) -> Framed: ...


class PitchFraming:
    """The zone turned so that anodes point right, at the scale that its pitch needs."""

    mirrored_axis = -2

    def __init__(self, network: ZoneNet) -> None:
        self.detector = ZoneDetector(network)

    def frame(self, pixels: Pixels) -> Framed:
        zone = self.detector.find(pixels)
        return Framed(Crop.of(pixels, zone), zone.region, 1 - zone.conditions["ok"])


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


def squeezed_crop(grey: Image, region: Region) -> Crop:
    start, end = corners(region).clip(0, grey.shape[::-1]).astype(int)
    image = cv2.resize(grey[start[1] : end[1], start[0] : end[0]], (CROP_SIDE, CROP_SIDE))
    scale = CROP_SIDE / (end - start)
    return Crop(np.asarray(image, np.float32), np.diag(scale), -start * scale)
