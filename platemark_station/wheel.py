"""Builds the station's wheel from this checkout: `python -m platemark_station.wheel FOLDER`."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from labeling.inspection.limits import Setup
from labeling.kinds import KIND_NAMES
from mlworker.export.writing import export_model
from platemark_station.station import STARTER

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("labeling", "mlworker", "platemark_station")
LEFT_OUT = shutil.ignore_patterns("__pycache__", "*.safetensors", "tasks", "wheel.*")


def build(out: Path) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    template = Template(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    with TemporaryDirectory() as folder:
        for package in PACKAGES:
            shutil.copytree(ROOT / package, Path(folder, package), ignore=LEFT_OUT)
        export_model(Setup(KIND_NAMES[0]), Path(folder, "platemark_station", STARTER.name))
        Path(folder, "pyproject.toml").write_text(template.substitute(version=project["project"]["version"]))
        command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory"]
        subprocess.run([*command, out.resolve()], cwd=folder, check=True)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
