from io import BytesIO

import numpy as np
import pytest
import tifffile

from labeling.imaging.decoding import read_image
from labeling.imaging.tone import to_full_scale, to_grey, value_range, without_artefacts

RNG = np.random.default_rng(0)
PICTURE = (np.linspace(600, 3500, 300) + RNG.normal(0, 20, (200, 300))).round()
HOT_PIXEL, CAPTION, PADDING = np.s_[3, 3], np.s_[:8, :150], np.s_[:20]
BELOW = np.s_[20:]


def through_tiff(values):
    file = BytesIO()
    tifffile.imwrite(file, values)
    return read_image(file)


@pytest.mark.parametrize(
    ("values", "place", "artefact"),
    [
        (PICTURE.astype(np.uint16), CAPTION, 65535),
        ((PICTURE + 30_000).astype(np.uint16), PADDING, 0),
        ((PICTURE - 1000).astype(np.int16), PADDING, -32768),
        (PICTURE.astype(np.uint32), HOT_PIXEL, 2**32 - 1),
        ((PICTURE * 1000).astype(np.int32), PADDING, -(2**31)),
        ((PICTURE / 4096).astype(np.float32), HOT_PIXEL, 3e6),
        ((PICTURE / 4096).astype(np.float32), PADDING, -9999),
        ((PICTURE / 4096).astype(np.float32), PADDING, np.finfo(np.float32).min),
        (PICTURE / 4096, PADDING, np.nan),
        (PICTURE, CAPTION, np.inf),
    ],
)
def test_artefacts_leave_the_picture_as_it_is(values, place, artefact):
    marked = values.copy()
    marked[place] = artefact
    pixels, expected = through_tiff(marked), to_grey(PICTURE.astype(np.uint16))[BELOW]
    assert np.abs(to_grey(pixels)[BELOW] - expected).max() < 0.01
    assert np.ptp(without_artefacts(pixels)) < 1.02 * np.ptp(pixels[BELOW])


def test_burnt_out_air_and_a_small_part_are_picture():
    frame = np.full((400, 400), 60_000, np.uint16)
    frame[:40, :60] = np.linspace(5000, 60_000, 2400).reshape(40, 60)
    assert without_artefacts(frame) is frame
    assert value_range(frame) == pytest.approx((5000, 60_000), abs=500)


def test_full_scale_keeps_every_level_and_fills_the_high_byte():
    pixels = PICTURE.astype(np.uint16)
    scaled = to_full_scale(pixels)
    assert len(np.unique(scaled)) == len(np.unique(pixels))
    assert len(np.unique(scaled >> 8)) > 250
