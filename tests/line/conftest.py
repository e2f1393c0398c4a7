import pytest

from annotation.line.services import picks
from tests.support.line import ScriptedStation


@pytest.fixture
def station(cast):
    return ScriptedStation(cast, "X-ray 1")


@pytest.fixture(autouse=True)
def _every_place_is_open(monkeypatch):
    monkeypatch.setattr(picks, "_share_of_day_since", lambda midnight: 1.0)
