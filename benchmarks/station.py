"""The station's wheel, installed on its own: its size, start, speed and counts on the real frames.

    python -m benchmarks.station [--frames N]

Times are in units of one float32 resnet50d pass at 512² in torch, as in `benchmarks.inference`.
A frame's time runs from the start of its HTTP request to the verdict, and frames of every size count.
Installing needs a package index.
"""

import os
import subprocess
import sys
import time
import venv
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import requests
import timm
import torch

from benchmarks.inference import typical
from labeling.imaging.decoding import read_image
from mlworker.device import keep_freed_memory
from mlworker.inference import load_predictor
from tests.support.installation import free_port, kill_tree, wait_until
from tests.support.paths import DATA
from tests.support.reporting import option_parser, report
from tests.support.tips import counts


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
    """The seconds until it is ready, and each frame's seconds and row."""
    port, began = free_port(), time.perf_counter()
    process = subprocess.Popen([command, "serve", "--home", home, "--port", str(port)], env=outside())
    url, seconds, rows = f"http://127.0.0.1:{port}", [], []
    with requests.Session() as session:
        session.trust_env = False

        def is_ready() -> bool:
            with suppress(requests.ConnectionError):
                return session.get(f"{url}/status").json()["ready"]
            return False

        try:
            wait_until(is_ready)
            ready = time.perf_counter() - began
            for path in paths:
                began = time.perf_counter()
                rows.append(session.post(f"{url}/inspect", path.read_bytes()).json())
                seconds.append(time.perf_counter() - began)
        finally:
            kill_tree(process)
    return ready, seconds, rows


@torch.inference_mode()
def unit_seconds() -> float:
    keep_freed_memory()
    return typical(
        time.perf_counter, partial(timm.create_model("resnet50d").eval(), torch.rand(1, 3, 512, 512)), 7
    )


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--frames", type=int, help="default: all")
    paths = sorted((DATA / "xray" / "img").iterdir())[: parser.parse_args().frames]
    with TemporaryDirectory() as folder:
        installed = install(Path(folder))
        size = sum(path.lstat().st_size for path in installed.rglob("*") if not path.is_dir())
        ready, seconds, rows = serve_frames(
            installed / "bin" / "platemark-station", Path(folder, "home"), paths
        )
    unit, in_torch = unit_seconds(), load_predictor("endpoints", None)
    expected = [counts(in_torch.predict([read_image(path)])[0].shapes) for path in paths]
    found = [(row["anode_count"], row["cathode_count"]) for row in rows]
    median, slow = np.quantile(seconds, (0.5, 0.95))
    report(
        {
            "installed_mb": round(size / 1e6),
            "ready_s": round(ready, 2),
            "first_frame_s": round(seconds[0], 2),
            "frames": len(paths),
            "counts_equal_to_the_apps": sum(a == b for a, b in zip(found, expected, strict=True)),
            "unit_s": round(unit, 3),
            "median_units": round(median / unit, 2),
            "p95_units": round(slow / unit, 2),
        }
    )


if __name__ == "__main__":
    main()
