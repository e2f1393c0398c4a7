import pytest

from tests.support.scripted_recipe import ScriptedRecipe


@pytest.fixture
def recipe(monkeypatch, tmp_path):
    return ScriptedRecipe(monkeypatch, tmp_path)
