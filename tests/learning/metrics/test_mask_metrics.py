import sys

import numpy as np
import pytest

from labeling.evaluation.metrics.masks import METRICS, score
from labeling.kinds.base import Case

TRUTH = {
    "anode": np.array([[200.0, y] for y in (40, 80, 120)]),
    "cathode": np.array([[120.0, y] for y in (60, 100)]),
}


def test_a_perfect_prediction_scores_perfectly():
    scores = score([Case(TRUTH, TRUTH, 300, 200)])
    assert list(scores) == list(METRICS)
    assert [scores[name] for name in ("BER", "MAE")] == [0, 0]
    assert min(scores[name] for name in METRICS[:8]) > 0.99


def test_a_missing_polarity_halves_the_overlap():
    scores = score([Case(TRUTH, {"anode": TRUTH["anode"]}, 300, 200)])
    assert [scores[name] for name in ("mIoU", "mDice", "BER")] == pytest.approx([0.5, 0.5, 0.25])


def test_without_plates_nothing_is_defined():
    assert set(score([Case({}, {}, 300, 200)]).values()) == {None}


def test_without_the_extra_there_are_no_mask_metrics(monkeypatch):
    monkeypatch.setitem(sys.modules, "py_sod_metrics", None)
    assert score([Case(TRUTH, TRUTH, 300, 200)]) == {}
