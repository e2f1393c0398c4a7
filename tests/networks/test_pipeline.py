"""How many decoded images a run of predictions holds at once."""

import weakref
from types import SimpleNamespace

import numpy as np
import pytest

from labeling.errors import InputError
from labeling.prediction import Prediction
from mlworker.pipeline import BATCH_PIXELS, Batching, predict_in_batches


@pytest.mark.parametrize(
    ("area", "batches", "most_held"), [(1, [3, 4, 1], 8), (BATCH_PIXELS + 1, [1] * 8, 1)]
)
def test_large_images_are_predicted_one_at_a_time_and_all_keep_their_order(area, batches, most_held):
    decoded, sizes, held = [], [], []

    def read(item):
        if item.number == 2:
            raise InputError("It is damaged.")
        decoded.append(weakref.ref(pixels := np.full((2, 2), item.number)))
        return pixels

    def predict(images):
        sizes.append(len(images))
        held.append(sum(image() is not None for image in decoded))
        return [Prediction({}, {}, uncertainty=int(image[0, 0])) for image in images]

    items = [SimpleNamespace(number=number, area=area) for number in range(9)]
    outcomes = predict_in_batches(
        SimpleNamespace(predict=predict),
        items,
        read,
        lambda *found: found[2].uncertainty,
        None,
        Batching(4, 1),
    )
    assert [str(outcome) for _, outcome in outcomes] == [*"01", "It is damaged.", *"345678"]
    assert sizes == batches
    assert max(held) <= most_held
