"""Train the starter model on simulated radiographs."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from tqdm import tqdm

from mlworker import checkpoints
from mlworker.device import default_device, device_name
from mlworker.mdcnext.model import Model
from mlworker.mdcnext.network.points import MDCNeXt
from mlworker.mdcnext.network.presets import PRESETS
from mlworker.mdcnext.predict.calibration import Calibration
from mlworker.mdcnext.starter.training import BatchSizes, train_starter
from mlworker.recipe import Step
from mlworker.training import Budget
from mlworker.zones.crops import TRAINING_COLUMNS, TRAINING_ROWS
from mlworker.zones.network import ZoneNet


def main(command_line: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m mlworker.mdcnext.starter", description=__doc__)
    parser.add_argument("out", type=Path, help="the model file to write")
    parser.add_argument("--minutes", type=float, default=15.0, help="how long to train")
    parser.add_argument("--steps", type=int, help="how many steps to train for, in place of --minutes")
    parser.add_argument("--start", type=Path, help="a model to continue from (default: random weights)")
    parser.add_argument("--preset", choices=PRESETS, default="compact", help="ignored with --start")
    parser.add_argument("--crops", type=int, default=32, help="MDCNeXt's samples a step; 0 leaves it alone")
    parser.add_argument("--rows", type=int, default=TRAINING_ROWS, help="the height of those samples")
    parser.add_argument("--columns", type=int, default=TRAINING_COLUMNS, help="their width")
    parser.add_argument("--views", type=int, default=32, help="the zone network's samples a step")
    parser.add_argument("--rate", type=float, default=2e-3, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=0, help="give each continuation a new one")
    arguments = parser.parse_args(command_line)

    torch.manual_seed(arguments.seed)
    device = default_device()
    if arguments.start:
        model, runs = _continued(arguments.start), checkpoints.read_metadata(arguments.start).get("runs", [])
    else:
        model, runs = Model(MDCNeXt(PRESETS[arguments.preset]), ZoneNet()), []
    sizes = BatchSizes(arguments.crops, arguments.columns, arguments.rows, arguments.views)
    checkpoint = arguments.out.with_suffix(".checkpoint")
    with tqdm(unit="step", mininterval=10) as bar:

        def show(step: Step) -> None:
            bar.total = step.total
            bar.set_postfix(loss=f"{step.loss:.3f}", refresh=False)
            bar.update(step.done - bar.n)

        budget = Budget(arguments.steps) if arguments.steps else Budget(seconds=60 * arguments.minutes)
        steps = train_starter(model, sizes, budget, arguments.rate, device, show, checkpoint)
    run = {
        "device": device_name(device),
        "rate": arguments.rate,
        "seed": arguments.seed,
        "steps": steps,
        **asdict(sizes),
    }
    model.save(arguments.out, half=True, runs=[*runs, run])
    checkpoint.unlink()
    print(json.dumps(run))


def _continued(path: Path) -> Model:
    """The threshold no longer holds after training. An older zone network gives the layers that still fit."""
    model, zones = Model.load(path), ZoneNet()
    zones.load_state_dict(model.locator.state_dict(), strict=False)
    return Model(model.points, zones, Calibration(model.calibration.costs))


if __name__ == "__main__":
    main()
