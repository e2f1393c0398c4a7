"""Inspecting an image in this process."""

import os
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from labeling.errors import InputError
from labeling.imaging.limits import check_image_size
from labeling.imaging.sources import Entry, Page, open_file
from labeling.inspection.command import with_limits
from labeling.inspection.limits import Setup
from labeling.kinds import KIND_NAMES
from mlworker.pipeline import inspect_pages, inspect_pixels
from mlworker.recipe import Predictor
from platemark.results import Result


class LimitOptions(TypedDict, total=False):
    product: str
    mm_per_pixel: float
    anodes: int
    min_overhang: float
    max_overhang: float
    overhang_unit: Literal["px", "mm"]
    max_defects: int
    ignored_rules: tuple[str, ...]


def inspect(
    image: str | os.PathLike[str] | NDArray[Any],
    *,
    model: str | os.PathLike[str] | None = None,
    page: int | None = None,
    **limits: Unpack[LimitOptions],
) -> Result:
    """Measure and judge one image, as `platemark predict` does.

    `image` is a file, or uint8 or uint16 pixels, grey or RGB. `model` is a model file or a station file, and
    by default the starter. `page` counts from 1, and is needed when the file has several.
    """
    if unknown := limits.keys() - LimitOptions.__annotations__.keys():
        raise TypeError(f"inspect() got an unexpected keyword argument {min(unknown)!r}")
    source = (
        _checked(image)
        if isinstance(image, np.ndarray)
        else Page.chosen(Entry(Path(image).name, partial(open_file, Path(image))), page)
    )
    path = Path(model).resolve() if model else None
    predictor, setup = _load(path, path.stat().st_mtime_ns if path and path.exists() else 0)
    setup = with_limits(setup, limits)
    if isinstance(source, np.ndarray):
        return Result.of({"file": "", "page": 1} | inspect_pixels(setup, predictor, source))
    [row] = inspect_pages(setup, predictor, [source])
    if "error" in row:
        raise InputError(row["error"])
    return Result.of(row)


@lru_cache(maxsize=2)
def _load(path: Path | None, _version: int) -> tuple[Predictor, Setup]:
    """torch and ONNX Runtime are imported on demand."""
    if path and path.suffix.lower() == ".zip":
        from mlworker.export.runtime import load_station_file

        return load_station_file(path)
    from mlworker.inference import kind_of, weights_or_starter
    from mlworker.recipe import recipe_for

    setup = Setup(kind_of(path), model_name=path.name) if path else Setup(KIND_NAMES[0])
    return recipe_for(setup.kind).load(weights_or_starter(setup.kind, path)), setup


def _checked(pixels: NDArray[Any]) -> NDArray[Any]:
    if pixels.dtype not in (np.uint8, np.uint16):
        raise InputError(f"Pixels must be uint8 or uint16, not {pixels.dtype}.")
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)):
        raise InputError(f"Pixels must be (height, width) or (height, width, 3), not {pixels.shape}.")
    check_image_size(*pixels.shape[1::-1])
    # As the decoder gives them: a grey picture has one channel.
    is_grey = pixels.ndim == 3 and (pixels == pixels[..., :1]).all()
    return np.ascontiguousarray(pixels[..., 0] if is_grey else pixels)
