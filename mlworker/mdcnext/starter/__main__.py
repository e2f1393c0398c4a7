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
from mlworker.mdcnext.crops import TRAINING_ROWS
from mlworker.mdcnext.model import Model
from mlworker.mdcnext.network import MDCNeXt
from mlworker.mdcnext.presets import PRESETS
from mlworker.mdcnext.starter.course import Diet, train_starter
from mlworker.mdcnext.zone_network import ZoneNet
from mlworker.recipe import Step
from mlworker.training import Budget


def main(command_line: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m mlworker.mdcnext.starter", description=__doc__)
    parser.add_argument("out", type=Path, help="the model file to write")
    parser.add_argument("--minutes", type=float, default=15.0, help="how long to train")
    parser.add_argument("--start", type=Path, help="a model to continue from (default: random weights)")
    parser.add_argument("--preset", choices=PRESETS, default="compact", help="ignored with --start")
    parser.add_argument("--crops", type=int, default=32, help="MDCNeXt's samples a step; 0 leaves it alone")
    parser.add_argument("--rows", type=int, default=TRAINING_ROWS, help="the height of those samples")
    parser.add_argument("--views", type=int, default=32, help="the same for the zone detector")
    parser.add_argument("--rate", type=float, default=2e-3, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=0, help="give each continuation a new one")
    arguments = parser.parse_args(command_line)

    torch.manual_seed(arguments.seed)
    device = default_device()
    if arguments.start:
        model, runs = Model.load(arguments.start), checkpoints.read_metadata(arguments.start).get("runs", [])
    else:
        model, runs = Model(MDCNeXt(PRESETS[arguments.preset]), ZoneNet()), []
    diet = Diet(arguments.crops, arguments.rows, arguments.views)
    checkpoint = arguments.out.with_suffix(".checkpoint")
    with tqdm(unit="step", mininterval=10) as bar:

        def show(step: Step) -> None:
            bar.total = step.total
            bar.set_postfix(loss=f"{step.loss:.3f}", refresh=False)
            bar.update(step.done - bar.n)

        budget = Budget(seconds=60 * arguments.minutes)
        steps = train_starter(model, diet, budget, arguments.rate, device, show, checkpoint)
    run = {
        "device": device_name(device),
        "seconds": round(60 * arguments.minutes),
        "rate": arguments.rate,
        "seed": arguments.seed,
        "steps": steps,
        **asdict(diet),
    }
    model.save(arguments.out, half=True, runs=[*runs, run])
    checkpoint.unlink()
    print(json.dumps(run))


if __name__ == "__main__":
    main()
