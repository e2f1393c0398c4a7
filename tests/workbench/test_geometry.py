import shutil
import subprocess
from pathlib import Path

import pytest

SUITES = sorted((Path(__file__).parent / "geometry").glob("*.test.js"))


@pytest.mark.parametrize("suite", SUITES, ids=lambda path: path.name)
def test_the_browsers_geometry_under_node(suite):
    if not shutil.which("node"):
        pytest.skip("Node is not installed")
    run = subprocess.run(["node", "--test", suite], capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stdout + run.stderr
