"""What training, routing and inspection rely on, for every kind of project."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image

from labeling.errors import InputError
from labeling.simulation import casings, radiographs
from labeling.simulation.products import Product
from mlworker import checkpoints
from mlworker.recipe import KIND_PACKAGES, Example, Plan, recipe_for

CLASSES = {"endpoints": ["anode", "cathode"], "defects": ["dirt", "foreign_objects"]}
SIMULATORS = {
    "endpoints": partial(radiographs.simulate, product=Product.small()),
    "defects": lambda seed: casings.simulate(seed, CLASSES["defects"], 160, 128),
}


class Cancelled(Exception):
    pass


@pytest.fixture(scope="module", params=KIND_PACKAGES)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def plan(kind, tmp_path_factory):
    folder, examples = tmp_path_factory.mktemp(kind), []
    for seed in range(3):
        image = SIMULATORS[kind](seed)
        Image.fromarray(image.pixels).save(folder / f"{seed}.png")
        examples.append(Example(folder / f"{seed}.png", 0, image.shapes))
    return Plan(examples, CLASSES[kind], "tiny", None, folder / "work", steps=2, options={"side": 128})


@pytest.fixture(scope="module")
def model(kind, plan):
    out = plan.workdir.with_name("model.safetensors")
    recipe_for(kind).train(plan, out, lambda step: None)
    return out


def test_a_model_file_says_what_it_is(kind, model):
    assert checkpoints.read_metadata(model).items() >= {"kind": kind, "preset": "tiny", "version": 2}.items()


def test_any_image_gets_a_well_formed_prediction(kind, model):
    pixels = np.atleast_3d(SIMULATORS[kind](9).pixels)[..., 0]
    images = [pixels, pixels.astype(np.uint16) * 16, np.dstack([pixels] * 3), pixels[:1, :1], 0 * pixels[:9]]
    predictor = recipe_for(kind).load(model)
    assert predictor.predict([]) == []
    for image, prediction in zip(images, predictor.predict(images), strict=True):
        assert 0 <= prediction.uncertainty <= 1
        assert np.isfinite(prediction.features).all()
        assert set(prediction.shapes) <= set(CLASSES[kind])
        for key, rows in prediction.shapes.items():
            corners, scores = rows.reshape(-1, 2), prediction.scores[key]
            assert ((corners >= 0) & (corners <= image.shape[1::-1])).all()
            assert len(scores) == len(rows)
            assert ((scores >= 0) & (scores <= 1)).all()


def test_a_run_continues_from_a_model_and_reports_to_its_end(kind, plan, model, tmp_path):
    steps = []
    recipe_for(kind).train(replace(plan, start=model, workdir=tmp_path), tmp_path / "next", steps.append)
    assert [(step.done, step.total) for step in steps] == [(1, 2), (2, 2)]
    before, after = checkpoints.load(model).tensors, checkpoints.load(tmp_path / "next").tensors
    assert any(not before[name].equal(after[name]) for name in before)


def test_a_cancelled_run_writes_no_model(kind, plan, tmp_path):
    def cancel(step):
        raise Cancelled

    with pytest.raises(Cancelled):
        recipe_for(kind).train(replace(plan, workdir=tmp_path), tmp_path / "model", cancel)
    assert not (tmp_path / "model").exists()


def test_a_run_resumes_from_its_checkpoint(kind, plan, model, tmp_path):
    steps = []
    recipe_for(kind).train(plan, tmp_path / "again", steps.append)
    assert steps == []
    assert recipe_for(kind).load(tmp_path / "again")


@pytest.mark.parametrize("change", [{"preset": "huge"}, {"examples": []}], ids=["unknown preset", "no gold"])
def test_an_impossible_plan_is_refused(kind, plan, change, tmp_path):
    with pytest.raises(InputError):
        recipe_for(kind).train(
            replace(plan, workdir=tmp_path, **change), tmp_path / "model", lambda step: None
        )


def test_another_kinds_model_is_refused(kind, model):
    for other in set(KIND_PACKAGES) - {kind}:
        with pytest.raises(InputError):
            recipe_for(other).load(model)
