"""Cutting a large photograph into tiles, and joining what was found on them. Nothing here needs torch.

Small defects are seen on overlapping tiles at the model's own scale. Large ones are seen on coarser levels,
the last of which is the whole photograph.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labeling.imaging.pixels import Pixels
from labeling.kinds.defects import sides
from labeling.shapes import Coordinates
from mlworker.eafnet.canvas import LEAST_DEFECT, Canvas, Image, scaled
from mlworker.eafnet.decoding import DECISION, MOST_BOXES, Detections

# The least share of a tile that its neighbour also shows.
OVERLAP = 1 / 8
LEVEL_RATIO = 4
# A box that comes this many pixels near to an edge where the photograph goes on may be only a piece.
EDGE_MARGIN = 4
# Two tiles show the same defect if this share of the smaller box lies in the larger.
SAME_DEFECT_SHARE = 0.5


@dataclass(frozen=True)
class Tile:
    # No larger than the canvas.
    image: Image
    # Left, top, right and bottom of what it shows, and of the whole, in the photograph's pixels.
    window: Coordinates
    frame: Coordinates
    # Whether a finer level shows the same place.
    is_coarse: bool

    @property
    def zoom(self) -> Coordinates:
        """The tile's pixels for one of the photograph's, for each edge of a box."""
        return np.tile(self.image.shape[1::-1] / sides(self.window), 2)

    def from_photograph(self, boxes: Coordinates) -> Coordinates:
        return (boxes - np.tile(self.window[:2], 2)) * self.zoom

    def to_photograph(self, boxes: Coordinates) -> Coordinates:
        return (boxes / self.zoom + np.tile(self.window[:2], 2)).clip(0, np.tile(self.frame[2:], 2))

    def resolves(self, boxes: Coordinates) -> NDArray[np.bool_]:
        """Which of the photograph's boxes are large enough here. The others are left to a finer level."""
        return np.asarray(sides(boxes * self.zoom).max(1) >= LEAST_DEFECT * self.is_coarse)

    def cuts(self, boxes: Coordinates) -> NDArray[np.bool_]:
        """Which of the photograph's boxes may go on beyond this tile."""
        is_near = np.abs(boxes - self.window) * self.zoom < EDGE_MARGIN
        return np.asarray((is_near & ~np.isclose(self.window, self.frame)).any(1))


def tiles_of(pixels: Pixels, canvas: Canvas, scale: float | None) -> Iterator[Tile]:
    """The tiles from `scale` down, and last the whole photograph. Without a scale, only that."""
    frame = np.array([0.0, 0.0, *pixels.shape[1::-1]])
    if scale is None:
        yield Tile(canvas.fit(pixels), frame, frame, is_coarse=False)
        return
    whole_scale, is_coarse = min(*np.divide(canvas, frame[2:]), scale), False
    image = scaled(pixels, scale)
    while scale > whole_scale:
        height, width = image.shape[:2]
        for top in _starts(height, canvas.height):
            for left in _starts(width, canvas.width):
                part = image[top : top + canvas.height, left : left + canvas.width]
                corners = np.array([left, top, left + part.shape[1], top + part.shape[0]])
                yield Tile(part, corners * np.tile(frame[2:] / (width, height), 2), frame, is_coarse)
        finer, scale, is_coarse = scale, max(scale / LEVEL_RATIO, whole_scale), True
        image = scaled(image, scale / finer)
    yield Tile(image[: canvas.height, : canvas.width], frame, frame, is_coarse)


def join(found: Sequence[tuple[Tile, Detections]]) -> Detections:
    """One box for each defect, from each tile's detections in the photograph's pixels."""
    if len(found) == 1:
        return found[0][1]
    found = [(tile, own.take(tile.resolves(own.boxes))) for tile, own in found]
    every = Detections.joined(own for _, own in found)
    is_piece = np.concatenate([tile.cuts(own.boxes) for tile, own in found])
    source = np.repeat(np.arange(len(found)), [len(own.scores) for _, own in found])

    boxes, kept = every.boxes.copy(), np.empty(0, np.intp)
    # A doubtful box never displaces one that is shown, and a piece never displaces a whole.
    for row in np.lexsort((-every.scores, is_piece, every.scores < DECISION)):
        others = kept[(every.labels[kept] == every.labels[row]) & (source[kept] != source[row])]
        shared = _shared_area(boxes[others], boxes[row])
        neighbours = others[(shared > 0) & is_piece[others]]
        smaller = np.minimum(sides(boxes[others]).prod(1), sides(boxes[row]).prod())
        if len(neighbours) and is_piece[row] and every.scores[row] >= DECISION:
            # A thin scratch fades on the coarser levels, so its pieces are all that is seen of it.
            pieces = boxes[[*neighbours, row]]
            boxes[neighbours[0]] = [*pieces[:, :2].min(0), *pieces[:, 2:].max(0)]
            kept = kept[~np.isin(kept, neighbours[1:])]
        elif not (shared > SAME_DEFECT_SHARE * smaller).any():
            kept = np.append(kept, row)
        if len(kept) == MOST_BOXES:
            break
    return every._replace(boxes=boxes).take(kept[np.argsort(-every.scores[kept], kind="stable")])


def _starts(length: int, side: int) -> list[int]:
    """Where evenly spaced tiles begin, so that the last ends with the image."""
    spare = max(length - side, 0)
    return [round(at) for at in np.linspace(0, spare, math.ceil(spare / (side * (1 - OVERLAP))) + 1)]


def _shared_area(boxes: Coordinates, box: Coordinates) -> Coordinates:
    return (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(1)
