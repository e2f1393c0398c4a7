"""Training batches from a project's gold images."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import default_collate

from labeling.errors import InputError
from labeling.geometry.stack import ANODE, CATHODE
from labeling.geometry.zones import Zone, corners
from labeling.imaging.decoding import read_image
from labeling.imaging.pixels import Pixels
from labeling.kinds.endpoints import INTERFERENCE
from labeling.shapes import Coordinates, Shapes, rows_of
from mlworker.mdcnext.crops import PITCH, Crop, Image, training_crop
from mlworker.mdcnext.loss import Batch, targets
from mlworker.mdcnext.presets import Preset
from mlworker.mdcnext.zone_views import SIDE, training_view
from mlworker.recipe import Example

PURE = "P"
PROMPTS = 8
# Pitches kept round the zone: as far as a training crop can reach.
SURROUNDINGS = 32
# Images are kept this much finer than the networks see them, as augmentation also enlarges.
RESERVE = 1.5


class Lesson(NamedTuple):
    points: Batch
    zones: dict[str, Tensor]


@dataclass(frozen=True)
class _Copy:
    """Part of a gold image, decoded once and no finer than needed. On disk, so that memory stays flat."""

    path: Path
    shapes: Shapes

    @classmethod
    def write(cls, path: Path, pixels: Pixels, shapes: Shapes, window: Coordinates, zoom: float) -> "_Copy":
        frame = np.array(pixels.shape[1::-1])
        start = window[0].clip(0, frame - 1).astype(int)
        end = window[1].clip(start + 1, frame).astype(int)
        size = np.ceil((end - start) * min(zoom, 1)).astype(int)
        part = pixels[start[1] : end[1], start[0] : end[0]]
        np.save(path, cv2.resize(part, size.tolist(), interpolation=cv2.INTER_AREA))
        return cls(path, {key: (points - start) * size / (end - start) for key, points in shapes.items()})

    def read(self) -> tuple[Pixels, Shapes]:
        return np.load(self.path), self.shapes


class _Gold:
    def __init__(self, example: Example, stem: Path) -> None:
        self.example, self._stem = example, stem
        self._lock = Lock()
        self._copies: tuple[_Copy, _Copy] | None = None

    def copies(self) -> tuple[_Copy, _Copy]:
        """The zone's surroundings and the whole frame, made when first needed."""
        with self._lock:
            if self._copies is None:
                pixels, shapes = read_image(self.example.path, self.example.page), self.example.shapes
                zone = Zone.around(shapes)
                ends, frame = corners(zone.region), corners((0, 0, pixels.shape[1], pixels.shape[0]))
                near = ends + SURROUNDINGS * zone.pitch * np.array([[-1], [1]])
                self._copies = (
                    _Copy.write(
                        self._stem.with_suffix(".near.npy"),
                        pixels,
                        shapes,
                        near,
                        RESERVE * PITCH / zone.pitch,
                    ),
                    _Copy.write(
                        self._stem.with_suffix(".whole.npy"),
                        pixels,
                        shapes,
                        frame,
                        RESERVE * SIDE / np.ptp(ends, axis=0).max(),
                    ),
                )
            return self._copies


class Lessons:
    """Each step's batch depends only on the seed and the step, so a resumed run sees the same ones."""

    def __init__(
        self, examples: Sequence[Example], preset: Preset, batch: int, rows: int, seed: int, folder: Path
    ) -> None:
        # With one polarity alone, nothing tells which way the plates point.
        usable = [e for e in examples if all(len(rows_of(e.shapes, key)) for key in (ANODE, CATHODE))]
        if not usable:
            raise InputError("Training needs at least one gold image with both anodes and cathodes.")
        self.preset, self.batch, self.rows, self.seed = preset, batch, rows, seed
        self.golds = [_Gold(example, folder / str(index)) for index, example in enumerate(usable)]
        self.pure = (
            [gold for gold in self.golds if PURE in gold.example.attributes]
            or [gold for gold in self.golds if gold.example.attributes.isdisjoint(INTERFERENCE)]
            or self.golds
        )

    def at(self, step: int) -> Lesson:
        rng = np.random.default_rng([self.seed, 0, step])
        golds = [self._gold_at(step * self.batch + place) for place in range(self.batch)]
        crops = [self._crop(gold, rng) for gold in golds]
        prompt, _ = self._crop(self.pure[rng.integers(len(self.pure))], rng)
        images, masks, counts = default_collate(
            [
                (image[None], *targets(shapes, self.rows, image.shape[1], self.preset))
                for image, shapes in crops
            ]
        )
        # The zone is the easier task, and needs fewer examples.
        views = [training_view(*gold.copies()[1].read(), rng) for gold in golds[: max(self.batch // 4, 1)]]
        return Lesson(
            Batch(images, torch.from_numpy(prompt)[None, None], masks, counts), default_collate(views)
        )

    def prompts(self) -> list[Tensor]:
        copies = (gold.copies()[0].read() for gold in self.pure[:PROMPTS])
        return [torch.from_numpy(Crop.of(pixels, Zone.around(shapes)).image) for pixels, shapes in copies]

    def _gold_at(self, position: int) -> _Gold:
        epoch, place = divmod(position, len(self.golds))
        return self.golds[np.random.default_rng([self.seed, 1, epoch]).permutation(len(self.golds))[place]]

    def _crop(self, gold: _Gold, rng: Generator) -> tuple[Image, Shapes]:
        image, shapes = training_crop(*gold.copies()[0].read(), self.rows, rng)
        # Crops are stretched to their own range, so brightness varies as a curve rather than as an offset.
        grain = rng.standard_normal(image.shape, np.float32) * np.float32(rng.exponential(0.005))
        return (image ** np.float32(rng.lognormal(0, 0.15)) + grain).clip(0, 1), shapes
