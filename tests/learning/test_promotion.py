"""When a new model takes over, with a scripted recipe in place of a network."""

import json

import pytest

from annotation.learning.services.learning import configure
from annotation.learning.services.predictions import active_model, request_predictions
from annotation.line.services.line import save_product
from annotation.models import Action, AuditEntry, Product, SampleTag
from labeling.evaluation.promotion import GOLD_CHANCE, Outcome, Wins
from mlworker.mdcnext.model import STARTER
from tests.support.cast import Cast, plates
from tests.support.scripted_recipe import add_gold, add_pool, get, post, train, work


@pytest.fixture
def cast(db, recipe):
    """One person, whose answers are gold at once. The starter's anodes are 3 px too long."""
    recipe.starter.write_text(json.dumps({"skill": 100, "bias": 3}))
    cast = Cast(policy="one_person")
    add_gold(cast, "train", 10)
    return cast


def label_from_prelabels(cast, *difficulties, change=lambda shapes: shapes):
    for sample in add_pool(cast, *difficulties):
        sample.split = "validation"
        sample.save()
    request_predictions(cast.project)
    work()
    for _ in difficulties:
        task = cast.next("annotator1")
        cast.act("annotator1", task, "answer", shapes=change(task["prelabel"]["shapes"]))


@pytest.mark.parametrize(
    ("better", "worse", "outcome"),
    [
        (0, 0, None),
        (3, 0, None),
        (4, 0, "better"),
        (0, 4, "worse"),
        (5, 1, None),
        (6, 1, "better"),
        (2000, 1990, None),
    ],
)
def test_only_a_one_sided_result_counts(better, worse, outcome):
    assert Wins(better, worse, same=50).outcome(GOLD_CHANCE) == (outcome or Outcome.NOT_ENOUGH_EVIDENCE)


def test_a_smaller_overhang_error_wins_where_the_counts_are_equal(cast):
    add_gold(cast, "validation", 10, 11, 12, 13)
    model = train(cast)
    errors = [model["comparison"][side]["position_error_px"] for side in ("old", "new")]
    assert (model["was_promoted"], errors) == (True, [3, 0])
    assert AuditEntry.objects.get(action=Action.MODEL_IN_USE_CHANGED).after == {"model": "Model 1"}


def test_a_closer_position_does_not_make_up_for_worse_counts(cast, recipe):
    add_gold(cast, "validation", *range(10), 90)
    recipe.next_skill = 50
    assert train(cast)["decision_code"] == "not_enough_evidence"


def test_three_images_are_not_enough_evidence(cast):
    add_gold(cast, "validation", 150, 151, 152)
    model = train(cast)
    assert (model["decision_code"], get(cast, "learning/")["active"]) == ("not_enough_evidence", 0)


def test_accepted_prelabels_do_not_speak_for_the_model_that_made_them(cast):
    # Nobody noticed the missing anode on the last four.
    label_from_prelabels(cast, 10, 11, 150, 151, 152, 153)
    model = train(cast)
    assert model["decision_code"] == "not_enough_evidence"
    assert [model["comparison"][name] for name in ("accepted_prelabels", "placed_images")] == [6, 0]


def test_corrected_prelabels_speak_for_the_model_that_needs_no_correction(cast):
    label_from_prelabels(cast, 10, 11, 12)
    label_from_prelabels(
        cast, 150, 151, 152, 153, change=lambda shapes: shapes | {"anode": [*shapes["anode"], [140, 130]]}
    )
    assert train(cast)["was_promoted"]


def test_verdict_rates_follow_the_limits_when_an_admin_compares_again(cast):
    add_gold(cast, "validation", 10, 11, 12, 150, 250)
    train(cast)

    def verdicts(**limits):
        configure(cast.project, limits=limits)
        post(cast, "models/1/compare/")
        work()
        return [get(cast, "models/1/")["comparison"][side]["verdicts"] for side in ("old", "new")]

    # The true overhang is 40 px.
    assert verdicts(max_overhang=42) == [
        {"good": 5, "good_rejected": 4, "bad": 0, "bad_passed": 0, "recheck": 1},
        {"good": 5, "good_rejected": 0, "bad": 0, "bad_passed": 0, "recheck": 1},
    ]
    assert [side["bad_passed"] for side in verdicts(max_overhang=None, min_overhang=41)] == [3, 0]


def test_a_products_scale_gives_millimetres_and_a_change_of_it_is_noticed(cast):
    add_gold(cast, "validation", 10, 11)
    cell = save_product(
        Product(project=cast.project), limits={"mm_per_pixel": 0.5}, name="A", name_contains="cell"
    )
    model = train(cast)
    old = model["comparison"]["old"]
    assert (old["position_error_px"], old["position_error_mm"]) == pytest.approx((3, 1.5))
    assert not model["limits_have_changed"]
    save_product(cell, limits={"min_overhang": 41})
    assert get(cast, "models/1/")["limits_have_changed"]


def test_a_doubt_that_the_image_raises_counts_as_recheck(cast, monkeypatch):
    monkeypatch.setattr("labeling.inspection.stacks.row_shift", lambda stack, pixels: 1.0)
    add_gold(cast, "validation", 10, 11)
    assert train(cast)["comparison"]["new"]["verdicts"]["recheck"] == 2


def test_comparing_again_never_changes_the_model_in_use(cast):
    add_gold(cast, "validation", 150)
    train(cast)
    add_gold(cast, "validation", 151, 152, 153)
    post(cast, "models/1/compare/")
    work()
    assert (get(cast, "models/1/")["comparison"]["outcome"], get(cast, "learning/")["active"]) == (
        "better",
        0,
    )


def test_scores_are_broken_down_by_tag(cast):
    for sample, lot in zip(add_gold(cast, "validation", 10, 11, 250), "AAB", strict=True):
        SampleTag.objects.create(project=cast.project, sample=sample, key="lot", value=lot)
    rows = train(cast)["breakdown"]["tag"]
    assert [(row["name"], row["images"], row["metrics"]["PN-ACC"]) for row in rows] == [
        ("lot=A", 2, 1),
        ("lot=B", 1, 0),
    ]


def test_a_project_moves_to_a_new_starter_and_can_go_back(cast, recipe):
    [waiting] = add_pool(cast, 5)
    request_predictions(cast.project)
    work()
    old_shapes = waiting.predictions.get().shapes
    recipe.starter.write_text(json.dumps({"skill": 150}))
    assert get(cast, "learning/")["has_newer_starter"]

    post(cast, "models/starter/")
    work()
    assert (get(cast, "learning/")["active"], waiting.predictions.get().shapes) == (1, plates())
    assert get(cast, "models/1/")["comparison"]["old"]["name"] == "Starter"

    post(cast, "models/0/activate/")
    work()
    assert waiting.predictions.get().shapes == old_shapes != plates()


def test_the_shipped_starter_is_not_offered_to_a_project_that_has_it(cast):
    active_model(cast.project, STARTER)
    assert post(cast, "models/starter/", 409)["code"] == "no_newer_starter"
