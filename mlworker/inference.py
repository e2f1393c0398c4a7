"""Running a model file in torch, for pools, held-out gold and inspection."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from labeling.errors import InputError
from labeling.imaging.decoding import read_image
from labeling.imaging.sources import Entry, pages_of
from labeling.inspection.limits import Setup
from labeling.prediction import Prediction
from labeling.shapes import Region
from mlworker import checkpoints
from mlworker.device import default_device
from mlworker.pipeline import Batching, inspect_pages, inspect_pixels
from mlworker.recipe import KIND_PACKAGES, Predictor, RegionPredictor, recipe_for

BATCH_SIZES = {"cpu": 4, "cuda": 16}
DECODING_THREADS = {"cpu": 1, "cuda": 4}


def kind_of(weights: Path) -> str:
    """The kind of project that a model file serves."""
    if weights.suffix.lower() == ".pth":
        return "endpoints"
    kind = checkpoints.read_metadata(weights).get("kind")
    if kind not in KIND_PACKAGES:
        raise InputError("not_a_finished_model", "{name} is not a finished model.", name=weights.name)
    return str(kind)


def inspect_entries(setup: Setup, entries: Iterable[Entry], overlay: bool) -> Iterator[dict[str, Any]]:
    """A result for each page of each file, or its `file` and `page` with an `error`."""
    return inspect_pages(setup, predictor_for(setup), pages_of(entries), overlay, default_batching())


def inspect_file(setup: Setup, path: Path, page: int, overlay: bool) -> dict[str, Any]:
    """What the web process asks of its inspection process."""
    return inspect_pixels(setup, predictor_for(setup), read_image(path, page), overlay)


def predict_in_file(setup: Setup, path: Path, page: int, region: Region) -> Prediction:
    """What the web process asks for a box that someone has dragged."""
    predictor = predictor_for(setup)
    if not isinstance(predictor, RegionPredictor):
        raise InputError("no_points_in_box", "The model in use cannot find points in a box.")
    return predictor.predict_in(read_image(path, page), region)


@lru_cache(maxsize=2)
def load_predictor(kind: str, weights: Path | None, **options: Any) -> Predictor:
    return recipe_for(kind).load(weights_or_starter(kind, weights), options)


def predictor_for(setup: Setup) -> Predictor:
    return load_predictor(setup.kind, setup.weights, **setup.options)


def weights_or_starter(kind: str, weights: Path | None) -> Path:
    if not (weights := weights or recipe_for(kind).starter):
        raise InputError("no_model", "There is no model yet. Train one first.")
    return weights


def default_batching() -> Batching:
    device = "cuda" if default_device().type == "cuda" else "cpu"
    return Batching(BATCH_SIZES[device], DECODING_THREADS[device])
