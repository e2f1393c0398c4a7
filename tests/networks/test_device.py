import numpy as np
import pytest
import torch

from mlworker import diagnosis
from mlworker.device import default_device
from mlworker.screening import index
from mlworker.screening.fingerprint import packed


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


def test_duplicates_are_searched_on_the_cpu_if_faiss_fails_its_first_call(monkeypatch, caplog):
    monkeypatch.setattr(index, "default_device", lambda: torch.device("cuda:99"))
    monkeypatch.setattr(index.faiss, "get_num_gpus", lambda: 1)
    vector = packed(np.ones(2))
    for _ in range(2):
        search = index.Index(2, count=1, reach=1.0)
        search.add(7, vector)
        search.prepare([vector])
        assert search.near(vector, set()) == [7]
    [warning] = caplog.messages
    assert warning.startswith("faiss-gpu failed its first call")
