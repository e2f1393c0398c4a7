from dataclasses import replace

import numpy as np
import pytest

from labeling.geometry.stack import Stack
from labeling.geometry.zones import AXES, DIRECTIONS, Zone
from labeling.kinds.endpoints import KIND
from labeling.simulation.products import SHOTS, Product
from labeling.simulation.radiographs import simulate
from labeling.simulation.scenes import INTERFERENCES
from labeling.simulation.sheets import Sheets, shadow

SMALL = Product.small()


def brightness(frame, points):
    columns, rows = points.astype(int).T
    return frame.pixels[rows, columns].mean()


def test_a_seed_gives_one_frame_and_a_product_gives_look_alikes():
    first, again, second = (simulate(seed, SMALL) for seed in (1, 1, 2))
    assert np.array_equal(first.pixels, again.pixels)
    assert not np.allclose(first.shapes["anode"], second.shapes["anode"], atol=0.5)
    assert np.corrcoef(first.pixels.ravel(), second.pixels.ravel())[0, 1] > 0.7


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_endpoints_lie_where_the_picture_shows_plates_ending(direction):
    frame = simulate(3, replace(SMALL, direction=direction))
    along = AXES[direction][0] * frame.pitch
    for points in frame.shapes.values():
        assert brightness(frame, points - 1.5 * along) < brightness(frame, points + 1.5 * along) - 20
    zone = Zone.around(frame.shapes)
    assert zone.direction == direction
    assert zone.pitch == pytest.approx(frame.pitch, rel=0.15)


@pytest.mark.parametrize("seed", range(24))
def test_any_product_keeps_its_endpoints_in_the_frame_and_the_region(seed):
    product = Product.random(seed, pitch=5.0)
    frame = simulate(seed, product, defect="none")
    assert [len(frame.shapes[key]) for key in ("anode", "cathode")] == [product.anodes, product.anodes - 1]
    points, (left, top, right, bottom) = np.concatenate([*frame.shapes.values()]), frame.region
    assert ((points > (left, top)) & (points < (right, bottom))).all()
    assert min(left, top, frame.pixels.shape[1] - right, frame.pixels.shape[0] - bottom) >= 0
    assert frame.attributes <= {attribute.key for attribute in KIND.attributes}
    assert frame.pixels.dtype == {8: np.uint8, 16: np.uint16}[product.bits]


def test_products_span_the_shots_directions_depths_and_plate_counts():
    products = [Product.random(seed) for seed in range(300)]
    assert {product.shot for product in products} == set(SHOTS)
    assert {product.direction for product in products} == set(DIRECTIONS)
    assert {product.bits for product in products} == {8, 16}
    counts = sorted(product.anodes for product in products)
    assert counts[0] == 10
    assert 70 <= counts[-1] <= 75


@pytest.mark.parametrize("attribute", INTERFERENCES)
def test_each_interference_is_drawn_and_named(attribute):
    product = replace(SMALL, size=(320, 400), optics=replace(SMALL.optics, noise=0.0))
    pure, hindered = (simulate(5, product, attributes={key}) for key in ("P", attribute))
    assert pure.attributes ^ hindered.attributes == {"P", attribute}
    assert np.abs(hindered.pixels.astype(int) - pure.pixels).max() > 10


@pytest.mark.parametrize("key", ["anode", "cathode"])
def test_a_missing_plate_is_gone_from_the_picture_and_the_labels(key):
    sound, frame = (simulate(4, SMALL, defect=defect) for defect in ("none", f"missing_{key}"))
    assert len(frame.shapes[key]) == len(sound.shapes[key]) - 1
    on_plate = frame.defect_at[None] - (2 * frame.pitch, 0)
    assert brightness(frame, on_plate) > brightness(sound, on_plate) + 20
    assert Stack.of(frame.shapes).oddities()


def test_a_short_overhang_is_short():
    sound, frame = (simulate(4, SMALL, defect=defect) for defect in ("none", "short_overhang"))
    assert Stack.of(frame.shapes).overhangs().min() < 0.7 * Stack.of(sound.shapes).overhangs().min()


@pytest.mark.parametrize("smear", [0.0, 3.0])
def test_smearing_a_sheet_keeps_its_substance_and_a_window_shows_the_same_shadow(smear):
    sheet = Sheets(np.zeros(1), np.zeros(1), thickness=0.3, density=2.0, reach=4.0, smear=smear)
    x, y = np.array([-4.0, 1.0]), np.arange(-5, 5, 0.1)
    depth = shadow([sheet], x, y)
    np.testing.assert_allclose(depth.sum(0) * 0.1, [0.6, 0], atol=0.01)
    np.testing.assert_allclose(shadow([sheet], x, y[45:])[1:], depth[46:], atol=1e-4)
