"""The Python examples of each released manual, and of today's, still run."""

from pathlib import Path

import pytest

from labeling.formats.images import png
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.paths import ROOT
from tests.support.snippets import python_snippets

PAGES = [*Path(__file__).with_name("released").iterdir(), ROOT / "docs/networks.md", ROOT / "docs/starter.md"]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cell.png").write_bytes(png(simulate(0, Product.small()).pixels))
    snippets = python_snippets(page.read_text(encoding="utf-8"))
    assert snippets
    for snippet in snippets:
        exec(snippet, {})
