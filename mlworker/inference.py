"""Running a model file on image files, for pools, held-out gold and inspection."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image

from labeling.errors import InputError
from labeling.imaging.decoding import read_image
from labeling.imaging.pixels import Pixels
from labeling.imaging.sources import Entry, Page, pages_of
from labeling.imaging.tone import to_8bit
from labeling.inspection.overlay import overlay_jpeg
from labeling.inspection.verdict import Setup, inspect
from labeling.prediction import Prediction
from mlworker import checkpoints
from mlworker.device import default_device
from mlworker.recipe import RECIPE_MODULES, Predictor, recipe_for

Item = TypeVar("Item")
# The image and its prediction, or why the image could not be read.
Outcome = tuple[Pixels, Prediction] | InputError

BATCH_SIZES = {"cpu": 4, "cuda": 16}
DECODING_THREADS = {"cpu": 1, "cuda": 4}


def kind_of(weights: Path) -> str:
    """The kind of project that a model file serves."""
    if weights.suffix.lower() == ".pth":
        return "endpoints"
    kind = checkpoints.read_metadata(weights).get("kind")
    if kind not in RECIPE_MODULES:
        raise InputError(f"{weights.name} is not a finished model.")
    return str(kind)


def predict_each(
    predictor: Predictor,
    items: Iterable[Item],
    read: Callable[[Item], Pixels],
    classes: Collection[str] | None = None,
) -> Iterator[tuple[Item, Outcome]]:
    """Predict in batches, decoding the next one meanwhile. Marks outside `classes` are dropped."""
    device = "cuda" if default_device().type == "cuda" else "cpu"
    remaining = iter(items)
    with ThreadPoolExecutor(DECODING_THREADS[device]) as pool:

        def begin_batch() -> list[tuple[Item, Any]]:
            return [
                (item, pool.submit(_attempt, read, item)) for item in islice(remaining, BATCH_SIZES[device])
            ]

        ahead = begin_batch()
        while ahead:
            batch, ahead = [(item, decoding.result()) for item, decoding in ahead], begin_batch()
            images = [pixels for _, pixels in batch if not isinstance(pixels, InputError)]
            predictions = iter(predictor.predict(images) if images else [])
            for item, pixels in batch:
                if isinstance(pixels, InputError):
                    yield item, pixels
                else:
                    yield item, (pixels, _only(next(predictions), classes))


def inspect_entries(setup: Setup, entries: Iterable[Entry], overlay: bool) -> Iterator[dict[str, Any]]:
    """A result for each page of each file, or its `file` and `page` with an `error`."""
    for page, outcome in predict_each(_predictor_for(setup), pages_of(entries), Page.pixels, setup.classes):
        found = (
            {"error": str(outcome)} if isinstance(outcome, InputError) else _result(setup, *outcome, overlay)
        )
        yield {"file": page.entry.name, "page": page.index + 1} | found


def inspect_file(setup: Setup, path: Path, page: int, overlay: bool) -> dict[str, Any]:
    """What the web process asks of its inspection process."""
    pixels = read_image(path, page)
    [prediction] = _predictor_for(setup).predict([pixels])
    return _result(setup, pixels, _only(prediction, setup.classes), overlay)


@lru_cache(maxsize=2)
def load_predictor(kind: str, weights: Path | None, **options: Any) -> Predictor:
    recipe = recipe_for(kind)
    weights = weights or recipe.starter
    if weights is None:
        raise InputError("There is no model yet. Run a training round first.")
    return recipe.load(weights, options)


def _predictor_for(setup: Setup) -> Predictor:
    return load_predictor(setup.kind, setup.weights, **setup.options)


def _result(setup: Setup, pixels: Pixels, prediction: Prediction, overlay: bool) -> dict[str, Any]:
    result = {"width": pixels.shape[1], "height": pixels.shape[0]} | inspect(setup, prediction, pixels)
    if overlay:
        result["overlay"] = overlay_jpeg(Image.fromarray(to_8bit(pixels)), result)
    return result


def _attempt(read: Callable[[Item], Pixels], item: Item) -> Pixels | InputError:
    try:
        return read(item)
    except InputError as error:
        return error


def _only(prediction: Prediction, classes: Collection[str] | None) -> Prediction:
    def kept(by_class: Mapping[str, Any]) -> dict[str, Any]:
        return {key: rows for key, rows in by_class.items() if classes is None or key in classes}

    return replace(
        prediction,
        shapes=kept(prediction.shapes),
        scores=kept(prediction.scores),
        doubtful=kept(prediction.doubtful),
    )
