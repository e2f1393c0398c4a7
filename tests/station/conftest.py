from io import StringIO

import pytest
from django.core.management import call_command

from labeling.formats.images import png
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate


@pytest.fixture(scope="session")
def starter_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("station") / "starter.zip"
    call_command("export-model", path, stdout=StringIO())
    return path


@pytest.fixture(scope="session")
def cell():
    """A plain frame of a sound cell."""
    return simulate(0, Product.small())


@pytest.fixture(scope="session")
def cell_png(cell):
    return png(cell.pixels)
