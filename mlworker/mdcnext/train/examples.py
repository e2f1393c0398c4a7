"""A project's labeled images, kept ready to be cropped."""

from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

import cv2
import numpy as np

from labeling.geometry.stack import Stack, stacks_of
from labeling.geometry.zones import Zone, corners
from labeling.imaging.decoding import read_image
from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import without_artefacts
from labeling.shapes import Coordinates, Shapes
from mlworker.recipe import Example
from mlworker.zones.crops import PITCH, light_at
from mlworker.zones.views import close_scale

# Pitches kept round the zones: as far as a training crop can reach.
SURROUNDINGS = 32
# Images are kept this much finer than the networks see them, as augmentation also enlarges.
RESERVE = 1.5
# A row of tips within this angle (a cosine) of an image axis is taken for a slanted row of upright plates.
UPRIGHT = np.cos(np.radians(10))


@dataclass(frozen=True)
class Part:
    """Part of an image, decoded once and no finer than needed. On disk, so that memory stays flat."""

    path: Path
    zones: list[Zone]
    # Zone for zone.
    stacks: list[Shapes]

    def pixels(self) -> Pixels:
        return np.load(self.path)


class CachedExample:
    def __init__(self, example: Example, stem: Path) -> None:
        self.example, self._stem = example, stem
        # With one polarity alone, nothing tells which way the plates point.
        self.stacks = [
            stack for stack in stacks_of(example.shapes) if len(stack.anodes) and len(stack.cathodes)
        ]
        self._lock = Lock()
        self._parts: tuple[Part, Part] | None = None

    def parts(self) -> tuple[Part, Part]:
        """The zones' surroundings and the whole frame, made when first needed."""
        with self._lock:
            if self._parts is None:
                pixels = without_artefacts(read_image(self.example.path, self.example.page))
                zones = [_zone_of(stack, pixels) for stack in self.stacks]
                pitch, ends = (
                    min(zone.pitch for zone in zones),
                    np.concatenate([corners(z.region) for z in zones]),
                )
                near = np.stack([ends.min(0) - SURROUNDINGS * pitch, ends.max(0) + SURROUNDINGS * pitch])
                frame = corners((0, 0, pixels.shape[1], pixels.shape[0]))
                self._parts = (
                    self._write("near", pixels, zones, near, RESERVE * PITCH / pitch),
                    self._write("whole", pixels, zones, frame, RESERVE * max(map(close_scale, zones))),
                )
            return self._parts

    def _write(self, name: str, pixels: Pixels, zones: list[Zone], window: Coordinates, zoom: float) -> Part:
        frame = np.array(pixels.shape[1::-1])
        start = window[0].clip(0, frame - 1).astype(int)
        end = window[1].clip(start + 1, frame).astype(int)
        zoom = min(max(zoom, 1 / (end - start).min()), 1)
        part = pixels[start[1] : end[1], start[0] : end[0]]
        path = self._stem.with_suffix(f".{name}.npy")
        np.save(path, cv2.resize(part, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))
        return Part(
            path,
            [zone.mapped(np.eye(2) * zoom, -start * zoom) for zone in zones],
            [{key: (points - start) * zoom for key, points in stack.shapes.items()} for stack in self.stacks],
        )


def _zone_of(stack: Stack, pixels: Pixels) -> Zone:
    zone = Zone.around(stack.shapes)
    if zone.axes[0] @ stack.along < UPRIGHT:
        zone = Zone.around(stack.shapes, stack.along)
    body, air = (
        light_at(pixels, places).mean()
        for places in (stack.cathodes - stack.pitch * stack.along, stack.anodes + stack.pitch * stack.along)
    )
    # A slice is reconstructed in 16 bits, and a negative of a radiograph seldom has them.
    return replace(zone, tone="dark" if body <= air else "ct" if pixels.dtype == np.uint16 else "inverted")
