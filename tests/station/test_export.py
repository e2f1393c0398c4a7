"""Station files, from the command and from a model's page."""

import json
import shutil
from dataclasses import replace
from io import StringIO
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from django.core.management import CommandError, call_command
from playwright.sync_api import expect

from annotation.files import storage
from annotation.jobs import table
from annotation.jobs.execution import call_handler
from annotation.learning.services.predictions import active_model
from annotation.models import Learning
from labeling.errors import InputError
from labeling.imaging.decoding import read_image
from labeling.inspection.limits import Setup
from labeling.inspection.station_file import MANIFEST, StationFile
from labeling.shapes import count
from mlworker.eafnet.canvas import Canvas
from mlworker.eafnet.detector import DetectorConfig
from mlworker.eafnet.model import Model
from mlworker.eafnet.network import PRESETS, EAFNet
from mlworker.eafnet.predictor import DefectPredictor
from mlworker.export.runtime import load_station_file
from mlworker.export.tracing import Traceable, to_onnx
from mlworker.export.writing import export_model
from mlworker.inference import load_predictor
from mlworker.mdcnext.model import STARTER
from mlworker.mdcnext.model import Model as EndpointModel
from mlworker.mdcnext.network.points import MDCNeXt
from mlworker.mdcnext.network.presets import TINY
from mlworker.zones.network import ZoneNet
from tests.support.cast import Cast


@pytest.fixture
def defects_weights(tmp_path):
    """Untrained, but with norms and a bias under which it finds boxes that depend on the picture."""
    torch.manual_seed(0)
    network = EAFNet(PRESETS["tiny"], 2, True)
    with torch.no_grad():
        for _ in range(20):
            network(torch.randint(256, (4, 64, 96, 3), dtype=torch.uint8))
        network.class_head.output.weight.normal_(std=0.1)
        network.class_head.output.bias.fill_(0.5)
    config = DetectorConfig(["a", "b"], Canvas(96, 64))
    Model(network.eval(), "tiny", config, True).save(tmp_path / "defects.safetensors")
    return tmp_path / "defects.safetensors"


def test_a_downloaded_model_finds_torchs_boxes_and_has_the_limits_of_the_day(db, defects_weights, tmp_path):
    cast = Cast(kind="defects")
    file = storage.put("models/defects.safetensors", defects_weights)
    model = cast.project.trained_models.create(number=1, origin="uploaded", file=file, threshold=0.25)
    admin, url = cast.client("admin"), f"{cast.url}/models/1/station-file/"
    assert admin.get(url).json()["code"] == "not_exported"
    job = admin.post(url).json()
    assert admin.post(url).json()["id"] == job["id"]
    call_handler(table.claim(job["id"]))
    assert admin.post(url).status_code == 204
    model.refresh_from_db()
    assert storage.damage_to(model.station_file) is None

    Learning.objects.update_or_create(project=cast.project, defaults={"limit_values": {"max_defects": 3}})
    (tmp_path / "station.zip").write_bytes(b"".join(admin.get(url).streaming_content))
    predictor, setup = load_station_file(tmp_path / "station.zip")
    assert (setup.limits.max_defects, setup.threshold, setup.model_name) == (3, 0.25, "Model 1")
    photograph = np.random.default_rng(0).integers(256, size=(64, 96, 3), dtype=np.uint8)
    [found] = predictor.predict([photograph])
    [expected] = DefectPredictor(Model.load(defects_weights), tuned=False).predict([photograph])
    assert expected.shapes
    assert found.shapes.keys() == expected.shapes.keys()
    for key, boxes in expected.shapes.items():
        np.testing.assert_allclose(found.shapes[key], boxes, atol=0.05)


def test_a_models_page_exports_once_and_downloads_each_time(cast, visit, starter_file, monkeypatch):
    outcomes = iter([InputError("export_differs", "The outputs differ."), None])

    def export(_setup, out):
        if error := next(outcomes):
            raise error
        shutil.copy(starter_file, out)

    def click_and_export():
        button.click()
        expect(page.get_by_text("Waiting for a worker")).to_be_visible()
        expect(button).to_be_disabled()
        call_handler(table.claim(cast.project.jobs.get(kind="export_model", status="queued").pk))

    monkeypatch.setattr("mlworker.tasks.export.export_model", export)
    active_model(cast.project, STARTER)
    page = visit("admin", "/p/line/models/0")
    button = page.get_by_role("button", name="Download for a station")
    click_and_export()
    expect(page.get_by_role("alert")).to_have_text("Export failed: The outputs differ.")

    for anodes, ask in ((11, click_and_export), (12, button.click)):
        Learning.objects.update(limit_values={"anodes": anodes})
        with page.expect_download() as download:
            ask()
        assert download.value.suggested_filename == "line-model-0-station.zip"
        assert StationFile.read(download.value.path()).setup.limits.anodes == anodes


def test_the_exported_starter_finds_what_torch_finds_on_real_frames(starter_file, shared_data):
    exported, _ = load_station_file(starter_file)
    in_torch = load_predictor("endpoints", None)
    for path in sorted((shared_data / "xray" / "img").iterdir())[::30]:
        [found], [expected] = (one.predict([read_image(path)]) for one in (exported, in_torch))
        assert count(expected.shapes)
        for key, points in expected.shapes.items():
            np.testing.assert_allclose(found.shapes[key], points, atol=0.1)
        assert found.uncertainty == pytest.approx(expected.uncertainty, abs=0.01)
        assert (found.problems, found.threshold) == (expected.problems, expected.threshold)


def test_four_scan_directions_are_exported_and_averaging_is_refused(tmp_path):
    weights, out = tmp_path / "tiny.safetensors", tmp_path / "station.zip"
    EndpointModel(MDCNeXt(TINY).eval(), ZoneNet().eval()).save(weights)
    with pytest.raises(InputError, match="cannot average"):
        export_model(Setup("endpoints", weights=weights, options={"tta": True}), out)
    assert not out.exists()
    export_model(Setup("endpoints", weights=weights, options={"scan_directions": 4}), out)
    assert StationFile.read(out).graphs.keys() == {"points", "locator"}


def test_a_network_that_onnx_runs_differently_is_refused():
    class Branching(torch.nn.Module):
        def forward(self, x):
            return (x + 1 if x.sum() > 0 else x - 1,)

    examples = [np.ones((1, 2), np.float32), -np.ones((1, 2), np.float32)]
    with pytest.raises(InputError, match="other outputs"):
        to_onnx(Traceable(Branching(), examples))


def test_the_command_replaces_no_file(tmp_path):
    (tmp_path / "model.zip").write_bytes(b"earlier")
    with pytest.raises(CommandError, match="exists already"):
        call_command("export-model", tmp_path / "model.zip", stdout=StringIO())
    assert (tmp_path / "model.zip").read_bytes() == b"earlier"


def test_a_wrong_or_damaged_file_is_named(tmp_path):
    path, whole = tmp_path / "model.zip", StationFile(Setup("defects"), {}, {"boxes": b"not a graph"})

    def refusal():
        with pytest.raises(InputError) as raised:
            load_station_file(path)
        return str(raised.value).code

    assert refusal() == "no_model_file"
    for saved in (whole, replace(whole, setup=Setup("unheard of"), graphs={})):
        with path.open("wb") as file:
            saved.write(file)
        assert refusal() == "unusable_station_file"
    path.write_bytes(path.read_bytes()[:-30])
    assert refusal() == "not_a_station_file"
    with ZipFile(path, "w") as archive:
        archive.writestr(MANIFEST, json.dumps({"version": 2}))
    assert refusal() == "later_version"
