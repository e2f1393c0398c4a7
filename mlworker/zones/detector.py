"""Finds every endpoint zone in a frame: its angle, pitch and tone, and whether it is spoiled."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.geometry.zones import MARGIN, TONES, Zone, axes_of, bounds, corners, outline
from labeling.imaging.pixels import Pixels
from labeling.shapes import Coordinates
from mlworker.zones.crops import Crop, Image
from mlworker.zones.fields import FIELDS, MASK_INSET, STRIDE, ZONE_CONDITIONS
from mlworker.zones.views import close_view, whole_view

# From one grey picture to the network's channels, as (channels, rows, columns).
Network = Callable[[Image], NDArray[np.float32]]

# A patch of the mask is worth a close look from the first height, and is a zone from the second.
FAINT, SURE = 0.15, 0.5
LOOKS_A_ZONE, MOST_LOOKS = 3, 20
# A close look is repeated if it was aimed worse than this: in size, in angle (a cosine), or in place.
MISJUDGED, MISALIGNED, MISPLACED = 1.25, 0.95, 0.15
FINEST_PITCH = 2.0
# Stripes show a direction if at least this share of their gradients agree on it.
COHERENT = 0.25
# Masks are read at this many points to a cell's side.
UPSAMPLING = 4


class Detector(Protocol):
    def find(self, pixels: Pixels) -> list[Zone]:
        """At least one zone, the surest first. A doubtful one is likely to be "blank" in its `conditions`."""


class ZoneDetector:
    def __init__(self, network: Network) -> None:
        self.network = network

    def find(self, pixels: Pixels) -> list[Zone]:
        zones = self._search(pixels, whole_view(pixels))
        if not any(map(is_sure, zones)):
            # A small cell in a large frame shows only at a higher magnification.
            zones = self._search(pixels, whole_view(pixels, magnification=2)) or zones
        return _joined(sorted(zones, key=lambda zone: zone.conditions["blank"])) or [_nothing(pixels)]

    def _search(self, pixels: Pixels, whole: Crop) -> list[Zone]:
        """Plates are too fine to show in a whole frame, so each candidate is looked at from close up."""
        found: list[Zone] = []
        waiting = [(aim, 1) for aim in self._zones_in(whole, is_close=False)]
        looks = 0
        while waiting and looks < MOST_LOOKS:
            aim, attempt = waiting.pop(0)
            if any(_overlap(aim, zone) for zone in found):
                continue
            looks += 1
            for zone in self._zones_in(close_view(pixels, aim), is_close=True):
                if any(_overlap(zone, other) for other in found):
                    continue
                if _overlap(zone, aim) and (attempt >= LOOKS_A_ZONE or _is_well_aimed(aim, zone)):
                    found.append(zone)
                elif attempt < LOOKS_A_ZONE and (_overlap(zone, aim) or is_sure(zone)):
                    waiting.append((zone, attempt + 1))
        return found

    def _zones_in(self, view: Crop, is_close: bool) -> list[Zone]:
        channels = self.network(view.image)
        mask = np.asarray(cv2.resize(sigmoid(channels[0]), None, fx=UPSAMPLING, fy=UPSAMPLING), np.float32)
        zones = [_zone_of(view, channels, mask, patch, is_close) for patch in _patches(mask)]
        return sorted(zones, key=lambda zone: zone.conditions["blank"])


def is_sure(zone: Zone) -> bool:
    return 1 - zone.conditions["blank"] >= SURE


def sigmoid(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    return (1 + np.tanh(logits / 2)) / 2


def softmax(logits: NDArray[np.floating]) -> NDArray[np.floating]:
    odds = np.exp(logits - logits.max())
    return odds / odds.sum()


def _nothing(pixels: Pixels) -> Zone:
    """The whole frame, as a zone that is surely blank."""
    height, width = pixels.shape[:2]
    conditions = dict.fromkeys(ZONE_CONDITIONS, 0.0) | {"blank": 1.0}
    return Zone(
        np.eye(2), (0, 0, width, height), max(width / 16, height / 16, FINEST_PITCH), conditions=conditions
    )


def _patches(mask: Image) -> Iterator[NDArray[np.bool_]]:
    """The parts of the mask that stand above half the height of their own hill."""
    count, hills = cv2.connectedComponents((mask > FAINT / 2).astype(np.uint8))
    for number in range(1, count):
        hill = mask * (hills == number)
        parts, labels = cv2.connectedComponents((hill >= hill.max() / 2).astype(np.uint8))
        for part in range(1, parts * bool(hill.max() > FAINT)):
            if (patch := labels == part).sum() >= UPSAMPLING**2:
                yield patch


def _zone_of(
    view: Crop, channels: NDArray[np.float32], mask: Image, patch: NDArray[np.bool_], is_close: bool
) -> Zone:
    rows, columns = np.nonzero(patch)
    weights = mask[rows, columns] ** 2
    means = np.average(channels[:, rows // UPSAMPLING, columns // UPSAMPLING], 1, weights)
    fields = dict(zip(FIELDS, np.split(means, np.cumsum(list(FIELDS.values()))[:-1]), strict=True))
    scale = float(np.hypot(*view.matrix[0]))
    pitch = max(float(np.exp(fields["log_pitch"][0].clip(-2, 5))) / scale, FINEST_PITCH)
    along = fields["direction"] + 1e-6
    axes = axes_of(view.matrix.T @ (_along_stripes(view.image, patch, along) if is_close else along))
    places = view.to_frame((np.c_[columns, rows] + 0.5) * STRIDE / UPSAMPLING) @ axes.T
    margin = np.array(MASK_INSET) * pitch
    presence = float(np.average(mask[rows, columns], weights=weights))
    conditions = dict(zip(ZONE_CONDITIONS, (presence * softmax(fields["condition"])).tolist(), strict=True))
    return Zone(
        axes,
        bounds(np.stack([places.min(0) - margin, places.max(0) + margin])),
        pitch,
        TONES[fields["tone"].argmax()],
        conditions | {"blank": 1 - presence},
    )


def _along_stripes(image: Image, patch: NDArray[np.bool_], rough: Coordinates) -> Coordinates:
    """The plates' own direction, by the structure tensor. The network gives only a rough one."""
    shown = cv2.erode((image >= 0).astype(np.uint8), np.ones((9, 9), np.uint8))
    inside = np.nonzero(cv2.resize(patch.astype(np.uint8), image.shape[::-1]) * shown)
    stripes = cv2.GaussianBlur(image, (0, 0), 0.7) - cv2.GaussianBlur(image, (0, 0), 1.5)
    gradients = cv2.Scharr(stripes, -1, 1, 0)[inside] + 1j * cv2.Scharr(stripes, -1, 0, 1)[inside]
    # Squaring makes opposite gradients agree. One strong edge must not outweigh many faint plates.
    votes = gradients**2 / (np.abs(gradients) + 1e-6)
    angle = np.angle(votes.sum()) / 2 + np.pi / 2
    along = np.array([np.cos(angle), np.sin(angle)])
    agreement = along @ rough / np.hypot(*rough)
    is_clear = abs(votes.sum()) > COHERENT * np.abs(votes).sum() and abs(agreement) > 0.5
    return along * np.sign(agreement) if is_clear else rough


def _overlap(one: Zone, other: Zone) -> bool:
    return not one.distances(other.centre[None])[0] or not other.distances(one.centre[None])[0]


def _joined(zones: list[Zone]) -> list[Zone]:
    """A long stack may be seen as two zones. They overlap by more than the margins of neighbours do."""
    joined: list[Zone] = []
    for zone in zones:
        for number, other in enumerate(joined):
            ours, theirs = corners(bounds(outline(zone.box) @ zone.axes @ other.axes.T)), corners(other.box)
            shared = np.minimum(ours[1], theirs[1]) - np.maximum(ours[0], theirs[0])
            is_alike = is_sure(zone) and zone.tone == other.tone and zone.axes[0] @ other.axes[0] > MISALIGNED
            if is_alike and (shared > 2 * MARGIN * other.pitch).all():
                joined[number] = replace(other, box=bounds(np.concatenate([ours, theirs])))
                break
        else:
            joined.append(zone)
    return joined


def _is_well_aimed(aim: Zone, zone: Zone) -> bool:
    return bool(
        1 / MISJUDGED < zone.size.max() / aim.size.max() < MISJUDGED
        and zone.axes[0] @ aim.axes[0] > MISALIGNED
        and np.hypot(*(zone.centre - aim.centre)) < MISPLACED * aim.size.max()
    )
