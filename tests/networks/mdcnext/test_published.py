import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

from labeling.errors import InputError
from mlworker import checkpoints
from mlworker.mdcnext.network import published
from mlworker.mdcnext.predict import framing
from mlworker.mdcnext.predict.runner import LocatorRunner
from mlworker.mdcnext.recipe import RECIPE


@pytest.fixture(scope="module")
def folder(shared_data, tmp_path_factory):
    """Stand-ins for the authors' files: their names and shapes, with random values."""
    source, folder = shared_data / "mdcnext", tmp_path_factory.mktemp("published")
    state_dict = runpy.run_path(str(source / "stand_in_weights.py"))["state_dict"]
    for name in ("MDCNeXt", "PBD5K_Crop"):
        torch.save(state_dict(source / f"{name}.keys.tsv"), folder / f"{name}.pth")
    return folder


@pytest.fixture(scope="module")
def expected(shared_data):
    return dict(np.load(shared_data / "mdcnext" / "expected.npz"))


def as_input(pixels):
    return torch.from_numpy(pixels)[None, None] / 255


@torch.no_grad()
def test_the_paper_preset_computes_what_the_published_network_does(folder, expected):
    network = published.read_points(folder / "MDCNeXt.pth")
    image, prompt = as_input(expected["image"]), as_input(expected["prompt"])
    found = {}
    for level in (3, 5):
        network.pfssm[level - 1].register_forward_hook(
            lambda _, inputs, output, n=level: found.update({f"level{n}": inputs[0], f"filtered{n}": output})
        )
    found |= network(image, prompt, auxiliary=True)._asdict()
    for name in ("level3", "level5", "filtered3", "filtered5", "coarse", "refined", "lines"):
        np.testing.assert_allclose(found[name][0], expected[name], atol=1e-3, err_msg=name)

    network.set_prompts([prompt[0, 0]])
    network.fold()
    np.testing.assert_allclose(network(image).refined[0], expected["refined"], atol=1e-3)


@torch.no_grad()
def test_the_region_network_computes_what_the_published_one_does(folder, expected):
    network = LocatorRunner(published.read_region(folder / "PBD5K_Crop.pth")).network
    np.testing.assert_allclose(network(as_input(expected["image"]))[0], expected["region"], atol=1e-3)


def test_a_converted_file_predicts_as_the_published_pair_does(folder, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(framing, "REGION_SIDE", 128)
    monkeypatch.setattr(framing, "CROP_SIDE", 64)
    published.convert(folder / "MDCNeXt.pth", tmp_path / "model.safetensors")
    assert checkpoints.read_metadata(tmp_path / "model.safetensors")["preset"] == "paper"
    paths = (folder / "MDCNeXt.pth", tmp_path / "model.safetensors")
    direct, converted = (RECIPE.load(path).predict([expected["image"]])[0] for path in paths)
    assert len(direct.shapes["anode"])
    np.testing.assert_equal(direct.shapes, converted.shapes)
    assert (direct.shapes["anode"] >= direct.region[:2]).all()
    assert (direct.shapes["anode"] <= direct.region[2:]).all()


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_pickled_code_is_refused_and_not_run(tmp_path):
    torch.save({"weight": Trap(tmp_path / "ran")}, tmp_path / "MDCNeXt.pth")
    with pytest.raises(InputError, match="more than tensors"):
        RECIPE.load(tmp_path / "MDCNeXt.pth")
    assert not (tmp_path / "ran").exists()


def test_wrong_and_missing_files_are_named(folder, tmp_path):
    (tmp_path / "cut.pth").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match=r"cut\.pth is damaged"):
        RECIPE.load(tmp_path / "cut.pth")
    with pytest.raises(InputError, match=r"PBD5K_Crop\.pth is not the published MDCNeXt\.pth"):
        RECIPE.load(folder / "PBD5K_Crop.pth")
    with pytest.raises(InputError, match=r"PBD5K_Crop\.pth is missing"):
        published.read_region(tmp_path / "PBD5K_Crop.pth")
