"""From photographs to boxes, around a network that any runtime can supply. Nothing here needs torch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labeling.imaging.pixels import Pixels
from labeling.kinds.defects import sides
from labeling.prediction import Prediction
from labeling.shapes import Shapes
from mlworker.eafnet.canvas import Canvas, Image
from mlworker.eafnet.decoding import DECISION, Detections, decode, doubt
from mlworker.eafnet.tiling import Tile, join, tiles_of

Floats = NDArray[np.float32]
# From uint8 RGB canvases, (images, height, width, 3), to scores from 0 to 1, (images, cells, classes), boxes
# in the canvas's pixels, (images, cells, 4), and descriptors, (images, channels).
Network = Callable[[Image], tuple[Floats, Floats, Floats]]

# The axes that each view mirrors: 0 is y and 1 is x.
VIEWS = ((), (0, 1))
# On a CPU, larger passes fall out of the cache.
CPU_PASS_PIXELS = 2**19
LEAST_SIDE = 0.5


@dataclass(frozen=True)
class DetectorConfig:
    """What a model file says about how to use its network."""

    classes: list[str]
    canvas: Canvas
    # The scale of the finest tiles. None if photographs are seen whole.
    tile_scale: float | None = None
    # False if the network could not find the defects that it was trained on.
    has_learned: bool = True
    # Classes of which its training gold had no box, so that it cannot find them.
    untaught: Sequence[str] = ()

    @classmethod
    def from_metadata(cls, about: Mapping[str, Any]) -> "DetectorConfig":
        return cls(
            about["classes"],
            Canvas(*about["canvas"]),
            about.get("tile_scale"),
            about.get("has_learned", True),
            about.get("untaught", ()),
        )


@dataclass(frozen=True)
class _Seen:
    photograph: int
    tile: Tile
    found: Detections
    descriptor: Floats


class Detector:
    def __init__(
        self, network: Network, config: DetectorConfig, tta: bool = True, pass_pixels: int = CPU_PASS_PIXELS
    ) -> None:
        self.network, self.config = network, config
        # Tiles are slow enough with one view.
        self.views = VIEWS if tta and config.tile_scale is None else VIEWS[:1]
        self.tiles_a_pass = max(
            pass_pixels // (config.canvas.width * config.canvas.height * len(self.views)), 1
        )

    def predict(self, images: Sequence[Pixels]) -> list[Prediction]:
        by_photograph = groupby(self._look_at(images), key=lambda seen: seen.photograph)
        return [self._prediction(list(seen)) for _, seen in by_photograph]

    def _look_at(self, images: Sequence[Pixels]) -> Iterator[_Seen]:
        canvas = self.config.canvas
        waiting = (
            (number, tile)
            for number, pixels in enumerate(images)
            for tile in tiles_of(pixels, canvas, self.config.tile_scale)
        )
        while batch := list(islice(waiting, self.tiles_a_pass)):
            views = [canvas.pad(np.flip(tile.image, axes)) for _, tile in batch for axes in self.views]
            by_tile = (np.split(part, len(batch)) for part in self.network(np.stack(views)))
            for (number, tile), scores, boxes, descriptors in zip(batch, *by_tile, strict=True):
                yield _Seen(number, tile, self._detections(tile, scores, boxes), descriptors.mean(0))

    def _detections(self, tile: Tile, scores: Floats, boxes: Floats) -> Detections:
        size = np.tile(tile.image.shape[1::-1], 2)
        boxes = boxes.clip(0, size)
        for view, axes in zip(boxes, self.views, strict=True):
            for axis in axes:
                view[:, 1 - axis :: 2] = size[1 - axis] - view[:, 1 - axis :: 2][:, ::-1]
        found = decode(scores, boxes)
        return found._replace(boxes=tile.to_photograph(found.boxes))

    def _prediction(self, tiles: Sequence[_Seen]) -> Prediction:
        found = join([(seen.tile, seen.found) for seen in tiles])
        found = found.take(np.asarray((sides(found.boxes) >= LEAST_SIDE).all(1)))
        shown = self._by_class(found.take(found.scores >= DECISION))
        uncertainty, signals = doubt(found.scores)
        return Prediction(
            shapes={key: rows[:, :4] for key, rows in shown.items()},
            scores={key: rows[:, 4] for key, rows in shown.items()},
            uncertainty=uncertainty,
            signals=signals,
            features=tiles[-1].descriptor,
            doubtful=self._by_class(found.take(found.scores < DECISION)),
            problems=() if self.config.has_learned else ("no_skill",),
        )

    def _by_class(self, found: Detections) -> Shapes:
        """Boxes with the score as a fifth column."""
        rows = np.column_stack([found.boxes, found.scores])
        return {self.config.classes[label]: rows[found.labels == label] for label in np.unique(found.labels)}
