import json

import numpy as np
import pytest

from labeling.evaluation.metrics.endpoints import score
from labeling.kinds.base import Case
from labeling.shapes import from_json

TURNS = {
    "right": lambda rows: rows,
    "left": lambda rows: rows * [-1, 1] + [2000, 0],
    "down": lambda rows: rows[:, ::-1],
    "up": lambda rows: rows[:, ::-1] * [1, -1] + [0, 2000],
    "shuffled": lambda rows: np.random.default_rng(0).permutation(rows),
}
TRUTH = from_json({"anode": [[100, 10], [100, 30], [100, 50]], "cathode": [[60, 20], [60, 40]]})


@pytest.mark.parametrize("turn", TURNS.values(), ids=TURNS)
def test_reproduces_the_published_scorer_in_every_direction(shared_data, turn):
    published = json.loads((shared_data / "mdcnext" / "scorer_cases.json").read_text())

    def turned(shapes):
        return {key: turn(rows) for key, rows in from_json(shapes).items()}

    scores = score(
        [
            Case(turned(c["truth"]), turned(c["predicted"]), c["width"], c["height"])
            for c in published["cases"]
        ]
    )
    assert {name: scores[name] for name in published["expected"]} == pytest.approx(
        published["expected"], rel=1e-9
    )


def test_distances_are_also_given_in_pixels():
    predicted = {"anode": TRUTH["anode"] + [3, 4], "cathode": TRUTH["cathode"] - [2, 0]}
    scores = score([Case(TRUTH, predicted, 200, 100)])
    assert [scores[name] for name in ("AL-MAE-PX", "CL-MAE-PX", "OH-MAE-PX")] == [5, 2, 5]
    assert scores["AL-MAE"] == 5 / 20_000


def test_a_metric_that_no_image_qualifies_for_is_undefined():
    scores = score([Case(TRUTH, {}, 200, 100)])
    assert (scores["AN-MAE"], scores["PN-ACC"], scores["AL-MAE"], scores["OH-MAE"]) == (3, 0, None, None)
    assert set(score([]).values()) == {None}


def test_an_image_without_plates_has_right_counts_and_no_distances():
    scores = score([Case({}, {}, 200, 100)])
    assert (scores["PN-ACC"], scores["AL-MAE"]) == (1, None)
