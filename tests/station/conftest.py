import shutil
import sys
from io import StringIO

import pytest
from django.core.management import call_command

from labeling.formats.images import png
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from platemark_station import wheel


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


@pytest.fixture(scope="session")
def station_command(tmp_path_factory, starter_file):
    """Runs the station from its wheel, out of the checkout's reach."""
    folder = tmp_path_factory.mktemp("wheel")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wheel, "export_model", lambda _, out: shutil.copy(starter_file, out))
        wheel.build(folder)
    [built] = folder.glob("platemark_station-*.whl")
    shutil.unpack_archive(built, folder / "site", "zip")
    return ["env", f"PYTHONPATH={folder / 'site'}", sys.executable, "-P", "-m", "platemark_station"]
