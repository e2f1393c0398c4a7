"""`predict` and `evaluate`."""

import csv
import json
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate


def run(*arguments, out=None):
    out = out or StringIO()
    call_command(*map(str, arguments), "--json", stdout=out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


def write_labels(folder, name, shapes, level=""):
    for sign, key in (("neg", "anode"), ("pos", "cathode")):
        path = folder / f"{sign}_location" / level / f"{name}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, np.array(shapes[key]).astype(int))


@pytest.fixture
def truth(tmp_path):
    """Two simulated frames in PBD5K layout."""
    (tmp_path / "truth" / "img").mkdir(parents=True)
    for seed in range(2):
        frame = simulate(seed, Product.small())
        Image.fromarray(frame.pixels).save(tmp_path / "truth" / "img" / f"测试 {seed}.PNG")
        write_labels(tmp_path / "truth", f"测试 {seed}", frame.shapes, "all")
    return tmp_path / "truth"


def test_evaluate_reproduces_the_published_scorer(shared_data, tmp_path):
    published = json.loads((shared_data / "mdcnext" / "scorer_cases.json").read_text())
    (tmp_path / "truth" / "img").mkdir(parents=True)
    for case in published["cases"]:
        Image.new("L", (case["width"], case["height"])).save(
            tmp_path / "truth" / "img" / f"{case['name']}.JPG"
        )
        write_labels(tmp_path / "truth", case["name"], case["truth"], "all")
        write_labels(tmp_path / "predicted", case["name"], case["predicted"])
    [scores] = run("evaluate", tmp_path / "truth", tmp_path / "predicted")
    assert {name: scores[name] for name in published["expected"]} == pytest.approx(
        published["expected"], rel=1e-9
    )


def test_evaluate_refuses_to_score_only_some_of_the_images(truth, tmp_path):
    write_labels(tmp_path / "predicted", "测试 0", {"anode": [[1, 1]], "cathode": [[2, 2]]})
    with pytest.raises(CommandError, match=r"no prediction for 1 of 2 images.*测试 1"):
        run("evaluate", truth, tmp_path / "predicted")


def test_evaluate_says_which_set_has_no_labels(truth):
    with pytest.raises(CommandError, match="The predictions: There are no PBD5K labels"):
        run("evaluate", truth, truth / "img")


def test_the_starter_predicts_without_a_database_and_its_labels_can_be_evaluated(truth, tmp_path):
    outputs = ["--out", tmp_path / "out", "--csv", tmp_path / "all.csv", "--overlays", tmp_path / "pictures"]
    rows = run("predict", truth, "--mm-per-pixel", 0.02, "--anodes", 12, *outputs)
    assert [(row["file"], row["anode_count"], row["verdict"]) for row in rows] == [
        ("img/测试 0.PNG", 11, "NG"),
        ("img/测试 1.PNG", 11, "NG"),
    ]
    assert np.allclose(rows[0]["overhangs_mm"], np.array(rows[0]["overhangs_px"]) * 0.02, atol=1e-3)
    assert len(list(csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines()))) == 20
    assert len(list((tmp_path / "pictures").iterdir())) == 2
    assert run("evaluate", truth, tmp_path / "out")[0]["PN-ACC"] == 1


@pytest.mark.parametrize("option", ["--csv", "--out"])
def test_an_output_that_exists_is_refused_before_any_work(truth, tmp_path, option):
    (tmp_path / "shift").write_text("yesterday")
    out = StringIO()
    with pytest.raises(CommandError, match="exists already"):
        run("predict", truth, option, tmp_path / "shift", out=out)
    assert (out.getvalue(), (tmp_path / "shift").read_text()) == ("", "yesterday")


def test_earlier_overlays_are_never_replaced(truth, tmp_path):
    earlier = tmp_path / "pictures" / "测试 0.overlay.jpg"
    earlier.parent.mkdir()
    earlier.write_text("yesterday")
    with pytest.raises(CommandError, match="exists already"):
        run("predict", truth, "--overlays", earlier.parent)
    assert earlier.read_text() == "yesterday"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--csv empty", "is a folder"),
        ("--out shift --overlays shift", "for the labels alone"),
        ("--out shift --csv shift/tables/all.csv", "for the labels alone"),
    ],
)
def test_outputs_that_could_not_be_written_are_refused_before_any_work(truth, monkeypatch, options, message):
    monkeypatch.chdir(truth.parent)
    (truth.parent / "empty").mkdir()
    out = StringIO()
    with pytest.raises(CommandError, match=message):
        run("predict", truth, *options.split(), out=out)
    assert not out.getvalue()


def test_a_bad_file_is_named_and_the_rest_go_on(truth):
    (truth / "img" / "broken.png").write_bytes(b"not an image")
    out = StringIO()
    with pytest.raises(CommandError, match=r"1 of 3 .*broken\.png"):
        run("predict", truth, out=out)
    assert ["error" in json.loads(line) for line in out.getvalue().splitlines()] == [True, False, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--mm-per-pixel", "0.02", "--min-overhang", "0.5"], "px or mm"),
        (["--weights", "missing.safetensors"], "no model file"),
        (["--format", "jpeg"], "not a format for point"),
    ],
)
def test_doubtful_options_are_refused(truth, options, message):
    with pytest.raises(CommandError, match=message):
        run("predict", truth, *options)
