"""The station's wheel, installed on its own: its size, start, speed and counts on the real frames.

    python -m benchmarks.station [--frames N] [--installed VENV]

Times are in units of one float32 resnet50d pass at 512² in torch, as in `benchmarks.inference`.
A frame's time runs from the start of its HTTP request to the verdict, and frames of every size count.
Installing needs a package index.
"""

import os
import subprocess
import sys
import time
import venv
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import timm
import torch

import platemark
from benchmarks.inference import typical
from mlworker.device import keep_freed_memory
from tests.support.paths import DATA
from tests.support.reporting import option_parser, report
from tests.support.stations import RunningStation

STARTS = 3


def install(folder: Path) -> Path:
    subprocess.run([sys.executable, "-m", "platemark_station.wheel", folder], check=True, stdout=sys.stderr)
    venv.create(folder / "venv")
    pip = [sys.executable, "-m", "pip", "--python", str(folder / "venv" / "bin" / "python")]
    subprocess.run(
        [*pip, "install", "--quiet", *folder.glob("*.whl")], check=True, stdout=sys.stderr, env=outside()
    )
    return folder / "venv"


def outside() -> dict[str, str]:
    """An environment in which the checkout cannot stand in for the wheel."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def serve_frames(command: Path, home: Path, paths: list[Path]) -> tuple[float, list[float], list[Any]]:
    """The median seconds until it is ready, and each frame's seconds and row."""
    starts, seconds, rows = [], [], []
    with RunningStation([command], home, outside()) as station:
        for _ in range(STARTS):
            station.kill()
            began = time.perf_counter()
            station.serve()
            starts.append(time.perf_counter() - began)
        for path in paths:
            began = time.perf_counter()
            rows.append(station.inspect(path.read_bytes()))
            seconds.append(time.perf_counter() - began)
    return float(np.median(starts)), seconds, rows


@torch.inference_mode()
def unit_seconds() -> float:
    keep_freed_memory()
    return typical(
        time.perf_counter, partial(timm.create_model("resnet50d").eval(), torch.rand(1, 3, 512, 512)), 7
    )


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--frames", type=int, help="default: all")
    parser.add_argument("--installed", type=Path, metavar="VENV", help="where the wheel is installed already")
    options = parser.parse_args()
    paths = sorted((DATA / "xray" / "img").iterdir())[: options.frames]
    with TemporaryDirectory() as folder:
        installed = options.installed or install(Path(folder))
        size = sum(path.lstat().st_size for path in installed.rglob("*") if not path.is_dir())
        ready, seconds, rows = serve_frames(
            installed / "bin" / "platemark-station", Path(folder, "home"), paths
        )
    unit = unit_seconds()
    pairs = [(row, platemark.inspect(path)) for row, path in zip(rows, paths, strict=True)]

    def equal_in(*fields: str) -> int:
        return sum(all(ours[field] == getattr(apps, field) for field in fields) for ours, apps in pairs)

    median, slow = np.quantile(seconds, (0.5, 0.95))
    report(
        {
            "installed_mb": round(size / 1e6),
            "ready_s": round(ready, 2),
            "first_frame_s": round(seconds[0], 2),
            "frames": len(paths),
            "counts_equal_to_the_apps": equal_in("anode_count", "cathode_count"),
            "verdicts_equal_to_the_apps": equal_in("verdict"),
            "unit_s": round(unit, 3),
            "median_units": round(median / unit, 2),
            "p95_units": round(slow / unit, 2),
        }
    )


if __name__ == "__main__":
    main()
