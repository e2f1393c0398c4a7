"""An exported release, for training and analysis."""

import os
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

import numpy as np

from labeling import formats
from labeling.errors import InputError
from labeling.formats.dataset import ROW_WIDTH, Geometry
from labeling.formats.records import Record
from labeling.imaging.decoding import read_image
from labeling.imaging.tone import to_full_scale
from labeling.kinds import kind_named
from labeling.shapes import Shapes

if TYPE_CHECKING:
    from torch import Tensor

COORDINATES = {"point": ("x", "y"), "box": ("left", "top", "right", "bottom")}


@dataclass(frozen=True)
class _Image:
    name: str
    # Its place in the export, if images were exported.
    file: str | None
    split: str
    grade: str
    shapes: Shapes

    @classmethod
    def of(cls, record: Record) -> "_Image":
        shapes = record.in_pixels(*record.image_size())
        name = (record.image or record).name.rpartition("/")[2]
        return cls(name, record.image.name if record.image else None, record.split, record.grade, shapes)


class Dataset:
    """An export in any format, as a zip or a folder. It is a map-style PyTorch dataset of `(image, target)`.

    The image is float32 from 0 to 1, of (channels, height, width). The target has `points` or `boxes` in
    pixels, and `labels`, which index `classes`.
    """

    def __init__(self, path: str | os.PathLike[str], *, kind: str = "endpoints", split: str = "") -> None:
        self._path = Path(path).absolute()
        self._geometry: Geometry = kind_named(kind).geometry
        with formats.read(self._path, self._geometry) as found:
            if found.problems:
                raise InputError(f"{found.problems[0].file}: {found.problems[0].reason}")
            if any(record.ignored for record in found.records) and not found.label_counts():
                raise InputError(
                    f"{self._path.name} is of another kind of project than {kind!r}. Give `kind`."
                )
            # From all splits, so that each numbers the classes alike.
            self.classes = list(dict.fromkeys([*found.declared, *sorted(found.label_counts())]))
            self._images = [_Image.of(record) for record in found.records if split in ("", record.split)]
            if split and not self._images:
                splits = ", ".join(sorted({record.split for record in found.records} - {""})) or "none"
                raise InputError(f"{self._path.name} has no split {split!r}. It has: {splits}.")

    def __len__(self) -> int:
        return len(self._images)

    def __getitem__(self, index: int) -> tuple["Tensor", dict[str, "Tensor"]]:
        import torch

        image = self._images[index]
        if not image.file:
            raise InputError(f"{self._path.name} was exported without its images.")
        pixels = to_full_scale(read_image(self._open(image.file)))
        channels = np.atleast_3d(pixels).transpose(2, 0, 1).astype(np.float32) / np.iinfo(pixels.dtype).max
        rows = np.concatenate([np.empty((0, ROW_WIDTH[self._geometry])), *image.shapes.values()])
        labels = [self.classes.index(label) for label, own in image.shapes.items() for _ in own]
        return torch.from_numpy(channels), {
            "points" if self._geometry == "point" else "boxes": torch.tensor(rows, dtype=torch.float32),
            "labels": torch.tensor(labels, dtype=torch.int64),
        }

    def table(self) -> list[dict[str, Any]]:
        """A row for each point or box, and one for an image that has none, as pandas takes them."""
        columns = ("label", *COORDINATES[self._geometry])
        table = []
        for image in self._images:
            about = {"image": image.name, "split": image.split, "grade": image.grade}
            marks = [(label, *row) for label, rows in image.shapes.items() for row in rows.tolist()]
            table += [
                about | dict(zip(columns, mark, strict=True)) for mark in marks or [(None,) * len(columns)]
            ]
        return table

    def _open(self, name: str) -> Path | BytesIO:
        if self._path.is_dir():
            return self._path / name
        return BytesIO(_archive(self._path, os.getpid(), self._path.stat().st_mtime_ns).read(name))


@lru_cache(maxsize=4)
def _archive(path: Path, _process: int, _version: int) -> ZipFile:
    """A data loader's workers each need their own, because forked processes share a file's position."""
    return ZipFile(path)
