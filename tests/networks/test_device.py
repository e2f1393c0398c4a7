import numpy as np
import pytest
import torch

from mlworker import diagnosis
from mlworker.device import default_device
from mlworker.screening import search

needs_faiss = pytest.mark.skipif(not search.USES_FAISS, reason="FAISS is not used on macOS")


@pytest.fixture
def unusable_card(monkeypatch):
    monkeypatch.setenv("PLATEMARK_DEVICE", "cuda:99")
    default_device.cache_clear()
    yield
    default_device.cache_clear()


def test_a_card_that_fails_its_first_call_is_named_once_and_the_cpu_is_used(unusable_card, caplog):
    assert {default_device() for _ in range(2)} == {torch.device("cpu")}
    [warning] = caplog.messages
    assert "cuda:99 failed its first call" in warning
    finding = next(diagnosis.findings())
    assert "cuda:99 failed its first call" in finding.found
    assert finding.advice


@needs_faiss
def test_duplicates_are_searched_on_the_cpu_if_faiss_fails_its_first_call(monkeypatch, caplog):
    monkeypatch.setattr(search, "default_device", lambda: torch.device("cuda:99"))
    monkeypatch.setattr("faiss.get_num_gpus", lambda: 1)
    assert [type(search.flat_index(2)).__name__ for _ in range(2)] == ["IndexFlatL2"] * 2
    [warning] = caplog.messages
    assert warning.startswith("faiss-gpu failed its first call")


@needs_faiss
@pytest.mark.parametrize("stored", [3, 100])
def test_the_search_for_macos_finds_what_faiss_finds(stored):
    vectors = np.random.default_rng(0).normal(size=(stored + 5, 16)).astype(np.float32)
    results = []
    for index in (search.TorchIndex(16), search.flat_index(16)):
        index.add(vectors[:2])
        index.add(vectors[2:stored])
        results.append([np.asarray(part)[:, :stored] for part in index.search(vectors[stored:], 8)])
    np.testing.assert_allclose(*results, rtol=1e-4)
