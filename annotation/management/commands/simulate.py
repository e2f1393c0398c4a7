from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from annotation.management import base
from annotation.management.progress import bar
from labeling.formats import write
from labeling.formats.dataset import Dataset, Item
from labeling.formats.images import png
from labeling.kinds.endpoints import KIND
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from labeling.wording import counted

MOST_FRAMES = 100_000
SEED = base.whole_number(0, 2**64 - 1)


class Command(base.Command):
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", type=Path, help="a new folder or .zip, written in PBD5K's layout")
        parser.add_argument(
            "--count",
            type=base.whole_number(1, MOST_FRAMES),
            default=100,
            help="how many frames (default: 100)",
        )
        parser.add_argument("--seed", type=SEED, default=0, help="the same seed gives the same frames")
        parser.add_argument(
            "--product",
            type=SEED,
            metavar="SEED",
            help="look-alike frames of one production line (default: another line for each frame)",
        )

    def handle(self, *, out: Path, count: int, seed: int, product: int | None, **options: Any) -> None:
        line = None if product is None else Product.random(product)
        write(
            "pbd5k",
            Dataset(KIND.geometry, KIND.default_classes, _items(count, seed, line), raw_images=True),
            out,
        )
        self.emit(
            {"out": str(out), "images": count}, f"Wrote {counted(count, 'simulated radiograph')} to {out}."
        )


def _items(count: int, seed: int, product: Product | None) -> Iterator[Item]:
    for index in bar(range(count)):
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
