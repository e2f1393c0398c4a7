import numpy as np
import pytest

from mlworker.mdcnext.decoding import decode_chains, decode_threshold
from mlworker.mdcnext.uncertainty import assess

ANODES = np.c_[np.full(12, 90.3), 24.4 + 12.1 * np.arange(12)]
CATHODES = np.c_[np.full(11, 60.8), ANODES[:-1, 1] + 6]
SURE = 0.98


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


def assessed(maps, zone_doubt=0.0):
    return assess(decode_chains(maps), maps, zone_doubt)


def test_points_are_placed_to_a_tenth_of_a_pixel_with_their_confidence():
    decoded = decode_chains(maps_of(anode={3: 0.7}))
    np.testing.assert_allclose(decoded.shapes["anode"], ANODES, atol=0.1)
    np.testing.assert_allclose(decoded.shapes["cathode"], CATHODES, atol=0.1)
    np.testing.assert_allclose(decoded.scores["anode"][2:5], [SURE, 0.7, SURE], atol=0.01)


@pytest.mark.parametrize("index", [0, 5, 11])
def test_a_faint_plate_that_completes_the_stack_is_kept(index):
    maps = maps_of(anode={index: 0.35})
    assert decode_chains(maps).counts == (12, 11)
    assert decode_threshold(maps).counts == (11, 11)


@pytest.mark.parametrize(
    "extra", [(90, 90.9, 0.7), (110, 85, 0.8), (30, 210, 0.7)], ids=["between", "fork", "stray"]
)
def test_a_mark_that_fits_no_chain_is_dropped(extra):
    maps = maps_of(extra=[extra])
    np.testing.assert_allclose(decode_chains(maps).shapes["anode"], ANODES, atol=0.3)
    assert decode_threshold(maps).counts == (13, 11)


@pytest.mark.parametrize("index", [0, 1, 5, 10])
@pytest.mark.parametrize("trace", [0.0, 0.05])
def test_a_missing_plate_is_neither_filled_in_nor_balanced_by_dropping_another(index, trace):
    assert decode_chains(maps_of(anode={index: trace})).counts == (11, 11)
    assert decode_chains(maps_of(cathode={index: trace})).counts == (12, 10)


def test_a_sure_second_prong_is_dropped_when_no_cathode_lies_between():
    maps = maps_of(extra=[(90, ANODES[0, 1] + 5.5, 0.95)])
    np.testing.assert_allclose(decode_chains(maps).shapes["anode"], ANODES, atol=0.4)


def test_a_gap_accounts_for_a_missing_plate_so_that_no_stray_makes_up_the_count():
    maps = maps_of(anode={5: 0}, extra=[(90, ANODES[-1, 1] + 12, 0.3)])
    np.testing.assert_allclose(decode_chains(maps).shapes["anode"], np.delete(ANODES, 5, 0), atol=0.1)


@pytest.mark.parametrize("x", [62, 10])
def test_a_short_plate_is_kept(x):
    maps = maps_of(anode={4: 0}, extra=[(x, ANODES[4, 1], 0.9)])
    assert decode_chains(maps).shapes["anode"][4, 0] == pytest.approx(x, abs=0.1)


def test_two_tips_whose_marks_merge_are_both_counted():
    y = ANODES[:2, 1].mean()
    maps = maps_of(anode={0: 0, 1: 0}, extra=[(90, y + 3, 0.95), (90, y + 0.5, 0.85), (90, y - 2, 0.8)])
    assert decode_chains(maps).counts == (12, 11)
    assert decode_threshold(maps).counts == (11, 11)


def test_the_plates_of_a_cell_further_back_are_left_out():
    maps = maps_of(extra=[(40, ANODES[-1, 1] + 25 + 12 * n, SURE) for n in range(4)])
    maps[1] = np.maximum(maps[1], np.roll(maps[0] * (np.arange(128) < 50), (-6, -30), (0, 1)))
    assert decode_chains(maps).counts == (12, 11)


@pytest.mark.parametrize("decode", [decode_chains, decode_threshold])
@pytest.mark.parametrize("noise", [0, 1])
def test_empty_and_meaningless_maps_decode_as_uncertain(decode, noise):
    maps = noise * np.random.default_rng(0).random((2, 96, 64), np.float32)
    assert assess(decode(maps), maps, 0.0)[0] > 0.5


def test_each_kind_of_doubt_raises_the_uncertainty_but_not_the_whole_map_range():
    sound, signals = assessed(maps_of())
    assert sound < 0.15
    for name, (uncertainty, raised) in {
        "local_range": assessed(maps_of(anode={5: 0.5})),
        "margin": assessed(maps_of(anode={0: 0.12})),
        "alternation": assessed(maps_of(cathode={5: 0})),
        "zone": assessed(maps_of(), zone_doubt=0.8),
    }.items():
        assert uncertainty > 3 * sound, name
        assert raised[name] > 0.4 > signals[name]
        assert raised["sigmoid_range"] == signals["sigmoid_range"]
