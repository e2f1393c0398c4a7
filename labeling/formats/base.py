"""What each label format supplies."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from labeling.formats.dataset import Dataset, Geometry, Item
from labeling.formats.files import Files
from labeling.formats.output import Output
from labeling.formats.records import Found
from labeling.shapes import DECIMALS, Coordinates


class Format(ABC):
    name: str
    title: str
    geometries: Sequence[Geometry] = ("point", "box")
    # Whether each split is a dataset in a folder of its own, for want of another way to tell them apart.
    has_split_folders = True

    @abstractmethod
    def recognises(self, files: Files) -> bool: ...

    @abstractmethod
    def read(self, files: Files, found: Found) -> None:
        """Add the records of every file in this format, each file inside `found.reading`."""

    @abstractmethod
    def write(self, out: Output, dataset: Dataset, split: str, items: Iterable[Item]) -> None:
        """Write the labels of one split, or of everything when `split` is empty, in one pass."""

    def image_folder(self, split: str) -> str:
        return "images"

    def finish(self, out: Output, dataset: Dataset, splits: Sequence[str]) -> None:  # noqa: B027
        """Write what belongs above the splits."""


def by_class(dataset: Dataset, item: Item) -> Iterator[tuple[int, str, Coordinates]]:
    """The number, label and rows of each class that an image has."""
    for number, (key, label) in enumerate(dataset.classes.items()):
        if len(rows := item.shapes.get(key, ())):
            yield number, label, np.asarray(rows, np.float64).round(DECIMALS)
