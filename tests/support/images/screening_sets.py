"""The folders that screening is measured on. A copy of `NAME.ext` is `NAME~HOW.png`."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.imaging.decoding import read_image
from labeling.imaging.tone import to_grey
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.images.alterations import ALTERATIONS, Image
from tests.support.images.spoiling import Box, Change
from tests.support.paths import DATA

REAL = DATA / "xray" / "img"
# No tabs, trays or other clutter, which would tell the frames apart.
LINE = replace(
    Product.random(7, anodes=20, pitch=9.0, shot="close", direction="right"),
    size=(400, 300),
    bits=8,
    interference_rate=0.0,
)


def origin(name: str) -> str:
    return Path(name).stem.partition("~")[0]


def change(name: str) -> str:
    return Path(name).stem.partition("~")[2]


def real_frames() -> Iterator[tuple[Path, Image, Box]]:
    for path in sorted(REAL.iterdir()):
        mask = read_image(REAL.with_name("crop_mask") / f"{path.stem}.png")
        x, y, width, height = cv2.boundingRect((to_grey(mask) > 0.5).astype(np.uint8))
        yield path, (255 * to_grey(read_image(path))).round().astype(np.uint8), (x, y, x + width, y + height)


def write_real_with_copies(folder: Path, copies_each: int) -> None:
    rng, alterations = np.random.default_rng(0), cycle(ALTERATIONS.items())
    for path, image, _ in real_frames():
        shutil.copy(path, folder)
        for how, alter in (next(alterations) for _ in range(copies_each)):
            _save(folder / f"{path.stem}~{how}.png", alter(image, rng))


def write_line(folder: Path, frames: int) -> None:
    """Distinct cells of one product, and a copy of every tenth."""
    rng, alterations = np.random.default_rng(1), cycle(ALTERATIONS.items())
    for seed in range(frames):
        image = simulate(seed, LINE).pixels.astype(np.uint8)
        _save(folder / f"cell{seed}.png", image)
        if seed % 10 == 0:
            how, alter = next(alterations)
            _save(folder / f"cell{seed}~{how}.png", alter(image, rng))


def write_changed(folder: Path, groups: Sequence[Sequence[Change]], every_way: bool) -> None:
    """Each real frame changed in one way of each group, by turns, or in every way."""
    rng = np.random.default_rng(2)
    for number, (path, image, zone) in enumerate(real_frames()):
        for group in groups:
            for alter in group if every_way else [group[number % len(group)]]:
                _save(folder / f"{path.stem}~{alter.__name__}.png", alter(image, zone, rng))


def _save(path: Path, image: NDArray) -> None:
    cv2.imwrite(str(path), image, [cv2.IMWRITE_PNG_COMPRESSION, 1])
