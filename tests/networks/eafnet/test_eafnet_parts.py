from itertools import islice

import numpy as np
import pytest
import torch

from mlworker.eafnet.batches import Feed, Scene, collage, varied
from mlworker.eafnet.canvas import Canvas, canvas_for
from mlworker.eafnet.decoding import DECISION, decode, doubt
from mlworker.eafnet.layers import DualCoordinateAttention
from mlworker.eafnet.loss import assign, detection_loss
from mlworker.eafnet.network import PRESETS, EAFNet
from mlworker.folding import fold_batch_norms

CANVAS = Canvas(96, 64)


def white_box():
    image = np.zeros((60, 96, 3), np.uint8)
    image[20:32, 30:54] = 255
    return Scene(image, np.array([[30.0, 20, 54, 32, 1]]))


def bright_extent(image):
    ys, xs = np.nonzero(image[..., 0] > 160)
    return [xs.min(), ys.min(), xs.max() + 1, ys.max() + 1]


@pytest.fixture(scope="module")
def cells():
    torch.manual_seed(0)
    with torch.no_grad():
        return EAFNet(PRESETS["tiny"], 2).eval()(torch.zeros(1, 128, 160, 3, dtype=torch.uint8))


def test_the_standard_network_is_as_large_as_efficientdet_d1_and_survives_folding():
    torch.manual_seed(0)
    network = EAFNet(PRESETS["standard"], 6)
    assert 6.3e6 < sum(parameter.numel() for parameter in network.parameters()) < 6.7e6
    images = torch.randint(256, (4, 96, 160, 3), dtype=torch.uint8)
    torch.optim.swa_utils.update_bn([images], network)
    with torch.no_grad():
        plain = network.eval()(images)
        fold_batch_norms(network)
        folded = network(images)
    assert plain.strides.unique().tolist() == [8, 16, 32, 64, 128]
    torch.testing.assert_close(folded.logits, plain.logits, atol=0.01, rtol=0)


def test_the_attention_follows_the_papers_equations():
    torch.manual_seed(0)
    block, features = DualCoordinateAttention(8), torch.randn(1, 8, 5, 7)
    row, column = features[0, :, 3, :], features[0, :, :, 6]
    row_gate = block.row_gate(block.reduce(row.mean(1) + row.amax(1))).sigmoid()
    column_gate = block.column_gate(block.reduce(column.mean(1) + column.amax(1))).sigmoid()
    torch.testing.assert_close(block(features)[0, :, 3, 6], features[0, :, 3, 6] * row_gate * column_gate)


@pytest.mark.parametrize("box", [[10, 63.5, 150, 64.5], [31, 31, 33, 33], [0, 0, 1, 1], [0, 0, 160, 128]])
def test_every_box_gets_cells_however_thin_or_small(cells, box):
    positive, owner, _ = assign(cells, torch.tensor([[[-1.0] * 4, box]]), torch.tensor([[-1, 1]]))
    assert set(owner[positive].tolist()) == {1}


def test_the_loss_reports_the_share_of_small_boxes(cells):
    boxes = torch.tensor([[[5.0, 5, 25, 25], [60, 40, 140, 120]]])
    small, large, both, neither = (
        detection_loss(cells, boxes, torch.tensor([labels])).small_share
        for labels in ([0, -1], [-1, 0], [0, 1], [-1, -1])
    )
    assert (small, large, neither) == (1, 0, 0)
    assert 0 < both < 1


@pytest.mark.parametrize("seed", range(8))
def test_boxes_follow_the_pixels_through_augmentation(seed):
    image, [[*box, label]] = varied(np.random.default_rng(seed), white_box(), CANVAS)
    np.testing.assert_allclose(box, bright_extent(image), atol=1)
    assert label == 1


def test_a_collage_halves_four_scenes_and_their_boxes():
    scene = Scene(CANVAS.pad(white_box().image), white_box().rows)
    image, rows = collage([scene] * 4)
    assert rows[[0, 3]].tolist() == [[15, 10, 27, 16, 1], [63, 42, 75, 48, 1]]
    assert bright_extent(image) == [15, 10, 75, 48]


@pytest.mark.parametrize(("share", "boxes"), [(0.09, 4), (0.11, 1)])
def test_a_low_share_of_small_loss_makes_the_very_next_batch_collages(share, boxes):
    feed = Feed([white_box()], CANVAS, size=2, seed=0, feedback=True)
    batches = feed.batches(0)
    assert [batch.labels.shape[1] for batch in islice(batches, 2)] == [1, 1]
    feed.small_share = share
    assert next(batches).labels.shape[1] == boxes


@pytest.mark.parametrize(
    ("size", "defect", "canvas", "tile_scale"),
    [
        ((200, 200), 0.2, (256, 256), None),
        ((500, 300), 0.001, (512, 320), None),
        ((2592, 1944), 0.05, (640, 480), None),
        ((2592, 1944), 0.007, (1024, 768), None),
        ((2592, 1944), 0.005, (512, 512), 1600 / 2592),
        ((4000, 3000), 6 / 4000, (512, 512), 1),
        ((3, 9000), 0.1, (32, 640), None),
    ],
)
def test_the_canvas_follows_the_photographs_and_grows_or_tiles_for_small_defects(
    size, defect, canvas, tile_scale
):
    assert canvas_for([size], defect, 256, 1024) == (canvas, tile_scale)


def test_proposals_for_one_defect_merge_and_a_box_seen_in_one_view_is_doubted():
    boxes = np.array([[[10.0, 10, 30, 30], [60, 60, 80, 80]], [[12, 10, 32, 30], [60, 60, 80, 80]]])
    found = decode(np.array([[[0.8], [0.6]], [[0.8], [0.0]]]), boxes)
    np.testing.assert_allclose(found.boxes, [[11.0, 10, 31, 30], [60, 60, 80, 80]])
    np.testing.assert_allclose(found.scores, [0.8, 0.3])


def test_an_undecided_box_makes_an_image_uncertain():
    empty, sure, one, two = (
        doubt(np.array(scores))[0] for scores in ([], [0.9, 0.9, 0.03], [DECISION], [DECISION] * 2)
    )
    assert 0 == empty < sure < one < two <= 1
