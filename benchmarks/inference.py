"""What prediction costs on a CPU, in units of one float32 resnet50d pass at 512² on the same machine."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from operator import ne
from pathlib import Path
from statistics import median
from unittest.mock import patch

import timm
import torch

from benchmarks.starter import XRAY
from labeling.imaging.decoding import page_sizes, read_image
from mlworker.device import has_bfloat16, keep_freed_memory, mixed_precision
from mlworker.mdcnext.model import STARTER
from mlworker.mdcnext.network.points import MDCNeXt
from mlworker.mdcnext.network.presets import PAPER
from mlworker.mdcnext.predict import runner
from mlworker.mdcnext.recipe import RECIPE
from tests.support.paths import ROOT
from tests.support.reporting import report
from tests.support.tips import counts

Clock = Callable[[], float]

CPU = torch.device("cpu")
SIDES = range(1000, 1601)
FIRST_PREDICTION = """
import pathlib, sys
from labeling.imaging.decoding import read_image
from mlworker.mdcnext.recipe import RECIPE
RECIPE.load(RECIPE.starter).predict([read_image(pathlib.Path(sys.argv[1]))])
"""


def seconds(clock: Clock, work: Callable[[], object]) -> float:
    began = clock()
    work()
    return clock() - began


def typical(clock: Clock, work: Callable[[], object], repeats: int) -> float:
    work()
    return median(seconds(clock, work) for _ in range(repeats))


def starter_units(clock: Clock, paths: Sequence[Path], unit: float) -> dict[str, float]:
    """From the file to points, each frame seen for the first time."""
    predictor = RECIPE.load(STARTER)

    def predict(path: Path) -> None:
        predictor.predict([read_image(path)])

    predict(paths[0])
    costs = [seconds(clock, partial(predict, path)) / unit for path in paths[1:]]
    return {
        "frames": len(costs),
        "median": median(costs),
        "mean": sum(costs) / len(costs),
        "worst": max(costs),
    }


def paper_units(clock: Clock, unit: float, repeats: int) -> dict[str, float | None]:
    """One pass with random weights. A crop that bfloat16 leaves in doubt costs both passes."""
    network, image = MDCNeXt(PAPER), torch.rand(1, 1, 512, 512)
    network.fold()

    def cost(bfloat16: bool) -> float:
        with mixed_precision(CPU, bfloat16):
            return typical(clock, partial(network, image), repeats) / unit

    return {"float32": cost(False), "bfloat16": cost(True) if has_bfloat16(CPU) else None}


def counts_changed_by_bfloat16(paths: Sequence[Path]) -> dict[str, int] | None:
    """With the starter's weights, which on a CPU run in float32 unless asked otherwise."""
    if not has_bfloat16(CPU):
        return None

    def counted(precision: str) -> list[tuple[int, int]]:
        predictor = RECIPE.load(STARTER, {"precision": precision})
        return [counts(predictor.predict([pixels])[0].shapes) for pixels in map(read_image, paths)]

    exact, with_reruns = counted("float32"), counted("bfloat16")
    with patch.object(runner, "ROUNDING", 0.0):
        alone = counted("bfloat16")
    return {
        "frames": len(paths),
        "changed_in_bfloat16_alone": sum(map(ne, exact, alone)),
        "changed_with_close_calls_in_float32": sum(map(ne, exact, with_reruns)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine; use one thread with it")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    os.environ["PLATEMARK_DEVICE"] = "cpu"
    paths = sorted((XRAY / "img").iterdir())
    sized = [path for path in paths if max(page_sizes(path)[0]) in SIDES]
    command = [sys.executable, "-c", FIRST_PREDICTION, str(sized[0])]
    start_up = typical(time.perf_counter, partial(subprocess.run, command, cwd=ROOT, check=True), 1)

    # The unit gains from this as our networks do.
    keep_freed_memory()
    reference = timm.create_model("resnet50d").eval()
    with torch.inference_mode():
        unit = typical(clock, partial(reference, torch.rand(1, 3, 512, 512)), 2 * arguments.repeats)
        figures = {
            "threads": torch.get_num_threads(),
            "unit_seconds": unit,
            "starter_units": starter_units(clock, sized, unit),
            "paper_pass_units": paper_units(clock, unit, arguments.repeats),
            "counts_in_bfloat16": counts_changed_by_bfloat16(paths),
            "new_process_to_first_prediction_seconds": start_up,
        }
    report(figures)


if __name__ == "__main__":
    main()
