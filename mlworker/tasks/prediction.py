"""Pre-labeling the pool."""

from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any

from django.core.files.storage import default_storage

from annotation.files import storage
from annotation.files.originals import read_original
from annotation.jobs.run import Run
from annotation.learning.queries.learning import current_classes
from annotation.learning.services import predictions, usual_counts
from annotation.models import Sample, TrainedModel
from labeling.errors import InputError
from labeling.imaging.pixels import Pixels
from labeling.messages import phrase
from labeling.prediction import Prediction
from mlworker.inference import default_batching, load_predictor
from mlworker.pipeline import Result, predict_in_batches
from mlworker.recipe import Example, recipe_for

STORED_TOGETHER = 16


def predict_pool(run: Run) -> dict[str, Any]:
    model = model_in_use(run)
    if model is None:
        return {"predicted": 0, "unreadable": []}
    # In the order in which they would open, so that annotators get the new pre-labels first.
    waiting = predictions.unpredicted(run.project, model)
    unreadable: list[str] = []
    samples = list(waiting.only("name", "file", "page", "width", "height"))
    stream = predict_samples(run, model, samples, lambda sample, _, found: (sample.pk, found), unreadable)
    predicted = 0
    while batch := dict(islice(stream, STORED_TOGETHER)):
        with run.transaction():
            stored = predictions.record(model, batch)
        if stored is None:
            break  # whatever replaced the model has queued its own job
        predicted += stored
    usual_counts.weigh(model)
    predictions.rerank(model)
    return {"model": model.number, "predicted": predicted, "unreadable": unreadable[:100]}


def model_in_use(run: Run) -> TrainedModel | None:
    return predictions.active_model(run.project, recipe_for(run.project.kind_name).starter)


def predict_samples(
    run: Run,
    model: TrainedModel,
    samples: list[Sample],
    finish: Callable[[Sample, Pixels, Prediction], Result],
    unreadable: list[str],
) -> Iterator[Result]:
    """Predict with progress. An image that cannot be read is named in `unreadable`, and the rest go on."""
    if not samples:
        return
    predictor = load_predictor(run.project.kind_name, storage.local_path(model.file), **model.options)
    outcomes = predict_in_batches(
        predictor, samples, _pixels, finish, current_classes(run.project), default_batching()
    )
    for done, (sample, outcome) in enumerate(outcomes, 1):
        run.progress(done, len(samples), phrase("{name} is predicting", name=model.name))
        if isinstance(outcome, InputError):
            unreadable.append(phrase("{name}: {cause}", name=sample.name, cause=outcome))
        else:
            yield outcome


def unlabeled_examples(run: Run, ids: Collection[int]) -> list[Example]:
    """Those that have not been set aside or lost meanwhile."""
    kept = run.project.samples.filter(pk__in=ids).exclude(state=Sample.State.SET_ASIDE).order_by("id")
    examples = []
    for done, (file, page) in enumerate(kept.values_list("file", "page")):
        run.progress(done, len(ids), phrase("Fetching images"))
        if default_storage.exists(file):
            examples.append(Example(storage.local_path(file), page, {}))
    return examples


def _pixels(sample: Sample) -> Pixels:
    return read_original(sample.file, sample.page)
