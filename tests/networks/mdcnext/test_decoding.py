from functools import partial

import numpy as np
import pytest

from mlworker import checkpoints
from mlworker.mdcnext.model import STARTER
from mlworker.mdcnext.predict import decoding
from mlworker.mdcnext.predict.chains import decode_chains
from mlworker.mdcnext.predict.roots import UNSMOOTHING, root_rows
from mlworker.mdcnext.predict.sequence import decode_sequence
from mlworker.mdcnext.predict.uncertainty import assess, filled_in

ANODES = np.c_[np.full(12, 90.3), 24.4 + 12.1 * np.arange(12)]
CATHODES = np.c_[np.full(11, 60.8), ANODES[:-1, 1] + 6]
SURE = 0.98
PLAIN = np.zeros((224, 128), np.float32)
COSTS = checkpoints.read_metadata(STARTER)["calibration"]["costs"]


@pytest.fixture(params=[partial(decode_sequence, costs=COSTS), decode_chains], ids=["sequence", "chains"])
def decode(request):
    return lambda maps: request.param(maps, picture_of(maps))


def picture_of(maps):
    """A crop in which a plate runs back from every mark that is more than a trace."""
    plates = np.maximum.accumulate((maps > 0.1)[:, :, ::-1], 2)[:, :, ::-1]
    return (1 - 0.6 * plates[0] - 0.4 * plates[1]).astype(np.float32)


def decode_threshold(maps):
    return decoding.decode_threshold(maps, PLAIN)


def maps_of(anode=(), cathode=(), extra=()):
    """A sound stack, but for the heights given by index and any extra (x, y, height) among the anodes."""
    y, x = np.mgrid[:224, :128] + 0.5
    maps = np.zeros((2, 224, 128), np.float32)
    marks = [(0, *point, dict(anode).get(index, SURE)) for index, point in enumerate(ANODES)]
    marks += [(1, *point, dict(cathode).get(index, SURE)) for index, point in enumerate(CATHODES)]
    for polarity, at_x, at_y, height in marks + [(0, *mark) for mark in extra]:
        mark = height * np.clip(3 - 1.1 * np.hypot((x - at_x) / 1.5, y - at_y), 0, 1)
        np.maximum(maps[polarity], mark, out=maps[polarity])
    return maps


def assessed(decode, maps, zone_doubt=0.0):
    return assess(decode(maps), maps, zone=zone_doubt)


def test_points_are_placed_to_a_tenth_of_a_pixel_with_their_confidence(decode):
    decoded = decode(maps_of(anode={3: 0.7}))
    np.testing.assert_allclose(decoded.shapes["anode"], ANODES, atol=0.1)
    np.testing.assert_allclose(decoded.shapes["cathode"], CATHODES, atol=0.1)
    np.testing.assert_allclose(decoded.scores["anode"][2:5], [SURE, 0.7, SURE], atol=0.01)


@pytest.mark.parametrize("index", [0, 5, 11])
def test_a_faint_plate_that_completes_the_stack_is_kept(decode, index):
    maps = maps_of(anode={index: 0.35})
    assert decode(maps).counts == (12, 11)
    assert decode_threshold(maps).counts == (11, 11)


@pytest.mark.parametrize(
    "extra", [(90, 90.9, 0.7), (110, 85, 0.8), (30, 210, 0.7)], ids=["between", "fork", "stray"]
)
def test_a_mark_that_fits_no_chain_is_dropped(decode, extra):
    maps = maps_of(extra=[extra])
    np.testing.assert_allclose(decode(maps).shapes["anode"], ANODES, atol=0.3)
    assert decode_threshold(maps).counts == (13, 11)


@pytest.mark.parametrize("index", [0, 1, 5, 10])
@pytest.mark.parametrize("trace", [0.0, 0.05])
def test_a_missing_plate_is_neither_filled_in_nor_balanced_by_dropping_another(decode, index, trace):
    assert decode(maps_of(anode={index: trace})).counts == (11, 11)
    assert decode(maps_of(cathode={index: trace})).counts == (12, 10)


def test_a_sure_second_prong_is_dropped_when_no_cathode_lies_between(decode):
    maps = maps_of(extra=[(90, ANODES[0, 1] + 5.5, 0.95)])
    np.testing.assert_allclose(decode(maps).shapes["anode"], ANODES, atol=0.4)


def test_a_gap_accounts_for_a_missing_plate_so_that_no_stray_makes_up_the_count(decode):
    maps = maps_of(anode={5: 0}, extra=[(90, ANODES[-1, 1] + 12, 0.3)])
    np.testing.assert_allclose(decode(maps).shapes["anode"], np.delete(ANODES, 5, 0), atol=0.1)


@pytest.mark.parametrize("x", [62, 10])
def test_a_short_plate_is_kept(decode, x):
    maps = maps_of(anode={4: 0}, extra=[(x, ANODES[4, 1], 0.9)])
    assert decode(maps).shapes["anode"][4, 0] == pytest.approx(x, abs=0.1)


def test_two_tips_whose_marks_merge_are_both_counted(decode):
    y = ANODES[:2, 1].mean()
    maps = maps_of(anode={0: 0, 1: 0}, extra=[(90, y + 3, 0.95), (90, y + 0.5, 0.85), (90, y - 2, 0.8)])
    assert decode(maps).counts == (12, 11)
    assert decode_threshold(maps).counts == (11, 11)


def test_the_plates_of_a_cell_further_back_are_left_out(decode):
    maps = maps_of(extra=[(40, ANODES[-1, 1] + 25 + 12 * n, SURE) for n in range(4)])
    maps[1] = np.maximum(maps[1], np.roll(maps[0] * (np.arange(128) < 50), (-6, -30), (0, 1)))
    assert decode(maps).counts == (12, 11)


@pytest.mark.parametrize("noise", [0, 1])
def test_empty_and_meaningless_maps_decode_as_uncertain(decode, noise):
    maps = noise * np.random.default_rng(0).random((2, 96, 64), np.float32)
    for decoded in (decode(maps), decode_threshold(maps)):
        assert assess(decoded, maps)[0] > 0.5


def test_each_kind_of_doubt_raises_the_uncertainty_but_not_the_whole_map_range(decode):
    sound, signals = assessed(decode, maps_of())
    assert sound < 0.15
    for name, (uncertainty, raised) in {
        "local_range": assessed(decode, maps_of(anode={5: 0.5})),
        "margin": assessed(decode, maps_of(anode={0: 0.12})),
        "alternation": assessed(decode, maps_of(cathode={5: 0})),
        "zone": assessed(decode, maps_of(), zone_doubt=0.8),
    }.items():
        assert uncertainty > 3 * sound, name
        assert raised[name] > 0.4 > signals[name]
        assert raised["sigmoid_range"] == signals["sigmoid_range"]


def test_a_forked_first_anode_and_a_shadow_beyond_the_last_do_not_cancel():
    maps = maps_of(extra=[(90, ANODES[0, 1] - 9, 0.85)])
    maps[1] = np.maximum(maps[1], 0.5 * np.roll(maps[1], 12, 0))
    assert decode_sequence(maps, PLAIN, COSTS).counts == (12, 11)


def test_a_slanting_plate_is_followed_back_to_the_cathodes():
    y, x = np.mgrid[:224, :128] + 0.5
    stripes = (0.5 + 0.3 * np.sin((y - 0.4 * x) * 2 * np.pi / 12)).astype(np.float32)
    roots = root_rows(stripes, ANODES[2:10], CATHODES)
    np.testing.assert_allclose(roots, ANODES[2:10, 1] - 0.4 * (90.3 - 60.8) * UNSMOOTHING, atol=0.3)


def test_one_faint_cathode_among_clear_ones_is_doubted(decode):
    assert filled_in(decode(maps_of())) == 0
    assert filled_in(decode(maps_of(cathode={4: 0.5}))) == 1
    assert filled_in(decode(maps_of(cathode=dict.fromkeys(range(11), 0.5)))) == 0
