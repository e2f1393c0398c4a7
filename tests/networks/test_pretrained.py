from unittest.mock import Mock

import pytest

from mlworker import pretrained
from mlworker.screening.features import Vgg


@pytest.fixture
def closed_network(monkeypatch):
    session = Mock(**{"head.side_effect": TimeoutError})
    monkeypatch.setattr(pretrained.hub, "get_session", lambda: session)
    monkeypatch.setattr(pretrained.hub, "try_to_load_from_cache", lambda *arguments: None)
    monkeypatch.setattr(pretrained.hub, "hf_hub_download", Mock(side_effect=AssertionError))
    return session


def test_says_how_to_supply_the_weights_without_starting_a_download(closed_network):
    with pytest.raises(pretrained.WeightsUnavailable, match=r"net\.v1\.safetensors.*PLATEMARK_WEIGHTS"):
        pretrained.weights_file("net.v1")
    pretrained.hub.hf_hub_download.assert_not_called()


@pytest.mark.parametrize("name", ["net.v1.safetensors", "net.v1/model.safetensors"])
def test_a_folder_needs_no_network(closed_network, monkeypatch, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    monkeypatch.setenv("PLATEMARK_WEIGHTS", str(tmp_path))
    assert pretrained.weights_file("net.v1") == tmp_path / name
    closed_network.head.assert_not_called()


def test_a_half_copied_file_is_named(tmp_path):
    (tmp_path / "vgg.safetensors").write_bytes(b"\x10" * 100)
    with pytest.raises(pretrained.WeightsUnavailable, match=r"vgg\.safetensors is incomplete"):
        Vgg(tmp_path / "vgg.safetensors")
