"""Training batches from a project's labeled images, with simulated ones mixed in."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import default_collate

from labeling.errors import InputError
from labeling.kinds.endpoints import INTERFERENCE
from labeling.shapes import Shapes
from mlworker.mdcnext.network.presets import Preset
from mlworker.mdcnext.train.examples import CachedExample
from mlworker.mdcnext.train.loss import PointBatch, targets
from mlworker.mdcnext.train.simulated import simulated_crop
from mlworker.recipe import Example
from mlworker.zones.crops import TRAINING_COLUMNS, Crop, Image, training_crop
from mlworker.zones.simulated import simulated_view
from mlworker.zones.targets import Sample, labelled_view, random_close_view, random_whole_view

PURE = "P"
PROMPTS = 8
# Real gold is nearly all sound cells, and a network that saw nothing else would fill in a missing plate.
# So one simulated crop, in which defects are common, joins each so many real ones.
REAL_TO_SIMULATED = 4


class Batch(NamedTuple):
    points: PointBatch
    zones: dict[str, Tensor]


class Batches:
    """Each step's batch depends only on the seed and the step, so a resumed run sees the same ones."""

    def __init__(
        self, examples: Sequence[Example], preset: Preset, size: int, rows: int, seed: int, folder: Path
    ) -> None:
        cached = [CachedExample(example, folder / str(index)) for index, example in enumerate(examples)]
        self.images = [image for image in cached if image.stacks]
        if not self.images:
            raise InputError(
                "needs_gold", "Training needs at least one gold image with both anodes and cathodes."
            )
        self.preset, self.size, self.crop_size, self.seed = preset, size, (TRAINING_COLUMNS, rows), seed
        self.pure = (
            [image for image in self.images if PURE in image.example.attributes]
            or [image for image in self.images if image.example.attributes.isdisjoint(INTERFERENCE)]
            or self.images
        )

    def at(self, step: int) -> Batch:
        rng = np.random.default_rng([self.seed, 0, step])
        places = range(step * self.size, (step + 1) * self.size)
        images = [self._image_at(place) for place in places]
        simulated = [place for place in places if place % REAL_TO_SIMULATED == 0]
        crops = [self._crop(image, rng) for image in images]
        crops += [simulated_crop(rng, self.crop_size)[:2] for _ in simulated]
        pictures, masks, counts = default_collate(
            [
                (crop[None], *targets(shapes, self.crop_size[1], self.crop_size[0], self.preset))
                for crop, shapes in crops
            ]
        )
        prompt, _ = self._crop(self.pure[rng.integers(len(self.pure))], rng)
        # The zone is the easier task, and needs fewer examples.
        views = [_view(image, rng) for image in images[::REAL_TO_SIMULATED]]
        views += [simulated_view(rng) for _ in simulated]
        points = PointBatch(pictures, torch.from_numpy(prompt)[None, None], masks, counts)
        return Batch(points, default_collate(views))

    def prompts(self) -> list[Tensor]:
        parts = (image.parts()[0] for image in self.pure[:PROMPTS])
        return [torch.from_numpy(Crop.of(part.pixels(), part.zones[0]).image) for part in parts]

    def _image_at(self, position: int) -> CachedExample:
        epoch, place = divmod(position, len(self.images))
        return self.images[np.random.default_rng([self.seed, 1, epoch]).permutation(len(self.images))[place]]

    def _crop(self, image: CachedExample, rng: Generator) -> tuple[Image, Shapes]:
        part = image.parts()[0]
        # A neighbouring stack may show in the crop, and must not be taught as background.
        shapes = {key: np.concatenate([stack[key] for stack in part.stacks]) for key in part.stacks[0]}
        zone = part.zones[rng.integers(len(part.zones))]
        crop, shapes = training_crop(part.pixels(), zone, shapes, self.crop_size, rng)
        # Crops are stretched to their own range, so brightness varies as a curve rather than as an offset.
        grain = rng.standard_normal(crop.shape, np.float32) * np.float32(rng.exponential(0.008))
        return (crop ** np.float32(rng.lognormal(0, 0.2)) + grain).clip(0, 1), shapes


def _view(image: CachedExample, rng: Generator) -> Sample:
    part, look = image.parts()[1], random_whole_view if rng.random() < 0.5 else random_close_view
    return labelled_view(look(part.pixels(), part.zones[rng.integers(len(part.zones))], rng), part.zones)
