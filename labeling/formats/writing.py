"""Writing any format, one image at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import IO

from labeling.errors import InputError
from labeling.formats import catalogue
from labeling.formats.dataset import Dataset, Item
from labeling.formats.images import portable
from labeling.formats.names import ExportNames
from labeling.formats.output import Output, output_to
from labeling.formats.registry import format_named

CARD = "README.md"


def write(
    format_name: str,
    dataset: Dataset,
    target: Path,
    card: str = "",
    manifest: Mapping[str, object] | None = None,
) -> None:
    """Write a folder, or a zip if `target` ends so. The same dataset always gives the same bytes."""
    format = format_named(format_name, dataset.geometry)
    names, splits = ExportNames(), []
    with output_to(target, manifest) as out, out.growing(catalogue.NAME) as listing:
        listing.write(catalogue.header(dataset.has_tags))
        for split, items in groupby(dataset.items, lambda item: item.split):
            splits.append(split)
            part = out.below(split) if format.has_split_folders else out
            images = part.below(format.image_folder(split))
            format.write(part, dataset, split, _placed(dataset, items, names, images, listing))
        format.finish(out, dataset, splits)
        if card:
            out.put(CARD, card.encode())


def _placed(
    dataset: Dataset, items: Iterable[Item], names: ExportNames, images: Output, listing: IO[bytes]
) -> Iterator[Item]:
    """Each item under its exported name, with its image written."""
    for item in items:
        name = names.take(item.name)
        if item.open_image:
            try:
                with item.open_image() as file:
                    name, content = (name, file) if dataset.raw_images else portable(name, file, item.page)
                    images.put(name, content)
            except InputError as error:
                raise InputError("bad_file", "{name}: {error}", name=item.name, error=error) from error
        placed = replace(item, name=name)
        listing.write(catalogue.line(placed, item.name, dataset.has_tags))
        yield placed
