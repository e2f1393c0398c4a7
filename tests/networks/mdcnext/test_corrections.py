"""The point network makes up for the zone detector's mistakes."""

from dataclasses import replace

import numpy as np
import pytest

from labeling.geometry.zones import Zone
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from mlworker.mdcnext.model import STARTER
from mlworker.mdcnext.recipe import RECIPE
from mlworker.zones.detector import _joined
from tests.support.tips import counts


@pytest.fixture(scope="module")
def predictor():
    return RECIPE.load(STARTER)


@pytest.fixture
def predict(predictor, monkeypatch):
    def with_zones(pixels, *zones):
        monkeypatch.setattr(predictor.reader.framing.detector, "find", lambda pixels: list(zones))
        return predictor.predict([pixels])[0]

    return with_zones


def cell(anodes):
    frame = simulate(0, replace(Product.small(), anodes=anodes, size=(256, 10 * anodes + 160)))
    return frame, Zone.around(frame.shapes)


def resized(zone, *pitches):
    return replace(zone, box=tuple(np.add(zone.box, np.multiply(pitches, zone.pitch))))


@pytest.mark.parametrize(("anodes", "left_out"), [(24, 9), (50, 38)])
def test_a_zone_that_was_drawn_short_is_widened(predict, anodes, left_out):
    frame, zone = cell(anodes)
    prediction = predict(frame.pixels, resized(zone, 0, 0, 0, -left_out))
    assert counts(prediction.shapes) == (anodes, anodes - 1)
    assert prediction.region[3] > frame.shapes["anode"][:, 1].max()


def test_a_zone_of_the_wrong_tone_is_read_again(predict):
    frame, zone = cell(14)
    prediction = predict(frame.pixels, replace(zone, tone="inverted"))
    np.testing.assert_allclose(prediction.shapes["anode"], frame.shapes["anode"], atol=frame.pitch / 2)
    assert not prediction.problems


def test_a_false_zone_takes_no_plates_from_a_stack(predict):
    frame, zone = cell(30)
    in_the_air = resized(zone, 10, 22, 6, 0)
    assert counts(predict(frame.pixels, resized(zone, 0, 0, 0, -14), in_the_air).shapes) == (30, 29)


def test_two_zones_of_one_stack_are_joined_and_those_of_neighbours_are_not():
    _, zone = cell(40)
    [whole] = _joined([resized(zone, 0, 0, 0, -18), resized(zone, 0, 18, 0, 0)])
    np.testing.assert_allclose(whole.box, zone.box)
    assert len(_joined([resized(zone, 0, 0, 0, -21), resized(zone, 0, 21, 0, 0)])) == 2


@pytest.mark.parametrize(
    ("set_back", "expected", "problems"), [(0, (42, 40), ()), (8, (30, 29), ("unmeasured_stack",))]
)
def test_a_small_stack_behind_the_cell_is_left_unmarked_and_said_to_be(predict, set_back, expected, problems):
    (large, main), (small, other) = cell(30), cell(12)
    start = int(main.box[3]) + 20
    shift = np.array([main.box[0] - other.box[0] - set_back * 10, start - other.box[1]]).round().astype(int)
    columns = (np.arange(256) - shift[0]).clip(0, 255)
    pixels = np.vstack([large.pixels[:start], small.pixels[start - shift[1] :, columns]])
    prediction = predict(pixels, main, other.mapped(np.eye(2), shift))
    assert (counts(prediction.shapes), prediction.problems) == (expected, problems)
    assert ("PI" in prediction.attributes) == bool(problems)
