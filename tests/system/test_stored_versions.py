"""What each released version stored must open in this one. Add a folder for each release; never change one.

Each holds a small simulated project with a trained model: its backup, its SQLite database, its release's
labels, and what its model predicted for one of its images.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from tests.support.installation import Installation

VERSIONS = sorted((Path(__file__).parent.parent / "fixtures").iterdir())


def assert_opens_whole(installation, stored, scratch):
    assert installation.run("verify") == []
    with ZipFile(stored / "backup.zip") as backup:
        tables = json.loads(backup.read("manifest.json"))["tables"]
    # An upgrade may queue jobs of its own.
    rows = {name: table["rows"] for name, table in tables.items() if name != "job"}
    assert installation.call("tests.support.seeds.rows:count_rows", list(rows)) == rows
    installation.run("export", "line", scratch / "out", "--format=csv", "--release=first", "--no-images")
    with ZipFile(stored / "labels.zip") as labels:
        assert {name: (scratch / "out" / name).read_bytes() for name in labels.namelist()} == {
            name: labels.read(name) for name in labels.namelist()
        }
    draft = installation.call("tests.support.seeds.rows:only_draft")
    assert draft["shapes"]["anode"] == [[140, 30], [140, 50], [140, 70]]
    return installation.call("tests.support.seeds.rows:path_of_image", "sim_00100.png")


@pytest.mark.parametrize("stored", VERSIONS, ids=lambda folder: folder.name)
def test_a_backup_restores(installation, stored, tmp_path):
    installation.run("restore", stored / "backup.zip")
    assert_opens_whole(installation, stored, tmp_path)


@pytest.mark.parametrize("stored", VERSIONS, ids=lambda folder: folder.name)
def test_a_home_opens_and_its_model_predicts_as_it_did(stored, tmp_path):
    for name in ("backup.zip", "database.zip"):
        with ZipFile(stored / name) as archive:
            archive.extractall(tmp_path / "home")
    installation = Installation(tmp_path / "home")
    image = assert_opens_whole(installation, stored, tmp_path)
    [row] = installation.run("predict", image, "--project", "line")
    for polarity, points in json.loads((stored / "prediction.json").read_text()).items():
        np.testing.assert_allclose(row[polarity], points, atol=0.5)
