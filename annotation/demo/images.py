"""The demo's images."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from io import BytesIO

import numpy as np
from PIL import Image

from labeling.imaging.pixels import Pixels
from labeling.imaging.sources import Entry
from labeling.imaging.tone import to_8bit
from labeling.shapes import Region, Shapes
from labeling.simulation import casings, radiographs
from labeling.simulation.products import Product


@dataclass(frozen=True)
class Simulated:
    name: str
    pixels: Pixels
    truth: Shapes
    attributes: Collection[str] = ()
    region: Region | None = None

    def entry(self) -> Entry:
        file = BytesIO()
        image_format = "JPEG" if self.name.endswith(".jpg") else "PNG"
        Image.fromarray(self.pixels).save(file, image_format, compress_level=1, quality=85)
        return Entry(self.name, lambda: BytesIO(file.getvalue()))


def cell_images(count: int) -> list[Simulated]:
    """Radiographs from three production lines."""
    lines = [
        Product.random(3, anodes=22, pitch=16, shot="medium", direction="right"),
        Product.random(8, anodes=31, pitch=14, shot="close", direction="left"),
        Product.random(5, anodes=17, pitch=11, shot="long", direction="right"),
    ]
    frames = (radiographs.simulate(seed, lines[seed % len(lines)]) for seed in range(count))
    return [
        Simulated(f"cell-{number:03}.png", frame.pixels, frame.shapes, frame.attributes, frame.region)
        for number, frame in enumerate(frames, 1)
    ]


def casing_images(count: int) -> list[Simulated]:
    photos = (casings.simulate(seed) for seed in range(count))
    return [
        Simulated(f"casing-{number:03}.png", photo.pixels, photo.shapes)
        for number, photo in enumerate(photos, 1)
    ]


def spoiled_versions(image: Simulated) -> list[Simulated]:
    """Work for screening: a recompressed copy and a blank frame."""
    pixels = to_8bit(image.pixels)
    return [
        replace(image, name=image.name.replace(".png", "-copy.jpg"), pixels=pixels),
        replace(image, name="misfire.png", pixels=np.zeros_like(pixels)),
    ]
