from itertools import islice

import numpy as np
import pytest

from labeling.imaging.decoding import read_image
from labeling.simulation import casings
from labeling.simulation.radiographs import simulate
from mlworker.eafnet.integrity import judge as judge_photograph
from mlworker.mdcnext.integrity import judge as judge_radiograph
from tests.support.images.alterations import levels
from tests.support.images.screening_sets import real_frames
from tests.support.images.spoiling import SPOILED, STILL_VALID


@pytest.fixture(scope="module")
def frames(shared_data):
    return [(image, zone) for _, image, zone in real_frames()]


def verdicts(frames, change):
    rng = np.random.default_rng(0)
    return [judge_radiograph(change(image, zone, rng)).verdict for image, zone in islice(frames, 0, None, 10)]


def test_no_real_frame_or_figure_is_set_aside(frames, shared_data):
    figures = [read_image(path) for path in (shared_data / "xray/figures").iterdir()]
    assert {judge_radiograph(image).verdict for image in [*(image for image, _ in frames), *figures]} == {
        "ok"
    }


@pytest.mark.parametrize("seed", [28, 34, 52])
def test_sound_plates_on_clipped_white_are_kept(seed):
    assert judge_radiograph(simulate(seed).pixels).verdict == "ok"


@pytest.mark.parametrize("change", STILL_VALID)
def test_poor_frames_are_kept(frames, change):
    assert set(verdicts(frames, change)) == {"ok"}


@pytest.mark.parametrize("verdict", SPOILED)
def test_spoiled_frames_are_named(frames, verdict):
    found = [one for change in SPOILED[verdict] for one in verdicts(frames, change)]
    assert found.count(verdict) >= 0.75 * len(found)


@pytest.mark.parametrize("white", [np.uint8(255), np.uint16(4095)])
def test_a_photograph_is_spoiled_only_if_nothing_is_left(white):
    burnt = np.full((200, 200), white)
    assert judge_photograph(burnt).verdict == "overexposed"
    assert judge_photograph(burnt * 0 + 2).verdict == "blank"
    burnt[50:53, 50:53] //= 3
    assert judge_photograph(burnt).verdict == "ok"
    assert judge_photograph(levels(casings.simulate(0, []).pixels * 0.1)).verdict == "ok"
