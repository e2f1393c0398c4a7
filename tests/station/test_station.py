"""A station that is not linked: its command, its HTTP endpoint and its watched folder."""

import json
import os
import subprocess
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from importlib.metadata import packages_distributions
from io import BytesIO, StringIO
from itertools import islice

import numpy as np
import pytest
import tifffile
from django.core.management import call_command
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from labeling.errors import InputError
from platemark_station import folder, station
from platemark_station.folder import WatchedFolder
from platemark_station.station import MOST_CALLERS, Station
from platemark_station.store import Store
from platemark_station.web import create_app
from tests.support.paths import ROOT


@pytest.fixture
def alone(tmp_path, starter_file):
    with closing(Store(tmp_path / "home")) as store:
        yield Station(store, starter_file)


@pytest.fixture
def http(alone):
    return create_app(alone).test_client()


@pytest.fixture
def frames(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "QUIET_SECONDS", 0)
    (tmp_path / "frames").mkdir()
    return tmp_path / "frames"


def scan(watched):
    watched.inspect_new(watched.look(), threading.Event())
    return {
        path.relative_to(watched.results).as_posix(): json.loads(path.read_text())
        for path in watched.results.rglob("*.json")
    }


def two_pages(pixels):
    file = BytesIO()
    tifffile.imwrite(file, np.stack([pixels, np.zeros_like(pixels)]), photometric="minisblack")
    return file.getvalue()


def test_the_wheel_prints_the_rows_of_predict_with_only_its_own_dependencies(
    station_command, tmp_path, cell_png
):
    image = tmp_path / "电芯.png"
    image.write_bytes(cell_png)
    done = subprocess.run(
        [*station_command, "predict", image, "--json"],
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        check=True,
    )
    call_command("predict", image, "--json", stdout=(out := StringIO()))
    row, expected = json.loads(done.stdout), json.loads(out.getvalue())
    assert row.keys() == expected.keys()
    for name in ("file", "verdict", "codes", "anode_count", "cathode_count", "model", "limits"):
        assert row[name] == expected[name]
    np.testing.assert_allclose(row["anode"], expected["anode"], atol=0.1)

    def dependencies(path):
        listed = tomllib.loads(path.read_text())["project"]["dependencies"]
        return {canonicalize_name(Requirement(one).name) for one in listed}

    only_in_the_app = dependencies(ROOT / "pyproject.toml") - dependencies(
        ROOT / "platemark_station/wheel.toml"
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    sources = packages_distributions()
    used = {canonicalize_name(name) for module in imported for name in sources.get(module, ())}
    assert "onnxruntime" in used
    assert used & only_in_the_app == set()


def test_an_image_comes_as_a_form_or_as_the_body(http, cell, cell_png):
    form = {"file": (BytesIO(cell_png), "a.png"), "serial": " A1 ", "tag": ["night", ""]}
    row = http.post("/inspect?view=top", data=form).json
    assert (row["file"], row["serial"], row["view"], row["tags"]) == ("a.png", "A1", "top", ["night"])
    assert row["anode_count"] == len(cell.shapes["anode"])
    # The second type is what curl sends unless it is told otherwise.
    for content_type in ("image/png", "application/x-www-form-urlencoded"):
        again = http.post("/inspect?name=b.png", data=cell_png, content_type=content_type).json
        assert (again["file"], again["anode"]) == ("b.png", row["anode"])
    assert http.get("/status").json["results_waiting"] == 0


def test_a_refusal_names_its_cause_and_has_no_verdict(http, cell, cell_png):
    pages = two_pages(cell.pixels)
    for query, body, cause in [
        ("", b"", "empty"),
        ("", cell_png[:200], "damaged"),
        ("", pages, "page from 1 to 2"),
        ("page=two", pages, "page from 1 to 2"),
        ("seriall=A1", cell_png, "seriall"),
        ("serial=A%001", cell_png, "printable"),
        ("id=7", cell_png, "UUID"),
        ("product=other", cell_png, "no product"),
    ]:
        reply = http.post(f"/inspect?{query}", data=body)
        assert (reply.status_code, reply.json.keys()) == (400, {"code", "detail"})
        assert cause in reply.json["detail"]
    assert http.post("/inspect?page=2", data=pages).json["verdict"] == "RECHECK"
    assert http.post("/inspect", data=cell_png, headers={"Origin": "http://localhost"}).status_code == 403
    assert http.get("/inspect").json["code"] == "method_not_allowed"


def test_callers_who_do_not_fit_are_refused_at_once(alone, cell_png, monkeypatch):
    app, go_on = create_app(alone), threading.Event()
    monkeypatch.setattr(station, "inspect_pages", lambda *_: [{"verdict": "OK"}] * go_on.wait(60))
    with ThreadPoolExecutor(MOST_CALLERS + 2) as pool:
        calls = [
            pool.submit(app.test_client().post, "/inspect", data=cell_png) for _ in range(MOST_CALLERS + 2)
        ]
        refused = [call.result() for call in islice(as_completed(calls), 2)]
        go_on.set()
    assert [(reply.status_code, reply.headers["Retry-After"]) for reply in refused] == [(503, "1")] * 2
    assert sum(call.result().status_code == 200 for call in calls) == MOST_CALLERS


def test_each_version_of_each_image_gets_one_result(alone, frames, cell, cell_png):
    (frames / "night").mkdir()
    (frames / "night" / "a.png").write_bytes(cell_png)
    (frames / "b.tif").write_bytes(two_pages(cell.pixels))
    (frames / "notes.txt").write_text("Shift 2")
    first = scan(WatchedFolder(alone, frames))
    assert first.keys() == {"night/a.png.json", "b.tif.json", "b.tif.page2.json"}

    restarted = WatchedFolder(alone, frames)
    assert scan(restarted) == first
    (frames / "night" / "a.png").write_bytes(two_pages(cell.pixels))
    assert scan(restarted)["night/a.png.json"]["id"] != first["night/a.png.json"]["id"]

    # As after a crash before the result was written.
    (restarted.results / "b.tif.json").unlink()
    assert scan(WatchedFolder(alone, frames))["b.tif.json"]["id"] == first["b.tif.json"]["id"]


def test_a_file_that_is_still_being_written_is_waited_for(alone, frames, cell_png, monkeypatch):
    watched = WatchedFolder(alone, frames)
    for name in ("slow.png", "broken.png"):
        (frames / name).write_bytes(cell_png[:200])
    assert scan(watched) == {}
    (frames / "slow.png").write_bytes(cell_png)
    monkeypatch.setattr(folder, "PATIENCE_SECONDS", 0)
    results = scan(watched)
    assert "verdict" in results["slow.png.json"]
    assert "damaged" in results["broken.png.json"]["error"]


def test_an_old_result_never_stands_for_a_new_image_of_the_same_name(alone, frames, cell, cell_png):
    watched = WatchedFolder(alone, frames)
    (frames / "a.tif").write_bytes(two_pages(cell.pixels))
    assert scan(watched)["a.tif.json"]["verdict"] == "OK"
    (frames / "a.tif").write_bytes(cell_png[:200])
    assert scan(watched) == {}
    (frames / "a.tif").write_bytes(cell_png)
    assert scan(watched).keys() == {"a.tif.json"}


def test_the_status_says_why_images_get_no_results(alone, frames, cell_png):
    watched = WatchedFolder(alone, frames)

    def problems():
        watched.inspect_new(watched.look(), threading.Event())
        return create_app(alone, watched).test_client().get("/status").json["problems"]

    (frames / "a.png").write_bytes(cell_png)
    (watched.results / "a.png.json").mkdir()
    assert "a.png has no result yet" in problems()[0]
    (watched.results / "a.png.json").rmdir()
    assert problems() == []
    frames.rename(frames.with_name("unplugged"))
    assert problems() == [f"The folder {frames} cannot be reached."]


def test_results_may_not_go_into_the_watched_folder(alone, frames):
    with pytest.raises(InputError, match="outside"):
        WatchedFolder(alone, frames, frames / "results")
