import pytest

from tests.support.line import ScriptedStation


@pytest.fixture
def station(cast):
    return ScriptedStation(cast, "X-ray 1")
