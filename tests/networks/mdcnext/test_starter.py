import json
import time
from collections import Counter
from contextlib import closing
from fnmatch import fnmatch

import numpy as np
import pytest
import torch
from django.core.management import CommandError, call_command

from labeling.formats import read
from labeling.geometry.stack import Stack
from labeling.geometry.zones import DIRECTIONS
from labeling.imaging.decoding import read_image
from labeling.inspection.limits import Setup
from labeling.inspection.verdict import inspect
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate, turned_pixels
from mlworker import checkpoints
from mlworker.mdcnext.model import STARTER, Model
from mlworker.mdcnext.network.points import MDCNeXt
from mlworker.mdcnext.network.presets import TINY
from mlworker.mdcnext.recipe import RECIPE
from mlworker.mdcnext.starter.__main__ import main
from mlworker.mdcnext.starter.pool import CHUNK, Pool
from mlworker.mdcnext.starter.training import crop_sample, view_sample
from mlworker.zones.fields import ZONE_CONDITIONS
from mlworker.zones.network import ZoneNet
from tests.support.tips import counts, tips_found


@pytest.fixture(scope="module")
def predictor():
    return RECIPE.load(STARTER)


def test_the_starter_fits_in_the_package():
    assert STARTER.stat().st_size < 15_000_000


def test_it_finds_the_tips_in_real_frames_and_judges_them_soundly(predictor, shared_data):
    references = json.loads((shared_data / "xray" / "anode_tips.json").read_text())
    found, results = 0, {}
    for path in (shared_data / "xray" / "img").iterdir():
        [prediction] = predictor.predict([pixels := read_image(path)])
        results[path.name] = inspect(Setup("endpoints"), prediction, pixels)
        found += len(
            tips_found(np.reshape(references.get(path.name, []), (-1, 2)), prediction.shapes["anode"])
        )
    assert found / sum(map(len, references.values())) >= 0.97

    verdicts = Counter(result["verdict"] for result in results.values())
    assert verdicts["NG"] == 0
    assert verdicts["RECHECK"] <= len(results) / 4
    assert [result["verdict"] for name, result in results.items() if name.startswith("YXTP")] == ["OK"] * 14
    # Its outer anode fans out, which must not shift the pairing by one plate.
    [fanned] = (results[name] for name in results if fnmatch(name, "YXTP00682*clear*"))
    assert fanned["overhangs_px"][1] == pytest.approx([302.4, 291.6], abs=4)


def test_a_real_cell_is_counted_alike_in_all_four_directions(predictor, shared_data):
    pixels = read_image(shared_data / "xray" / "figures" / "plates-23.png")
    predictions = predictor.predict([turned_pixels(pixels, direction) for direction in DIRECTIONS])
    # The picture shows 22 dark lines, one fewer than its name says.
    assert {counts(prediction.shapes) for prediction in predictions} == {(22, 21)}


@pytest.mark.parametrize("key", ["anode", "cathode"])
def test_a_missing_plate_is_reported(predictor, key):
    frame = simulate(4, Product.small(), defect=f"missing_{key}")
    [prediction] = predictor.predict([frame.pixels])
    assert counts(prediction.shapes) == counts(frame.shapes)
    assert Stack.of(prediction.shapes).oddities()


def test_samples_of_every_kind_can_be_made():
    rng = np.random.default_rng(0)
    views, crops = (
        [view_sample(rng) for _ in range(40)],
        [crop_sample(rng, TINY, (192, 160)) for _ in range(10)],
    )
    conditions = np.concatenate([view["condition"][view["mask"] > 0] for view in views])
    assert {ZONE_CONDITIONS[index] for index in conditions} == set(ZONE_CONDITIONS)
    assert not all(view["mask"].any() for view in views)
    assert all(np.isfinite(values).all() for sample in views + crops for values in sample.values())
    assert all(crop["masks"].any() for crop in crops)


def test_a_pool_is_renewed_as_it_is_drawn_from():
    with closing(Pool(view_sample, CHUNK, 0, torch.device("cpu"))) as pool:
        assert len(pool.draw()["image"].unique(dim=0)) == CHUNK
        while pool.received == CHUNK:
            pool.draw()
            time.sleep(0.02)
        assert len(pool.store["image"][: 2 * CHUNK].unique(dim=0)) == 2 * CHUNK


@pytest.mark.parametrize("views", [0, 2])
def test_the_training_command_continues_a_model_and_records_each_run(tmp_path, views):
    first, second = tmp_path / "first.safetensors", tmp_path / "second.safetensors"
    Model(MDCNeXt(TINY), ZoneNet()).save(first, half=True, runs=[{"seed": 0}])
    main(f"{second} --start {first} --seed 1 --minutes 0.0001 --crops 2 --views {views}".split())
    assert [run["seed"] for run in checkpoints.read_metadata(second)["runs"]] == [0, 1]
    before, after = Model.load(first), Model.load(second)
    assert not before.points.refined.weight.equal(after.points.refined.weight)
    assert before.locator.mask.weight.equal(after.locator.mask.weight) == (views == 0)


def test_simulate_writes_frames_with_their_endpoints(tmp_path):
    call_command("simulate", tmp_path / "out", "--count", "2", "--seed", "0")
    with read(tmp_path / "out", "point", "pbd5k") as found:
        assert len(found.records) == 2
        for seed, record in enumerate(found.records):
            frame = simulate(seed)
            assert np.array_equal(read_image(tmp_path / "out" / "img" / f"{record.stem}.png"), frame.pixels)
            np.testing.assert_allclose(record.shapes["cathode"], frame.shapes["cathode"], atol=0.5)


@pytest.mark.parametrize("arguments", [["--count", "0"], ["--seed", "-1"], ["--product", "-1"]])
def test_simulate_refuses_numbers_that_make_no_sense(tmp_path, arguments):
    with pytest.raises(CommandError, match=r"must be|cannot be"):
        call_command("simulate", tmp_path / "out", *arguments)
    assert not (tmp_path / "out").exists()
