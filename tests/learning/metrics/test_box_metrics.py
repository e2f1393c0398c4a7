import numpy as np
import pytest

from labeling.kinds.base import Case
from labeling.kinds.defects import KIND
from labeling.shapes import from_json

A, B, C = [0, 0, 10, 10], [20, 20, 40, 40], [60, 60, 70, 70]


def case(truth, predicted, scores=None, doubtful=None):
    scores = scores and {key: np.array(values) for key, values in scores.items()}
    return Case(from_json(truth), from_json(predicted), 100, 100, scores, from_json(doubtful or {}))


def test_a_perfect_answer_scores_one():
    perfect = case({"pits": [A], "dirt": [B]}, {"pits": [A], "dirt": [B]})
    names = ["mAP50", "mAP50-95", "precision", "recall", "AP50/dirt", "AP50/pits"]
    assert KIND.metrics([perfect]) == pytest.approx(dict.fromkeys(names, 1))
    assert KIND.is_correct(perfect)


def test_a_false_box_ranked_between_two_true_ones():
    scores = KIND.metrics([case({"pits": [A, B]}, {"pits": [B, C, A]}, {"pits": [0.5, 0.7, 0.9]})])
    # COCO samples 101 recalls: 51 at precision 1, and 50 at two thirds.
    assert scores["mAP50"] == pytest.approx((51 + 50 * 2 / 3) / 101)
    assert (scores["precision"], scores["recall"]) == pytest.approx((2 / 3, 1))


def test_a_loose_box_counts_only_at_low_overlaps():
    scores = KIND.metrics([case({"pits": [A]}, {"pits": [[0, 0, 10, 6.2]]})])
    assert (scores["mAP50"], scores["mAP50-95"]) == pytest.approx((1, 0.3))


def test_doubtful_boxes_count_for_average_precision_only():
    scores = KIND.metrics([case({"pits": [A]}, {}, doubtful={"pits": [[*A, 0.1]]})])
    assert (scores["mAP50"], scores["recall"], scores["precision"]) == (pytest.approx(1), 0, None)


def test_a_missed_class_scores_zero_and_one_without_gold_is_left_out():
    scores = KIND.metrics([case({"pits": [A], "dirt": [B]}, {"pits": [A], "holes": [B]})])
    expected = {
        "mAP50": 0.5,
        "mAP50-95": 0.5,
        "precision": 0.5,
        "recall": 0.5,
        "AP50/dirt": 0,
        "AP50/pits": 1,
    }
    assert scores == pytest.approx(expected)


def test_an_image_with_more_boxes_than_coco_allows_is_scored_in_full():
    pits = {"pits": [[x, y, x + 3, y + 3] for x in range(0, 96, 8) for y in range(0, 96, 8)]}
    assert KIND.metrics([case(pits, pits)])["mAP50"] == pytest.approx(1)


@pytest.mark.parametrize("cases", [[], [case({}, {})]])
def test_scores_without_boxes_are_undefined(cases):
    assert set(KIND.metrics(cases).values()) == {None}


@pytest.mark.parametrize("predicted", [{}, {"pits": [A, A]}, {"pits": [B]}, {"dirt": [A]}])
def test_a_missing_doubled_misplaced_or_misnamed_box_is_not_correct(predicted):
    assert not KIND.is_correct(case({"pits": [A]}, predicted))


def test_scoring_prints_nothing(capsys):
    KIND.metrics([case({"pits": [A]}, {})])
    assert capsys.readouterr().out == ""
