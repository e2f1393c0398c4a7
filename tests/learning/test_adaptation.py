"""Learning from the pool, before there is gold."""

import pytest

from annotation.learning.queries.pool import frames_to_check_on
from annotation.learning.services.learning import configure
from annotation.learning.services.predictions import request_predictions
from annotation.learning.services.training import start_due_training
from tests.support.scripted_recipe import add_gold, add_pool, get, post, train, work


def add_cells(cast, number, difficulty=150):
    add_pool(cast, *[difficulty] * number)
    request_predictions(cast.project)
    work()


def test_without_gold_a_model_takes_over_by_frames_that_it_did_not_train_on(cast, recipe):
    add_cells(cast, 15)
    model = train(cast)
    [plan], sides = recipe.plans, model["comparison"]
    assert (model["was_promoted"], model["unlabeled_count"], plan.examples) == (True, len(plan.unlabeled), [])
    assert len({frame.path for frame in [*plan.unlabeled, *recipe.checked]}) == 15
    assert (sides["new"]["unstable_frames"], sides["old"]["unstable_frames"]) == (0, len(recipe.checked))


@pytest.mark.parametrize(
    ("traits", "code"),
    [
        ({"defects_found": 9}, "not_enough_evidence"),
        ({"defects_found": 6}, "worse"),
        ({"skill": 100}, "not_enough_evidence"),
    ],
)
def test_a_model_that_hides_a_defect_or_gains_nothing_stays_out(cast, recipe, traits, code):
    add_cells(cast, 15)
    recipe.next_traits = traits
    assert (train(cast)["decision_code"], get(cast, "learning/")["active"]) == (code, 0)


def test_gold_that_leans_against_a_model_outweighs_its_stability(cast, recipe):
    add_cells(cast, 15)
    add_gold(cast, "validation", 10)
    recipe.next_traits = {"bias": 3}
    assert train(cast)["decision_code"] == "not_enough_evidence"


def test_a_project_adapts_by_itself_each_time_its_pool_has_doubled(cast, recipe):
    runs = []
    for added in (15, 25, 10, 50):
        add_cells(cast, added)
        start_due_training()
        work()
        runs.append(len(recipe.plans))
    assert runs == [0, 1, 1, 2]


def test_a_project_without_a_model_cannot_adapt(cast, recipe):
    configure(cast.project, uses_starter=False)
    add_cells(cast, 15)
    assert post(cast, "models/", 400)["reason"] == "too_little_gold"


def test_the_frames_of_one_cell_stay_on_one_side(cast, recipe):
    for number, sample in enumerate(add_pool(cast, *range(24))):
        sample.serial = f"SN{number // 3}"
        sample.save()
    train(cast)
    [model] = cast.project.trained_models.filter(origin="trained")
    sides = model.unlabeled, frames_to_check_on(cast.project)
    trained, checked = (
        {sample.serial for sample in cast.project.samples.filter(pk__in=ids)} for ids in sides
    )
    assert (len(trained), len(checked), trained & checked) == (5, 3, set())
