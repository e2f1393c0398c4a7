from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from tqdm import tqdm

from annotation.management import base
from labeling.errors import InputError
from labeling.formats import write
from labeling.formats.dataset import Dataset, Item
from labeling.formats.images import png
from labeling.kinds.endpoints import KIND
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate

MOST_FRAMES = 100_000


class Command(base.Command):
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", type=Path, help="a new folder or .zip, written in PBD5K's layout")
        parser.add_argument("--count", type=int, default=100, help="how many frames (default: 100)")
        parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same frames")
        parser.add_argument(
            "--product",
            type=int,
            metavar="SEED",
            help="look-alike frames of one production line (default: another line for each frame)",
        )

    def handle(self, *, out: Path, count: int, seed: int, product: int | None, **options: Any) -> None:
        if not 1 <= count <= MOST_FRAMES:
            raise InputError(f"--count must be from 1 to {MOST_FRAMES:,}.")
        if min(seed, product or 0) < 0:
            raise InputError("A seed cannot be negative.")
        line = None if product is None else Product.random(product)
        write("pbd5k", Dataset(KIND.geometry, KIND.default_classes, _items(count, seed, line)), out)
        self.emit({"out": str(out), "images": count}, f"Wrote {count} simulated radiographs to {out}.")


def _items(count: int, seed: int, product: Product | None) -> Iterator[Item]:
    for index in tqdm(range(count), disable=None, leave=False):
        # Neighbouring seeds share no frame, so that one can make a training set and the next a test set.
        frame = simulate(seed * MOST_FRAMES + index, product)
        yield Item(
            name=f"sim_{seed}_{index:05}.png",
            width=frame.pixels.shape[1],
            height=frame.pixels.shape[0],
            shapes=frame.shapes,
            attributes=sorted(frame.attributes),
            grade=KIND.difficulty(frame.shapes, frame.attributes),
            region=frame.region,
            open_image=partial(BytesIO, png(frame.pixels)),
        )
