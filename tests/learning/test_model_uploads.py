import runpy
from io import BytesIO
from pathlib import Path

import pytest
import torch
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.jobs import table
from annotation.jobs.execution import call_handler
from annotation.learning.services.learning import configure
from annotation.learning.services.training import remove_working_files
from mlworker.eafnet.canvas import Canvas
from mlworker.eafnet.detector import DetectorConfig
from mlworker.eafnet.model import Model
from mlworker.eafnet.network import PRESETS, EAFNet
from mlworker.mdcnext.model import STARTER
from tests.support.cast import Cast


def upload(cast, files):
    """The model's page once its job has run, or the refusal."""
    sent = [SimpleUploadedFile(name, content) for name, content in files.items()]
    client = cast.client("admin")
    reply = client.post(f"{cast.url}/models/upload/", {"files": sent}, format="multipart").json()
    if "job" not in reply:
        return reply
    call_handler(table.claim(reply["job"]["id"]))
    return client.get(f"{cast.url}/models/{reply['number']}/").json()


def pickled(state):
    file = BytesIO()
    torch.save(state, file)
    return file.getvalue()


def test_the_published_checkpoints_become_a_paper_model(cast, shared_data):
    folder = shared_data / "mdcnext"
    stand_in = runpy.run_path(str(folder / "stand_in_weights.py"))["state_dict"]
    files = {
        f"{name} (1).pth": pickled(stand_in(folder / f"{name}.keys.tsv"))
        for name in ("MDCNeXt", "PBD5K_Crop")
    }
    model = upload(cast, files)
    assert (model["job"]["status"], model["preset"], model["is_finished"]) == ("done", "paper", True)
    # With no gold to compare them on, the starter stays.
    assert (model["was_promoted"], cast.project.learning.active.number) == (False, 0)


def test_a_checkpoint_that_would_run_code_is_refused_and_deleted(cast, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    model = upload(cast, dict.fromkeys(["MDCNeXt.pth", "PBD5K_Crop.pth"], pickled({"weight": Trap()})))
    assert "holds more than tensors" in model["job"]["error"]
    assert not (tmp_path / "ran").exists()
    stored = cast.project.trained_models.get().working_files
    remove_working_files()
    assert [default_storage.exists(name) for name in stored] == [False, False]


def test_a_model_file_goes_in_and_comes_out_unchanged(cast):
    configure(cast.project, uses_starter=False)
    assert upload(cast, {"from line 2.safetensors": STARTER.read_bytes()})["was_promoted"]
    download = cast.client("admin").get(f"{cast.url}/models/1/file/")
    assert download.getvalue() == STARTER.read_bytes()


def test_a_model_that_lacks_classes_waits_for_an_admin(db, tmp_path):
    path = tmp_path / "holes.safetensors"
    Model(
        EAFNet(PRESETS["tiny"], 1), "tiny", DetectorConfig(["holes"], Canvas(128, 128)), attention=True
    ).save(path)
    cast = Cast("casings", "defects")
    model = upload(cast, {path.name: path.read_bytes()})
    assert model["missing_classes"] == ["Scratches", "Wrinkles", "Dirt", "Foreign objects", "Pits"]
    assert "cannot find Scratches, Wrinkles" in model["decision"]
    assert (model["was_promoted"], cast.project.learning.active) == (False, None)


def test_a_model_of_another_kind_is_refused(db):
    model = upload(Cast("casings", "defects"), {"x.safetensors": STARTER.read_bytes()})
    assert model["job"]["error"] == "This model is for endpoints projects, not for defects."


@pytest.mark.parametrize("names", [["MDCNeXt.pth"], ["notes.txt"], ["a.safetensors", "b.safetensors"]])
def test_other_files_are_refused_at_once(cast, names):
    assert "PBD5K_Crop.pth together" in upload(cast, dict.fromkeys(names, b"x"))["detail"]
    assert not cast.project.trained_models.exists()
