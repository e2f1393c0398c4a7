import json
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
from mlworker.mdcnext.network.presets import TINY
from mlworker.mdcnext.recipe import RECIPE
from mlworker.mdcnext.train import project
from mlworker.mdcnext.train.batches import Batches
from mlworker.mdcnext.train.self_check import is_left_empty, is_reported
from mlworker.mdcnext.train.stability import CHANGES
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
    one, four = (RECIPE.load(RECIPE.starter, {"scan_directions": n}).reader.network(crop)[0] for n in (1, 4))
    assert not np.allclose(one, four, atol=1e-3)
    with pytest.raises(InputError, match="scan_directions cannot be 2"):
        RECIPE.load(RECIPE.starter, {"scan_directions": 2})


def test_a_close_call_in_bfloat16_is_run_again_in_float32(monkeypatch):
    runner, precisions = RECIPE.load(RECIPE.starter, {"decoder": "threshold"}).reader.network, []

    def forward(inputs, bfloat16):
        precisions.append((bfloat16, len(inputs)))
        return inputs.repeat(1, 2, 1, 1), torch.zeros(len(inputs), 1)

    monkeypatch.setattr(runner, "bfloat16", True)
    monkeypatch.setattr(runner, "_forward", forward)
    logits = np.full((3, 32, 32), -9, np.float32)
    logits[:, 16, 16] = (5, 0.1, -5)
    runner(logits)
    assert precisions == [(True, 3), (False, 1)]


def test_training_learns_where_a_project_puts_its_points(examples, tmp_path, monkeypatch):
    """These annotators mark cathodes further in than the simulator does."""
    monkeypatch.setitem(project.ON_CPU, "compact", project.ON_CPU["tiny"])
    shift = np.array([-0.4 * PRODUCT.pitch, 0])
    gold = [replace(e, shapes=e.shapes | {"cathode": e.shapes["cathode"] + shift}) for e in examples]
    model = trained(tmp_path, gold, "compact", RECIPE.starter, steps=50)
    before, after = (RECIPE.load(path).predict([FRAME.pixels])[0] for path in (RECIPE.starter, model))
    wanted = np.median(FRAME.shapes["cathode"][:, 0]) + shift[0]
    errors = [abs(np.median(found.shapes["cathode"][:, 0]) - wanted) for found in (before, after)]
    assert errors[1] < errors[0] / 2
    assert len(after.shapes["anode"]) == PRODUCT.anodes

    old, new = checkpoints.load(RECIPE.starter).tensors, checkpoints.load(model).tensors
    for name in ("zones.mask.weight", "points.prompt_shares"):
        assert not old[name].float().equal(new[name])


def test_without_a_model_or_a_download_training_starts_from_random_weights(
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
        batches = Batches(tagged, TINY, 2, 128, 0, tmp_path)
        return [batches.images.index(gold) for gold in batches.pure]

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


def test_a_project_adapts_to_its_unlabeled_frames_and_still_sees_a_missing_plate(examples, tmp_path):
    unlabeled = [replace(example, shapes={}) for example in examples[:3]]
    plan = Plan(
        [], ["anode", "cathode"], "compact", RECIPE.starter, tmp_path / "work", 3, unlabeled=unlabeled
    )
    RECIPE.train(plan, tmp_path / "model", lambda step: None)

    labels = json.loads((plan.workdir / "pseudo-labels.json").read_text())
    for example in examples[:3]:
        made = labels[f"{example.path.name}:0"]["anode"]
        np.testing.assert_allclose(made, Stack.of(example.shapes).anodes, atol=PRODUCT.pitch)
    frame = simulate(4, PRODUCT, defect="missing_cathode")
    [prediction] = RECIPE.load(tmp_path / "model").predict([frame.pixels])
    assert is_left_empty(frame, prediction.shapes)
    assert is_reported(frame, prediction.shapes)
    assert prediction.threshold == RECIPE.load(RECIPE.starter).threshold


def test_frames_without_a_cell_teach_nothing(tmp_path):
    Image.new("L", (200, 200), 128).save(tmp_path / "blank.png")
    blank = [Example(tmp_path / "blank.png", 0, {})]
    plan = Plan([], ["anode", "cathode"], "compact", RECIPE.starter, tmp_path / "work", 1, unlabeled=blank)
    with pytest.raises(InputError, match="needs gold"):
        RECIPE.train(plan, tmp_path / "model", lambda step: None)


@pytest.mark.parametrize("change", CHANGES)
def test_a_harmless_change_knows_where_it_moves_a_point(change):
    pixels = np.full((200, 300), 20, np.uint8)
    pixels[60:70, 210:220] = 250
    view = change(pixels, np.random.default_rng(0))
    spot = np.argwhere(view.pixels > 135)[:, ::-1].mean(0) + 0.5
    np.testing.assert_allclose(spot * view.scale + view.shift, (215, 65), atol=0.5)


def test_every_run_sees_simulated_crops(examples, tmp_path):
    batches = Batches(examples, TINY, 4, 128, 0, tmp_path)
    assert [len(batches.at(step).points.images) for step in range(2)] == [5, 5]


def test_gold_with_several_stacks_of_bright_plates_gives_a_zone_for_each(tmp_path):
    frame = simulate(0, Product.wound(1, is_ct=True, direction="up"))
    Image.fromarray(frame.pixels).save(tmp_path / "slice.png")
    [image] = Batches([Example(tmp_path / "slice.png", 0, frame.shapes)], TINY, 2, 128, 0, tmp_path).images
    assert [(zone.direction, zone.tone) for zone in image.parts()[0].zones] == [("up", "ct")] * 2
