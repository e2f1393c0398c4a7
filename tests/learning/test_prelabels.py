"""What happens to a pre-label between the model and the editor."""

import json

import numpy as np
import pytest

from annotation.learning.services.predictions import request_predictions
from annotation.line.services import inspection
from annotation.models import Round
from labeling.shapes import to_json
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.cast import Cast, plates
from tests.support.scripted_recipe import add_gold, add_pool, post, work


@pytest.fixture
def cast(db):
    return Cast(policy="one_person")


def prelabel(cast, *difficulties):
    added = add_pool(cast, *difficulties)
    request_predictions(cast.project)
    work()
    return added


def test_a_bias_that_blind_gold_shows_is_taken_out_of_later_prelabels(cast, recipe):
    recipe.starter.write_text(json.dumps({"skill": 100, "bias": 3}))
    prelabel(cast, *range(5))
    assert cast.label("annotator1", plates())["prelabel"]["shapes"]["anode"][0] == [143, 30]
    cast.set_policy(audit_share=1)
    for _ in range(3):
        assert cast.label("annotator1", plates())["prelabel"] is None
    cast.set_policy(audit_share=0)
    assert cast.next("annotator1")["prelabel"]["shapes"] == plates()


def test_imported_gold_shows_the_bias_once_the_model_is_scored(cast, recipe):
    recipe.starter.write_text(json.dumps({"skill": 100, "bias": 3}))
    add_gold(cast, "validation", 1, 2, 3)
    prelabel(cast, 4)
    post(cast, "models/0/activate/")
    work()
    assert cast.next("annotator1")["prelabel"]["shapes"] == plates()


def test_more_images_are_audited_until_the_bias_is_known(cast, recipe, monkeypatch):
    monkeypatch.setattr("random.random", lambda: 0.25)
    cast.set_policy(audit_share=0.1)
    prelabel(cast, *range(4))
    assert [cast.label("annotator1", plates())["prelabel"] is None for _ in range(4)] == [True] * 3 + [False]


def test_a_rare_count_is_doubted_and_opened_first_but_never_changed(cast, recipe):
    recipe.starter.write_text(json.dumps({"skill": 10}))
    add_gold(cast, "validation", *[5] * 40, 12)
    [rare] = prelabel(cast, 11)
    post(cast, "models/0/activate/")
    work()
    assert rare.predictions.get().is_confident

    prelabel(cast, *[5] * 20)
    rare.refresh_from_db()
    assert (rare.prediction.is_confident, rare.uncertainty > 0.5) == (False, True)
    assert len(rare.prediction.shapes["anode"]) == 5

    # A second product makes its count a usual one.
    prelabel(cast, *[11] * 10)
    rare.refresh_from_db()
    assert (rare.prediction.is_confident, rare.uncertainty) == (True, 11 / 256)


def test_the_editor_gets_the_attributes_that_the_model_suggests(cast, recipe):
    prelabel(cast, 5)
    assert cast.next("annotator1")["prelabel"]["attributes"] == ["clear", "P"]


def test_a_dragged_box_gets_the_starters_points(cast, request):
    request.addfinalizer(inspection._inspector.stop)
    frame = simulate(0, Product.small())
    beside = np.hstack([np.full_like(frame.pixels, np.median(frame.pixels)), frame.pixels])
    truth = {key: rows + np.array([frame.pixels.shape[1], 0]) for key, rows in frame.shapes.items()}
    points = np.concatenate(list(truth.values()))
    cast.sample(beside, prelabel={})
    task = cast.next("annotator1")
    assert task["can_suggest"]

    found = cast.act("annotator1", task, "suggest", box=[*points.max(0) + 25, *points.min(0) - 25]).json()
    for key, rows in to_json(truth).items():
        assert len(found["shapes"][key]) == len(found["scores"][key]) == len(rows)
        np.testing.assert_allclose(np.mean(found["shapes"][key], 0), np.mean(rows, 0), atol=3)
    assert cast.act("annotator1", task, "suggest", box=[-90, -90, -5, -5]).json()["reason"] == "box_too_small"


def test_a_blind_round_gets_no_points_by_any_route(cast):
    cast.set_policy(audit_share=1)
    sample, box = cast.sample(prelabel=plates()), [0, 0, 200, 300]
    task = cast.next("admin")
    assert (Round.objects.get().route, task["can_suggest"]) == ("blind", False)
    replies = (
        cast.act("admin", task, "suggest", box=box),
        cast.client("admin").post(f"/api/samples/{sample.pk}/suggest/", {"box": box}),
    )
    assert [reply.json()["code"] for reply in replies] == ["blind_round"] * 2
