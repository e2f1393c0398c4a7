import json

import cv2
import numpy as np
import pytest

from labeling.imaging.decoding import read_image
from labeling.simulation import casings
from mlworker.screening import confirmation, index, screener
from mlworker.screening.alignment import Pair
from mlworker.screening.files import screen_files
from mlworker.screening.fingerprint import packed
from mlworker.screening.quality import second_is_better
from tests.support.images.alterations import ALTERATIONS, dimmed, levels, noisy, recompressed
from tests.support.images.small_files import entries, frame


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def same_picture(first, second):
    return confirmation.same_picture(Pair(first, second))


def duplicates(files):
    """Screened as photographs, whose integrity check needs no network."""
    reports, warning = screen_files(entries(files), "defects")
    assert not warning
    return {report.file: report.duplicate_of for report in reports if report.verdict != "ok"}


def test_every_kind_of_copy_is_found_among_look_alikes_in_earlier_batches(rng):
    files = {f"cell{seed}": frame(seed) for seed in range(2 * screener.BATCH)}
    files |= {how: alter(frame(seed), rng) for seed, (how, alter) in enumerate(ALTERATIONS.items())}
    pairs = {frozenset(pair) for pair in duplicates(files).items()}
    assert pairs == {frozenset((how, f"cell{seed}")) for seed, how in enumerate(ALTERATIONS)}


def test_the_best_copy_is_kept_wherever_it_comes(rng):
    best = frame(1)
    worse = {"half": cv2.resize(best, (128, 96)), "dim": dimmed(best, rng), "noisy": noisy(best, rng)}
    expected = dict.fromkeys(worse, "best")
    assert duplicates({"best": best} | worse) == duplicates(worse | {"best": best}) == expected


@pytest.mark.parametrize("cut", [1, 3, 5])
def test_a_cropped_copy_never_displaces_its_original(cut):
    files = {"whole": frame(1), "cropped": frame(1)[cut:, cut:].copy()}
    assert duplicates(files) == duplicates(dict(reversed(files.items()))) == {"cropped": "whole"}


def test_light_compression_is_not_taken_for_the_original_of_a_noisy_copy(shared_data):
    image = read_image(next((shared_data / "xray/img").glob("16-58-06_*")))
    for quality in range(70, 91, 4):
        copy = cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)
        assert not second_is_better(Pair(image, copy)), quality


def test_many_copies_make_one_cluster(rng):
    files = {"best": frame(2)} | {f"copy{n}": noisy(frame(2), rng) for n in range(12)}
    assert list(duplicates(files).values()) == ["best"] * 12


def test_an_image_gives_way_only_to_one_it_was_compared_with(monkeypatch, rng):
    cell = frame(3)
    files = {"a": cell, "b": levels(cell * 0.8), "resembles both": levels(cell * 0.5)}
    monkeypatch.setattr(
        screener, "same_picture", lambda pair: min(image.max() for image in pair.images) < 130
    )
    assert duplicates(files) == {"resembles both": "a"}


def test_sixteen_real_bits_beat_eight(rng):
    deep = (frame(4) * 16.0 + rng.uniform(0, 16, (192, 256))).astype(np.uint16)
    assert same_picture(deep, frame(4))
    assert second_is_better(Pair(frame(4), deep))
    assert not second_is_better(Pair(frame(4), frame(4).astype(np.uint16) * 257))


def test_a_real_frame_with_one_longer_plate_is_another_cell(shared_data, rng):
    tips = json.loads((shared_data / "xray/anode_tips.json").read_text())
    name = next(name for name in sorted(tips) if "sangdun-clear" in name)
    image = read_image(next((shared_data / "xray/img").glob(f"{name.removesuffix('.JPG')}.*")))
    x, y = tips[name][len(tips[name]) // 2]
    rows, columns = np.indices(image.shape, np.float32)
    pull = 10 * np.exp(-(((columns - x) / 30) ** 2) - ((rows - y) / 6) ** 2)
    other = cv2.remap(image, columns - pull, rows, cv2.INTER_LINEAR)
    assert same_picture(image, recompressed(image, rng))
    assert not same_picture(image, recompressed(other, rng))


@pytest.mark.parametrize("defect", casings.DEFECTS)
def test_one_small_defect_makes_two_casings_distinct(defect):
    sound, flawed = (casings.simulate(5, defects, 256, 192).pixels for defects in ([], [defect]))
    assert duplicates({"sound": sound, "flawed": flawed, "dim": levels(sound * 0.7)}) == {"dim": "sound"}


@pytest.mark.parametrize("depth", [1, 257])
def test_a_speck_on_a_plain_surface_counts(rng, depth):
    sound = levels(150 + rng.normal(0, 2, (300, 400)))
    flawed = sound.copy()
    flawed[100:103, 200:203] -= 40
    if depth > 1:
        sound, flawed = (image.astype(np.uint16) * depth for image in (sound, flawed))
    assert not same_picture(sound, flawed)
    assert not same_picture(flawed, sound)


def test_a_stain_of_equal_brightness_counts():
    sound = casings.simulate(0, [], 256, 192).pixels
    stained = sound.astype(float)
    stained[80:100, 80:100] += (40, -20, 0)
    assert not same_picture(sound, levels(stained))


def test_flawless_casings_are_neither_blank_nor_copies(rng):
    light = np.linspace(140, 170, 200)
    files = {f"grain{n}": levels(light + rng.normal(0, 2, (200, 200))) for n in range(6)}
    files |= {f"flat{level}": np.full((200, 200), level, np.uint8) for level in (20, 128, 240)}
    assert duplicates(files | {"dot": np.full((1, 1), 99, np.uint8), "strip": frame(0)[:2]}) == {}


def test_vgg_alone_proposes_a_copy(monkeypatch, rng):
    monkeypatch.setattr(screener, "BY_SPECTRUM", (1, -1.0))
    files = {f"cell{seed}": frame(seed) for seed in range(4)}
    assert duplicates(files | {"copy": dimmed(frame(2), rng)}) == {"copy": "cell2"}


def test_the_index_finds_old_and_new_neighbours_within_reach():
    search, query = index.Index(2, count=2, reach=1.0), packed(np.zeros(2))
    for key, distance in {1: 0.5, 2: 0.1, 3: 2.0}.items():
        search.add(key, packed(np.array([distance, 0])))
    search.prepare([query])
    search.add(4, packed(np.array([0, 0.3])))
    assert search.near(query, ignored=set()) == [2, 4]
    assert search.near(query, ignored={2, 4}) == [1]
