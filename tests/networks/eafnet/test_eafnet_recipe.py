from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from labeling.errors import InputError
from labeling.kinds.base import Case
from labeling.kinds.defects import KIND
from labeling.simulation.casings import simulate
from mlworker import checkpoints
from mlworker.eafnet.batches import Feed
from mlworker.eafnet.model import Model
from mlworker.eafnet.predictor import DefectPredictor
from mlworker.eafnet.recipe import RECIPE
from mlworker.recipe import Example, Plan

# One large defect and one small: the network is made for small ones.
CLASSES = ["dirt", "foreign_objects"]
WIDTH, HEIGHT = 210, 170


def casing(seed):
    return simulate(seed, [CLASSES, CLASSES[:1], CLASSES[1:], []][seed % 4], WIDTH, HEIGHT)


def train(plan, name="model"):
    out = plan.workdir / f"{name}.safetensors"
    RECIPE.train(plan, out, lambda step: None)
    return out


def scored(predictor):
    casings = [casing(seed) for seed in range(1000, 1016)]
    predictions = predictor.predict([each.pixels for each in casings])
    return KIND.metrics(
        [
            Case(each.shapes, seen.shapes, WIDTH, HEIGHT, seen.scores, seen.doubtful)
            for each, seen in zip(casings, predictions, strict=True)
        ]
    )


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("casings")
    found = []
    for seed in range(48):
        photo = casing(seed)
        Image.fromarray(photo.pixels).save(folder / f"{seed}.bmp")
        found.append(Example(folder / f"{seed}.bmp", 0, photo.shapes))
    return found


@pytest.fixture
def plan(examples, tmp_path):
    return Plan(examples, CLASSES, "tiny", None, tmp_path, steps=3, options={"side": 128, "batch": 4})


@pytest.fixture(scope="module")
def trained(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    return train(Plan(examples, CLASSES, "tiny", None, folder, steps=200, options={"side": 128, "batch": 8}))


@pytest.mark.parametrize("tta", [True, False])
def test_a_run_learns_to_find_defects_on_new_casings(trained, tta):
    scores = scored(RECIPE.load(trained, {"tta": tta}))
    assert scores["mAP50"] > 0.7
    assert scores["recall"] > 0.5


def test_a_file_says_when_its_model_has_learned_nothing(trained, plan):
    problems = [RECIPE.load(path).predict([casing(0).pixels])[0].problems for path in (trained, train(plan))]
    assert problems == [(), ("no_skill",)]


def test_the_tuned_path_finds_what_the_plain_network_finds(trained):
    pixels = [casing(1000).pixels]
    [plain], [tuned] = (
        DefectPredictor(Model.load(trained), tuned=on).predict(pixels) for on in (False, True)
    )
    # Only the surest of each class: a box near the decision may fall on either side of it.
    for key in CLASSES:
        np.testing.assert_allclose(tuned.shapes[key][0], plain.shapes[key][0], atol=1)
        np.testing.assert_allclose(tuned.scores[key][0], plain.scores[key][0], atol=0.04)


def test_a_later_run_keeps_what_was_learned_when_a_class_is_added(trained, plan):
    classes = ["holes", *reversed(CLASSES)]
    later = train(replace(plan, start=trained, classes=classes, steps=20))
    assert checkpoints.read_metadata(later)["classes"] == classes
    assert scored(RECIPE.load(later))["mAP50"] > 0.5


def test_the_attention_can_be_switched_off_between_runs(trained, plan):
    later = train(replace(plan, start=trained, options=plan.options | {"attention": False}))
    assert not checkpoints.load(later).part("attention")
    assert checkpoints.load(trained).part("attention")
    assert len(RECIPE.load(later).predict([casing(0).pixels])) == 1


@pytest.mark.parametrize("feedback", [True, False])
def test_large_boxes_bring_collages_unless_the_feedback_is_off(plan, feedback, monkeypatch):
    made = []
    monkeypatch.setattr(Feed, "collages", lambda feed, step: made.append(step) or feed.plain(step))
    large = [replace(each, shapes={"dirt": np.array([[20.0, 20, 190, 150]])}) for each in plan.examples]
    train(replace(plan, examples=large, options=plan.options | {"feedback": feedback}))
    assert bool(made) == feedback


def test_a_run_of_only_sound_casings_gives_a_model_that_finds_nothing(plan):
    sound = [each for each in plan.examples if not each.shapes][:1]
    model = train(replace(plan, examples=sound))
    assert all(tensor.isfinite().all() for tensor in checkpoints.load(model).tensors.values())
    assert RECIPE.load(model).predict([casing(3).pixels])[0].shapes == {}


def test_any_image_gets_boxes_that_the_kind_accepts(trained):
    colour = casing(1000).pixels
    images = [
        colour,
        colour[..., 1],
        colour.astype(np.uint16) * 16,
        colour.transpose(1, 0, 2),
        colour[:1, :1],
        colour[:2],
    ]
    for pixels, seen in zip(images, RECIPE.load(trained).predict(images), strict=True):
        KIND.validate(seen.shapes, CLASSES, *pixels.shape[1::-1])
        assert 0 <= seen.uncertainty <= 1
        assert np.isfinite(seen.features).all()


def test_another_kind_of_model_is_refused(tmp_path):
    checkpoints.save(tmp_path / "plates.safetensors", {"weight": torch.zeros(1)}, {"kind": "endpoints"})
    with pytest.raises(InputError, match="not a model of casing defects"):
        RECIPE.load(tmp_path / "plates.safetensors")
