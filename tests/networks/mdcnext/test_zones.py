from dataclasses import replace

import numpy as np
import pytest

from labeling.evaluation.metrics.boxes import overlaps
from labeling.geometry.zones import DIRECTIONS, Zone
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from mlworker.mdcnext.integrity import judge, starter_detector
from mlworker.zones.crops import PITCH, TRAINING_COLUMNS, Crop, training_crop
from mlworker.zones.fields import STRIDE
from mlworker.zones.targets import labelled_view, random_close_view, random_whole_view

SMALL = Product.small()


def centre_of_mass(image):
    return np.array([np.average(axis + 0.5, weights=image) for axis in np.indices(image.shape)[::-1]])


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("pitch", [6.0, 31.0])
def test_a_crop_moves_points_as_it_moves_pixels(direction, pitch):
    y, x = np.mgrid[:500, :600] + 0.5
    spot = np.array([280.3, 261.8])
    pixels = (60000 * np.exp(-((x - spot[0]) ** 2 + (y - spot[1]) ** 2) / (4 * pitch**2))).astype(np.uint16)
    crop = Crop.of(pixels, Zone.upright((*spot - 6 * pitch, *spot + 7 * pitch), direction, pitch))
    np.testing.assert_allclose(crop.to_frame(centre_of_mass(crop.image)), spot, atol=0.15)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_a_crop_points_right_at_one_pitch_whatever_the_direction_depth_or_colour(direction):
    frame = simulate(1, replace(SMALL, direction=direction))
    zone = Zone.around(frame.shapes)
    crop = Crop.of(frame.pixels, zone)
    anodes, cathodes = (crop.to_crop(frame.shapes[key]) for key in ("anode", "cathode"))
    assert anodes[:, 0].min() > cathodes[:, 0].max()
    assert np.median(np.r_[np.diff(anodes[:, 1]), np.diff(cathodes[:, 1])]) == pytest.approx(PITCH, rel=0.05)
    for same in (frame.pixels.astype(np.uint16) * 16, np.dstack([frame.pixels] * 3)):
        np.testing.assert_allclose(Crop.of(same, zone).image, crop.image, atol=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_training_samples_agree_with_their_labels_in_any_orientation(seed):
    frame, rng = simulate(seed, SMALL), np.random.default_rng(seed)
    zone = Zone.around(frame.shapes)
    image, shapes = training_crop(frame.pixels, zone, frame.shapes, (TRAINING_COLUMNS, 256), rng)
    assert image.shape == (256, TRAINING_COLUMNS)
    columns, rows = shapes["cathode"].astype(int).T
    assert image[rows, columns - 8].mean() < image[rows, columns + 8].mean()

    view = labelled_view((random_whole_view, random_close_view)[seed % 2](frame.pixels, zone, rng), [zone])
    cells = np.argwhere(view["mask"] > 0.9)
    ahead = (cells - cells.mean(0))[:, ::-1] @ view["direction"][:, *cells[0]] > 0
    brightness = view["image"][0][tuple(cells.T * STRIDE + STRIDE // 2)]
    assert brightness[~ahead].mean() < brightness[ahead].mean()


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_the_starter_finds_the_zone_its_direction_and_its_pitch(direction):
    product = Product.random(2, anodes=20, pitch=8.0, shot="long", direction=direction)
    frame = simulate(0, product, attributes={"P"})
    zone = starter_detector().find(frame.pixels)[0]
    assert overlaps(np.array([zone.region]), np.array([frame.region])).item() > 0.75
    assert zone.direction == direction
    assert zone.pitch == pytest.approx(Zone.around(frame.shapes).pitch, rel=0.2)
    assert zone.conditions["ok"] > 0.9


def test_the_starter_tells_how_a_frame_is_spoiled():
    frame = simulate(0, SMALL)
    middle = int(frame.shapes["anode"][:, 1].mean())
    left, top, right, bottom = map(int, frame.region)
    white = np.quantile(frame.pixels[top:bottom, left:right], 0.2)
    for condition, pixels in {
        "blank": np.random.default_rng(0).normal(128, 3, (800, 800)).astype(np.uint8),
        "cut_off": frame.pixels[:middle],
        "overexposed": (frame.pixels * (255 / white)).clip(0, 255).astype(np.uint8),
    }.items():
        assert judge(pixels).verdict == condition


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 2), (40, 40, 3)])
def test_any_picture_gets_a_zone_inside_it_and_a_crop(shape):
    pixels = np.zeros(shape, np.uint8)
    zone = starter_detector().find(pixels)[0]
    left, top, right, bottom = zone.region
    assert 0 <= left < right <= shape[1]
    assert 0 <= top < bottom <= shape[0]
    assert np.isfinite(Crop.of(pixels, zone).image).all()
