from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from labeling.errors import InputError
from labeling.geometry.stack import Stack
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from mlworker import checkpoints, pretrained
from mlworker.mdcnext import rounds
from mlworker.mdcnext.lessons import Lessons
from mlworker.mdcnext.presets import TINY
from mlworker.mdcnext.recipe import RECIPE
from mlworker.recipe import Example, Plan

PRODUCT = Product.small()
FRAME = simulate(101, PRODUCT)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("gold"), []
    for seed in range(8):
        frame = simulate(seed, PRODUCT)
        Image.fromarray(frame.pixels).save(folder / f"{seed}.png")
        found.append(Example(folder / f"{seed}.png", 0, frame.shapes))
    return found


def trained(folder, examples, preset, start, steps):
    plan = Plan(examples, ["anode", "cathode"], preset, start, folder / "work", steps)
    RECIPE.train(plan, folder / "model", lambda step: None)
    return folder / "model"


@pytest.mark.parametrize(
    "options",
    [{}, {"decoder": "threshold"}, {"tta": True}, {"precision": "bfloat16"}],
    ids=str,
)
def test_the_starter_finds_every_endpoint_in_order(options):
    [prediction] = RECIPE.load(RECIPE.starter, options).predict([FRAME.pixels])
    for key, points in Stack.of(FRAME.shapes).shapes.items():
        np.testing.assert_allclose(prediction.shapes[key], points, atol=FRAME.pitch)


def test_four_scan_directions_are_a_setting():
    crop = np.random.default_rng(0).random((1, 64, 64), np.float32)
    one, four = (RECIPE.load(RECIPE.starter, {"scan_directions": n}).run(crop)[0] for n in (1, 4))
    assert not torch.allclose(one, four, atol=1e-3)
    with pytest.raises(InputError, match="scan_directions cannot be 2"):
        RECIPE.load(RECIPE.starter, {"scan_directions": 2})


def test_a_close_call_in_bfloat16_is_run_again_in_float32(monkeypatch):
    predictor, precisions = RECIPE.load(RECIPE.starter, {"decoder": "threshold"}), []

    def forward(inputs, bfloat16):
        precisions.append((bfloat16, len(inputs)))
        return inputs.repeat(1, 2, 1, 1), torch.zeros(len(inputs), 1)

    monkeypatch.setattr(predictor, "bfloat16", True)
    monkeypatch.setattr(predictor, "_forward", forward)
    logits = np.full((3, 32, 32), -9, np.float32)
    logits[:, 16, 16] = (5, 0.1, -5)
    predictor.run(logits)
    assert precisions == [(True, 3), (False, 1)]


def test_a_round_learns_where_a_project_puts_its_points(examples, tmp_path, monkeypatch):
    """These annotators mark cathodes further in than the simulator does."""
    monkeypatch.setitem(rounds.ON_CPU, "compact", rounds.ON_CPU["tiny"])
    shift = np.array([-0.4 * PRODUCT.pitch, 0])
    gold = [replace(e, shapes=e.shapes | {"cathode": e.shapes["cathode"] + shift}) for e in examples]
    model = trained(tmp_path, gold, "compact", RECIPE.starter, steps=50)
    before, after = (RECIPE.load(path).predict([FRAME.pixels])[0] for path in (RECIPE.starter, model))
    wanted = np.median(FRAME.shapes["cathode"][:, 0]) + shift[0]
    errors = [abs(np.median(found.shapes["cathode"][:, 0]) - wanted) for found in (before, after)]
    assert errors[1] < errors[0] / 2
    assert len(after.shapes["anode"]) == PRODUCT.anodes

    old, new = checkpoints.load(RECIPE.starter).tensors, checkpoints.load(model).tensors
    for name in ("zone.mask.weight", "points.prompt_shares"):
        assert not old[name].float().equal(new[name])


def test_without_a_model_or_a_download_a_round_starts_from_random_weights(
    examples, tmp_path, monkeypatch, caplog
):
    def offline(name):
        raise pretrained.WeightsUnavailable("No network.")

    monkeypatch.setattr(pretrained, "weights_file", offline)
    assert (
        checkpoints.read_metadata(trained(tmp_path, examples, "compact", None, 1))["began_from"] == "random"
    )
    assert "No network." in caplog.text


def test_prompts_come_from_pure_images_or_else_from_untagged_ones(examples, tmp_path):
    def pure(*tags):
        tagged = [
            replace(e, attributes=frozenset(tag.split())) for e, tag in zip(examples, tags, strict=False)
        ]
        lessons = Lessons(tagged, TINY, 2, 128, 0, tmp_path)
        return [lessons.golds.index(gold) for gold in lessons.pure]

    assert pure("TRI", "clear", "clear P") == [2]
    assert pure("TRI", "clear", "") == [1, 2]
    assert pure("TRI", "SI") == [0, 1]


def test_odd_gold_is_learned_from_or_passed_over(examples, tmp_path):
    """One plate of each kind, points in the frame's corners, and images with nothing to orient them."""
    odd = [
        {"anode": np.array([[50.0, 50]]), "cathode": np.array([[50.0, 50]])},
        {"anode": np.array([[0.0, 0], [256, 192]]), "cathode": np.array([[256.0, 0]])},
        {"anode": examples[0].shapes["anode"]},
        {},
    ]
    model = trained(
        tmp_path, [replace(examples[0], shapes=shapes) for shapes in odd], "tiny", RECIPE.starter, 2
    )
    assert checkpoints.read_metadata(model)["images"] == 2
