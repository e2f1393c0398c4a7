"""Simulated radiographs of battery cells, with their true endpoints."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from labeling.geometry.zones import AXES, Zone, clipped
from labeling.imaging.pixels import Pixels
from labeling.shapes import Coordinates, Region, Shapes
from labeling.simulation.products import Product
from labeling.simulation.scenes import compose


@dataclass(frozen=True)
class Radiograph:
    pixels: Pixels
    shapes: Shapes
    attributes: frozenset[str]
    region: Region
    direction: str
    pitch: float
    defect: str | None
    # Where the missing plate would have ended, or where the short one does.
    defect_at: Coordinates | None


def simulate(
    seed: int,
    product: Product | None = None,
    *,
    attributes: Collection[str] | None = None,
    defect: str | None = None,
) -> Radiograph:
    """A frame of `product`, or of a product of its own. The same arguments give the same frame.

    `attributes` fixes the kinds of interference, and `defect` is one of `cells.DEFECTS` or "none".
    """
    product = product or Product.random(seed)
    rng = np.random.default_rng([seed, product.seed, 3])
    scene = compose(rng, product, attributes, defect)
    pixels = turned_pixels(scene.picture(rng), product.direction)

    def turned(points: Coordinates) -> Coordinates:
        return turned_points(points, product.size, product.direction)

    shapes = {key: turned(points) for key, points in scene.shapes.items()}
    defect_at = scene.cells[0].defect_at
    return Radiograph(
        pixels=pixels,
        shapes=shapes,
        attributes=scene.attributes,
        region=clipped(Zone.around(shapes).region, pixels.shape[1], pixels.shape[0]),
        direction=product.direction,
        pitch=product.pitch,
        defect=scene.defect,
        defect_at=None if defect_at is None else turned(scene.locate(defect_at)),
    )


def turned_pixels(pixels: Pixels, direction: str) -> Pixels:
    """A picture of anodes that point right, with them pointing in `direction`."""
    along = AXES[direction][0]
    flipped = pixels[:, :: int(along.sum())]
    return (flipped if along[0] else flipped.swapaxes(0, 1)).copy()


def turned_points(points: Coordinates, size: tuple[int, int], direction: str) -> Coordinates:
    """Where `turned_pixels` takes the points of a picture of `size`."""
    axes = AXES[direction]
    return points @ axes - np.minimum(np.array(size) @ axes, 0)
