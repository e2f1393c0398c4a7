"""What an export is made from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO, Literal

from labeling.shapes import Region, Shapes

Geometry = Literal["point", "box"]
ROW_WIDTH = {"point": 2, "box": 4}
GRADES = ("regular", "difficult", "tough")


@dataclass(frozen=True, slots=True)
class Item:
    """One labeled image."""

    name: str
    width: int
    height: int
    shapes: Shapes
    attributes: Sequence[str] = ()
    split: str = ""
    grade: str = ""
    # The endpoint zone, if known.
    region: Region | None = None
    # The original file, its hash, and the page of it that is this image. Without it, only labels are written.
    open_image: Callable[[], BinaryIO] | None = None
    sha256: str = ""
    page: int = 0
    tags: Sequence[str] = ()

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0]


@dataclass(frozen=True)
class Dataset:
    geometry: Geometry
    # Class key -> the label to write.
    classes: Mapping[str, str]
    # Read once. The items of one split must come together.
    items: Iterable[Item]
    # Whether PBD5K gets the crops and masks of its training layout.
    crops: bool = False
    # Whether any item has tags. Without any, the catalogue has no column for them.
    has_tags: bool = False
    # Whether images are written as they are, and not converted so that every tool sees the same pixels.
    raw_images: bool = False
