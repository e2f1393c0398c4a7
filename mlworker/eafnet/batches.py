"""Training batches, and the small-object loss feedback that chooses between plain ones and collages."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from labeling.imaging.decoding import read_image
from labeling.kinds.defects import sides
from labeling.shapes import Coordinates, rows_of
from mlworker.eafnet.canvas import PADDING, Canvas, Image
from mlworker.eafnet.detector import DetectorConfig
from mlworker.eafnet.tiling import Tile, tiles_of
from mlworker.recipe import Example
from mlworker.training import prefetched

# Collages follow a batch in which small boxes gave less than this share of the regression loss.
SMALL_SHARE = 0.1
WARPED_SHARE = 0.7
# As logarithms.
ZOOM = (-0.25, 0.35)
STRETCH = 0.1
CONTRAST = 0.35
# In grey levels, and as a share of the canvas.
BRIGHTNESS = 30
SHIFT = 0.1
# A box that a crop leaves with less than this share of its area is dropped.
LEAST_VISIBLE = 0.25
# In pixels.
LONG_PIECE = 32
# For each photograph.
EMPTY_TILES = 6
DECODING_THREADS = 4


class Scene(NamedTuple):
    image: Image
    # Left, top, right, bottom and class index.
    rows: Coordinates


class Batch(NamedTuple):
    images: Tensor
    boxes: Tensor
    # Class indexes, with -1 on the rows that pad an image's boxes.
    labels: Tensor


def read_scenes(examples: Sequence[Example], config: DetectorConfig, folder: Path, seed: int) -> list[Scene]:
    """Decode each example once. The images live in a temporary file, so they need not fit in memory."""

    def read(number: int) -> list[Scene]:
        example = examples[number]
        boxes = (rows_of(example.shapes, key, 4) for key in config.classes)
        rows = np.concatenate([np.insert(own, 4, label, axis=1) for label, own in enumerate(boxes)])
        tiles = tiles_of(read_image(example.path, example.page), config.canvas, config.tile_scale)
        return _balanced(np.random.default_rng([seed, number, 3]), [_scene_on(tile, rows) for tile in tiles])

    places = []
    with TemporaryFile(dir=folder) as file, ThreadPoolExecutor(DECODING_THREADS) as pool:
        for first in range(0, len(examples), DECODING_THREADS):
            for image, rows in chain(*pool.map(read, range(len(examples))[first : first + DECODING_THREADS])):
                places.append((file.tell(), image.shape, rows))
                file.write(image.tobytes())
        file.flush()
        store = np.asarray(np.memmap(file, np.uint8, "r"))
    return [Scene(store[at : at + math.prod(shape)].reshape(shape), rows) for at, shape, rows in places]


def _scene_on(tile: Tile, rows: Coordinates) -> Scene:
    whole = tile.from_photograph(rows[:, :4])
    boxes = whole.clip(0, np.tile(tile.image.shape[1::-1], 2))
    # A long stretch of a large defect is still that defect, however small a share of it.
    is_long = (sides(boxes).min(1) > 0) & (sides(boxes).max(1) > LONG_PIECE)
    is_visible = is_long | (sides(boxes).prod(1) > LEAST_VISIBLE * sides(whole).prod(1))
    return Scene(tile.image, np.column_stack([boxes, rows[:, 4]])[is_visible & tile.resolves(rows[:, :4])])


def _balanced(rng: Generator, scenes: Sequence[Scene]) -> list[Scene]:
    """Every tile with a defect and a few without, which would otherwise be nearly all that training sees."""
    marked = [scene for scene in scenes if len(scene.rows)]
    empty = [scene for scene in scenes if not len(scene.rows)]
    return marked + [empty[index] for index in rng.permutation(len(empty))[:EMPTY_TILES]]


@dataclass
class Feed:
    """Makes the batches. The loss reports `small_share` after each one."""

    scenes: Sequence[Scene]
    canvas: Canvas
    size: int
    seed: int
    feedback: bool
    small_share: float = 1.0

    def batches(self, done: int) -> Iterator[Batch]:
        plain, collages = (prefetched(make, done) for make in (self.plain, self.collages))
        while True:
            yield next(collages if self.feedback and self.small_share < SMALL_SHARE else plain)

    def plain(self, step: int) -> Batch:
        rng = np.random.default_rng([self.seed, step, 0])
        # Shuffled epochs, so that every example is seen equally often.
        epochs, places = np.divmod(np.arange(self.size) + step * self.size, len(self.scenes))
        orders = {
            epoch: np.random.default_rng([self.seed, epoch, 1]).permutation(len(self.scenes))
            for epoch in set(epochs)
        }
        chosen = (self.scenes[orders[epoch][place]] for epoch, place in zip(epochs, places, strict=True))
        return _stacked([varied(rng, scene, self.canvas) for scene in chosen])

    def collages(self, step: int) -> Batch:
        rng = np.random.default_rng([self.seed, step, 2])
        fours = rng.integers(len(self.scenes), size=(self.size, 4))
        return _stacked([collage([varied(rng, self.scenes[n], self.canvas) for n in four]) for four in fours])


def varied(rng: Generator, scene: Scene, canvas: Canvas) -> Scene:
    """The scene on the canvas: flipped, zoomed, shifted and relit at random."""
    size = np.array(scene.image.shape[1::-1])
    scale, middle = rng.choice([-1.0, 1.0], 2), size / 2
    if rng.random() < WARPED_SHARE:
        scale *= np.exp(rng.uniform(*ZOOM) + rng.uniform(-STRETCH, STRETCH, 2))
        middle += rng.uniform(-SHIFT, SHIFT, 2) * size
    offset = middle - scale * size / 2
    # OpenCV puts the first pixel's centre at 0 rather than 0.5.
    matrix = np.column_stack([np.diag(scale), offset + (scale - 1) / 2])
    image = cv2.warpAffine(_relit(rng, scene.image), matrix, canvas, borderValue=(PADDING,) * 3)

    whole = np.sort(scene.rows[:, :4].reshape(-1, 2, 2) * scale + offset, axis=1).reshape(-1, 4)
    boxes = whole.clip(0, np.tile(canvas, 2))
    kept = sides(boxes).prod(1) > LEAST_VISIBLE * sides(whole).prod(1)
    return Scene(np.asarray(image), np.column_stack([boxes, scene.rows[:, 4]])[kept])


def collage(four: Sequence[Scene]) -> Scene:
    """Four scenes at half size in a square of two by two."""
    height, width = (side // 2 for side in four[0].image.shape[:2])
    image = np.empty_like(four[0].image)
    rows = []
    for scene, (left, top) in zip(four, [(0, 0), (width, 0), (0, height), (width, height)], strict=True):
        image[top : top + height, left : left + width] = cv2.resize(scene.image, (width, height))
        rows.append(scene.rows * [0.5, 0.5, 0.5, 0.5, 1] + [left, top, left, top, 0])
    return Scene(image, np.concatenate(rows))


def _relit(rng: Generator, image: Image) -> Image:
    gain, mean = math.exp(rng.uniform(-CONTRAST, CONTRAST)), image[::8, ::8].mean()
    levels = (np.arange(256) - mean) * gain + mean + rng.uniform(-BRIGHTNESS, BRIGHTNESS)
    return np.asarray(cv2.LUT(image, levels.clip(0, 255).round().astype(np.uint8)))


def _stacked(scenes: Sequence[Scene]) -> Batch:
    rows = np.full((len(scenes), max(1, *(len(scene.rows) for scene in scenes)), 5), -1, np.float32)
    for padded, scene in zip(rows, scenes, strict=True):
        padded[: len(scene.rows)] = scene.rows
    table = torch.from_numpy(rows)
    return Batch(
        torch.from_numpy(np.stack([scene.image for scene in scenes])), table[..., :4], table[..., 4].long()
    )
