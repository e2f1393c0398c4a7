"""The whole learning loop: simulated frames to gold by scripted annotators, a training run, and
pre-labels for the real frames. The real frames have no full truth, so nobody labels them here.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from labeling.simulation.products import Product
from mlworker.mdcnext.model import STARTER, Model
from mlworker.mdcnext.network.points import MDCNeXt
from mlworker.mdcnext.network.presets import COMPACT
from tests.support.crew import KIND, Crew, write_frames
from tests.support.installation import Installation
from tests.support.paths import DATA
from tests.support.reporting import report

SLUG = "loop"


def score_untrained(crew: Crew, folder: Path) -> dict[str, Any]:
    """Upload a point network of random weights, behind the starter's zone detector, to be judged."""
    torch.manual_seed(0)
    path = folder / "untrained.safetensors"
    Model(MDCNeXt(COMPACT), Model.load(STARTER).locator).save(path)
    with path.open("rb") as file:
        number = crew.admin.call("POST", f"{crew.url}/models/upload/", files={"files": file})["number"]
    crew.settle()
    return crew.get(f"models/{number}/")


def run(installation: Installation, folder: Path, options: argparse.Namespace) -> dict[str, Any]:
    product = Product.random(options.seed, anodes=20, pitch=10.0, shot="medium")
    truth = write_frames(folder / "frames", product, range(options.simulated))
    installation.run("project", "create", SLUG)
    installation.serve()
    crew = Crew(installation, SLUG)
    crew.configure(is_automatic=False)
    crew.add_unscreened(folder / "frames")
    crew.work(truth)
    real = sorted((DATA / "xray" / "img").iterdir())[: options.real]
    verdicts = [row["verdict"] for row in installation.run("ingest", SLUG, *real)]
    crew.settle()

    began = time.monotonic()
    trained = crew.train(steps=options.steps or None)
    seconds = time.monotonic() - began
    models = {
        "trained": trained,
        "starter": crew.get("models/0/"),
        "untrained": score_untrained(crew, folder),
    }
    learning = crew.get("learning/")
    return {
        "gold": trained["gold_count"],
        "trained_on": trained["train_count"],
        "steps_taken": trained["losses"][-1][0],
        "round_seconds": round(seconds),
        "promoted": trained["was_promoted"],
        "decision": trained["decision"],
        "test": {name: model["scores"]["test"] for name, model in models.items()},
        "headline": {
            name: model["scores"]["test"]["metrics"][KIND.headline_metric] for name, model in models.items()
        },
        "threshold": crew.get(f"models/{learning['active']}/")["threshold"],
        "real_frames_passed_screening": verdicts.count("ok"),
        "real_frames_in_the_queue": learning["pool"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulated", type=int, default=80, help="the full form has 300")
    parser.add_argument("--real", type=int, default=12, help="the full form has 71")
    parser.add_argument(
        "--steps", type=int, default=40, help="0 leaves it to the recipe, as the full form does"
    )
    parser.add_argument("--seed", type=int, default=7003, help="of the product")
    parser.add_argument("--home", type=Path, help="keep the installation here, to look at afterwards")
    options = parser.parse_args()
    with TemporaryDirectory() as name, Installation(options.home or Path(name, "home")) as installation:
        figures = run(installation, Path(name), options)
    report({"simulated": options.simulated, "real": options.real, **figures})


if __name__ == "__main__":
    main()
