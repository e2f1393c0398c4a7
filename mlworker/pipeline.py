"""From images to results, with any predictor. Nothing here needs torch, so the station shares it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from PIL import Image

from labeling.errors import InputError
from labeling.imaging.pixels import Pixels
from labeling.imaging.sources import Page
from labeling.imaging.tone import to_8bit
from labeling.inspection.limits import Setup
from labeling.inspection.overlay import overlay_jpeg
from labeling.inspection.verdict import inspect
from labeling.prediction import Prediction
from mlworker.recipe import Predictor

Item = TypeVar("Item")
# The image and its prediction, or why the image could not be read.
Outcome = tuple[Pixels, Prediction] | InputError


class Batching(NamedTuple):
    size: int
    decoding_threads: int


ONE_BY_ONE = Batching(1, 1)


def predict_in_batches(
    predictor: Predictor,
    items: Iterable[Item],
    read: Callable[[Item], Pixels],
    classes: Collection[str] | None,
    batching: Batching,
) -> Iterator[tuple[Item, Outcome]]:
    """The next batch is decoded meanwhile. Marks outside `classes` are dropped."""
    remaining = iter(items)
    with ThreadPoolExecutor(batching.decoding_threads) as pool:

        def begin_batch() -> list[tuple[Item, Any]]:
            return [(item, pool.submit(_attempt, read, item)) for item in islice(remaining, batching.size)]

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


def inspect_pages(
    setup: Setup,
    predictor: Predictor,
    pages: Iterable[Page],
    overlay: bool = False,
    batching: Batching = ONE_BY_ONE,
) -> Iterator[dict[str, Any]]:
    """A result for each page, or its `file` and `page` with an `error`."""
    for page, outcome in predict_in_batches(predictor, pages, Page.pixels, setup.classes, batching):
        if isinstance(outcome, InputError):
            found = {"error": str(outcome)}
        else:
            found = _result(setup.for_frame(page.entry.name), *outcome, overlay)
        yield {"file": page.entry.name, "page": page.index + 1} | found


def inspect_pixels(
    setup: Setup, predictor: Predictor, pixels: Pixels, overlay: bool = False
) -> dict[str, Any]:
    [prediction] = predictor.predict([pixels])
    return _result(setup, pixels, _only(prediction, setup.classes), overlay)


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
