"""From images to results, with any predictor. Nothing here needs torch, so the station shares it."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple, Protocol, TypeVar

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

# Batches hold at most this many pixels, unless one image has more. Nothing is decoded ahead of that one.
BATCH_PIXELS = 40_000_000


class HasArea(Protocol):
    @property
    def area(self) -> int: ...


Item = TypeVar("Item", bound=HasArea)
Result = TypeVar("Result")


class Batching(NamedTuple):
    size: int
    decoding_threads: int


ONE_BY_ONE = Batching(1, 1)


def predict_in_batches(
    predictor: Predictor,
    items: Iterable[Item],
    read: Callable[[Item], Pixels],
    finish: Callable[[Item, Pixels, Prediction], Result],
    classes: Collection[str] | None,
    batching: Batching,
) -> Iterator[tuple[Item, Result | InputError]]:
    """What `finish` makes of each prediction, or why the image could not be read. Marks outside `classes`
    are dropped. The next batch is decoded meanwhile, and no pixels outlive their batch.
    """
    decoding = deque[list[tuple[Item, Future[Pixels | InputError]]]]()

    def finish_oldest() -> list[tuple[Item, Result | InputError]]:
        batch = [(item, future.result()) for item, future in decoding.popleft()]
        images = [pixels for _, pixels in batch if not isinstance(pixels, InputError)]
        predictions = (_only(one, classes) for one in (predictor.predict(images) if images else []))
        return [
            (item, pixels if isinstance(pixels, InputError) else finish(item, pixels, next(predictions)))
            for item, pixels in batch
        ]

    with ThreadPoolExecutor(batching.decoding_threads) as pool:
        for batch in _batches(items, batching.size):
            decoding.append([(item, pool.submit(_attempt, read, item)) for item in batch])
            while len(decoding) > (0 if batch[0].area > BATCH_PIXELS else 1):
                yield from finish_oldest()
        if decoding:
            yield from finish_oldest()


def inspect_pages(
    setup: Setup,
    predictor: Predictor,
    pages: Iterable[Page],
    overlay: bool = False,
    batching: Batching = ONE_BY_ONE,
) -> Iterator[dict[str, Any]]:
    """A result for each page, or its `file` and `page` with an `error`."""

    def judge(page: Page, pixels: Pixels, prediction: Prediction) -> dict[str, Any]:
        return _result(setup.for_frame(page.entry.name), pixels, prediction, overlay)

    for page, outcome in predict_in_batches(predictor, pages, Page.pixels, judge, setup.classes, batching):
        found = {"error": str(outcome)} if isinstance(outcome, InputError) else outcome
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


def _batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    batch: list[Item] = []
    for item in items:
        if batch and (len(batch) == size or sum(one.area for one in (*batch, item)) > BATCH_PIXELS):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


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
