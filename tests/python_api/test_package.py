"""`import platemark`."""

import json
import re
from dataclasses import asdict
from io import BytesIO, StringIO
from pathlib import Path

import numpy as np
import pytest
import torch
from django.core.management import call_command

import platemark
from annotation.accounts.services import people
from annotation.errors import Busy
from annotation.learning.services.learning import configure
from annotation.line.services.picks import send_to_labeling
from labeling import formats
from labeling.formats.dataset import Dataset, Item
from labeling.formats.images import png
from labeling.imaging.decoding import read_image
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from platemark import client
from tests.support.paths import ROOT
from tests.support.snippets import python_snippets


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "frames").mkdir()
    frame = simulate(0, Product.small())
    (tmp_path / "frames" / "cell.png").write_bytes(png(frame.pixels))
    return frame


@pytest.fixture
def token(cast, server_url, worker):
    configure(cast.project, uses_starter=False, is_automatic=False)
    return people.create_token(cast.user("admin"), "Script")[1]


def test_the_examples_in_the_docs_run(frame, token, server_url, monkeypatch, capsys):
    items = (
        Item(f"{n}.png", 8, 8, {"anode": np.array([[1.0, n]])}, open_image=lambda n=n: picture(n))
        for n in range(6)
    )
    formats.write("csv", Dataset("point", {"anode": "anode"}, items), Path("labeled.zip"))
    monkeypatch.setenv("SERVER_URL", server_url)
    monkeypatch.setenv("TOKEN", token)
    names = {}
    for snippet in python_snippets((ROOT / "docs" / "python.md").read_text()):
        exec(snippet, names)
    assert names["result"].anode_count == len(frame.shapes["anode"])
    assert sorted(row["y"] for row in names["rows"]) == list(range(6))
    assert 0 < len(names["training"]) < 6
    assert re.search(r"Size\(\[1, 8, 8\]\) torch.Size\(\[1, 2\]\)", capsys.readouterr().out)


def test_a_result_has_every_field_of_predicts_row_for_a_path_or_pixels(frame):
    call_command("predict", "frames/cell.png", "--anodes", 3, "--json", stdout=(out := StringIO()))
    row, result = json.loads(out.getvalue()), platemark.inspect("frames/cell.png", anodes=3)
    assert {name: asdict(result)[name] for name in row} == row
    assert "anode_count" in result.codes
    assert platemark.inspect(np.dstack([frame.pixels] * 3)).anode == result.anode


@pytest.mark.parametrize(
    ("image", "options", "cause"),
    [
        ("missing.png", {}, "cannot be read"),
        ("frames/cell.png", {"page": 2}, "page from 1 to 1"),
        ("frames/cell.png", {"model": "missing.zip"}, "no model file"),
        (np.zeros((9, 9)), {}, "uint8 or uint16"),
        (np.zeros((3, 9, 9), np.uint8), {}, "height, width"),
    ],
)
def test_bad_input_is_named(frame, image, options, cause):
    with pytest.raises(platemark.InputError, match=cause):
        platemark.inspect(image, **options)


def test_the_client_sends_in_batches_and_raises_what_the_server_says(
    token, server_url, tmp_path, monkeypatch
):
    monkeypatch.setattr(client, "BATCH_FILES", 2)
    (tmp_path / "夜班").mkdir()
    for n in range(2):
        (tmp_path / "夜班" / f"{n}.png").write_bytes(picture(n).read())
    (tmp_path / "broken.png").write_bytes(b"no picture")
    with platemark.Client(f"{server_url}/api/", f"{token}\n") as server:
        project = server.project("line")
        uploaded = project.upload(tmp_path)
        assert (uploaded.added, [error["file"] for error in uploaded.errors]) == (2, ["broken.png"])
        assert "夜班/1.png" in [image["name"] for image in project.call("GET", "samples/")["images"]]
        assert len(project.call("GET", "batches/")["batches"]) == 1
        (tmp_path / "labels.csv").write_text("image,label,x,y\nunknown.png,anode,1,1\n")
        with pytest.raises(platemark.JobError, match="Nothing was imported"):
            project.import_labels(tmp_path / "labels.csv", target="gold")
        with pytest.raises(platemark.ApiError) as raised:
            server.project("other").export(tmp_path / "gold.zip")
        assert (raised.value.status, raised.value.code) == (404, "not_found")
        assert not (tmp_path / "gold.zip").exists()


def test_the_client_asks_a_busy_server_again(frame, token, server_url, monkeypatch):
    refusals = [Busy("busy", "Too many.")]

    def register(*arguments):
        if refusals:
            raise refusals.pop()
        return send_to_labeling(*arguments)

    monkeypatch.setattr("annotation.line.api.inspection.send_to_labeling", register)
    with platemark.Client(server_url, token) as server, Path("frames/cell.png").open("rb") as file:
        assert server.project("line").call("POST", "inspect/to-labeling/", files={"file": file})["id"]
    assert not refusals


@pytest.mark.parametrize(("format", "name"), [("yolo", "boxes.zip"), ("coco", "boxes")])
def test_a_dataset_of_boxes_is_in_pixels_and_keeps_empty_images(tmp_path, format, name):
    shapes = [{"b": np.array([[1.0, 2, 5, 6]])}, {}]
    items = [Item(f"{n}.png", 8, 8, shapes[n], open_image=lambda n=n: picture(n)) for n in range(2)]
    formats.write(format, Dataset("box", {"a": "dent", "b": "scratch"}, items), tmp_path / name)
    dataset = platemark.Dataset(tmp_path / name, kind="defects")
    (image, target), (_, empty) = dataset
    assert (image.dtype, dataset.classes[target["labels"].item()]) == (torch.float32, "scratch")
    np.testing.assert_allclose(image[0] * 255, read_image(picture(0)), atol=1e-3)
    np.testing.assert_allclose(target["boxes"], shapes[0]["b"], atol=1e-3)
    assert empty["boxes"].shape == (0, 4)
    assert [(row["image"], row["label"]) for row in dataset.table()] == [
        ("0.png", "scratch"),
        ("1.png", None),
    ]
    with pytest.raises(platemark.InputError, match="no split"):
        platemark.Dataset(tmp_path / name, kind="defects", split="valid")


def picture(seed):
    return BytesIO(png(np.random.default_rng(seed).integers(256, size=(8, 8), dtype=np.uint8)))
