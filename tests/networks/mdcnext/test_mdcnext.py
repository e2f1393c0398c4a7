from dataclasses import replace

import numpy as np
import pytest
import torch

from labeling.geometry.masks import point_masks
from mlworker.mdcnext.network.points import MDCNeXt
from mlworker.mdcnext.network.presets import PRESETS, TINY
from mlworker.mdcnext.train.loss import PointBatch, batch_loss, map_loss, peak_loss, targets

SHAPES = {
    "anode": np.array([[40.5, 8.5], [40.5, 20.5], [40.5, 32.5], [40.5, 90.5]]),
    "cathode": np.array([[20.5, 14.5], [20.5, 26.5]]),
}


@pytest.fixture(scope="module", params=PRESETS)
def network(request):
    torch.manual_seed(0)
    return MDCNeXt(PRESETS[request.param])


def test_the_loss_reaches_every_weight(network):
    masks, counts = (torch.from_numpy(x) for x in targets(SHAPES, 70, 66, network.preset))
    assert counts.tolist() == [3, 2]
    images = torch.rand(3, 1, 70, 66)
    batch_loss(
        network.train(), PointBatch(images[:2], images[2:], masks.expand(2, -1, -1, -1), counts.expand(2, -1))
    ).backward()
    assert [name for name, weight in network.named_parameters() if weight.grad is None] == []
    assert all(weight.grad.isfinite().all() for weight in network.parameters())


@pytest.mark.parametrize("size", [(1, 1), (37, 70)])
@torch.no_grad()
def test_maps_have_the_size_of_any_input(network, size):
    outputs = network.eval()(torch.rand(1, 1, *size), auxiliary=True)
    assert outputs.refined.shape == outputs.coarse.shape == outputs.lines.shape == (1, 2, *size)
    assert outputs.counts.shape == (1, 2)


@torch.no_grad()
def test_a_stored_prompt_and_folded_norms_change_nothing(network):
    images, prompt = torch.rand(2, 1, 64, 32), torch.rand(64, 32)
    expected = network.eval()(images, prompt[None, None]).refined
    copy = MDCNeXt(network.preset)
    copy.load_state_dict(network.state_dict())
    copy.set_prompts([prompt])
    copy.fold()
    assert not any(isinstance(module, torch.nn.BatchNorm2d) for module in copy.modules())
    torch.testing.assert_close(copy(images[1:]).refined, expected[1:], atol=1e-3, rtol=0)


def test_discs_grow_with_the_distance_to_the_next_plate_and_stretch_along_the_plates():
    for stretch, lengths in ((1, [3, 17]), (1.5, [5, 27])):
        anodes = point_masks(SHAPES, 120, 66, stretch)[0]
        assert [anodes[:14].any(1).sum(), anodes[60:].any(1).sum()] == [3, 17]
        assert [anodes[8].sum(), anodes[90].sum()] == lengths


def test_the_loss_is_the_papers():
    torch.manual_seed(0)
    network, image = MDCNeXt(replace(TINY, entropy_weight=1)).eval(), torch.rand(1, 1, 64, 64)
    masks, counts = (torch.from_numpy(x)[None].float() for x in targets(SHAPES, 64, 64, TINY))
    outputs = network(image, image, auxiliary=True)

    def structure(logits, target):
        weights = 1 + 5 * (torch.nn.functional.avg_pool2d(target, 31, 1, 15) - target).abs()
        return map_loss(logits, target, weights, 1)

    expected = (
        structure(outputs.refined, masks[:, :2])
        + structure(outputs.coarse, masks[:, :2])
        + 0.5 * structure(outputs.lines, masks[:, 2:])
        + 0.05 * (outputs.counts - counts).abs().mean()
    )
    torch.testing.assert_close(batch_loss(network, PointBatch(image, image, masks, counts)), expected)
    # Two pixels at 0.5, one of them a mark: a cross-entropy of ln 2, and an IoU of (0.5 + 1) / (1.5 + 1).
    pair = torch.tensor([[[[1.0, 0.0]]]])
    assert map_loss(0 * pair, pair, torch.ones_like(pair), 1).item() == pytest.approx(np.log(2) + 0.4)


def test_two_facing_stacks_get_the_targets_that_each_would_alone():
    rows = 20.0 + 12 * np.arange(8)
    left = {"anode": np.c_[np.full(8, 70.0), rows], "cathode": np.c_[np.full(7, 30.0), rows[1:] - 6]}
    right = {key: points * (-1, 1) + (256, 0) for key, points in left.items()}
    both = {key: np.concatenate([left[key], right[key]]) for key in left}
    masks = [targets(shapes, 128, 256, TINY)[0] for shapes in (left, right, both)]
    assert np.array_equal(masks[0] | masks[1], masks[2])


def test_the_peak_loss_charges_for_whole_marks_and_not_for_one_a_little_along_its_plate():
    target = torch.zeros(1, 1, 40, 64)
    target[..., 9:12, 30:35] = 1

    def cost(*marks):
        logits = torch.full_like(target, -12)
        for row, column in marks:
            logits[..., row - 1 : row + 2, column - 2 : column + 3] = 12
        return float(peak_loss(logits, target))

    assert cost((10, 32)) < 0.01
    assert cost((10, 36)) < 0.01
    assert cost() == pytest.approx(12, abs=0.01)
    assert cost((10, 32), (22, 25)) == pytest.approx(12, abs=0.01)
