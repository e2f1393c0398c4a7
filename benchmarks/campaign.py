"""One set of simulated frames taken to gold in three ways, by scripted annotators of mixed skill.

`one_annotator` is a steady annotator alone. `three_from_nothing` is the paper's panel without a model.
`full_loop` is the same panel with default settings: the starter's pre-labels, training, routing and the blind
audit. An edit is a mark added, moved or deleted. No person was measured.

The starter is made biased by moving the truth: the team's anode tips lie `--bias` pixels short of those that
the starter was trained on.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from labeling.formats import read
from labeling.geometry.stack import Stack
from labeling.kinds.base import Case
from labeling.simulation.annotators import MIXED_SKILLS, STEADY
from labeling.simulation.products import Product
from labeling.simulation.radiographs import Radiograph
from labeling.workflow.consensus import compare
from labeling.workflow.policy import Policy
from tests.support.crew import KIND, Crew, write_frames
from tests.support.installation import Installation
from tests.support.reporting import option_parser, report

# The policy, the annotators, and whether a model helps.
WAYS = {
    "one_annotator": ("one_person", [STEADY], False),
    "three_from_nothing": ("paper", MIXED_SKILLS, False),
    "full_loop": ("paper", MIXED_SKILLS, True),
}


def gold_error(crew: Crew, truth: Mapping[str, Radiograph], out: Path) -> dict[str, Any]:
    """How far the exported gold is from the simulator's truth."""
    crew.installation.run("export", crew.slug, out, "--format", "csv")
    with read(out, "point", "csv") as found:
        gold = {
            f"{r.stem}.png": {label.lower(): rows for label, rows in r.shapes.items()} for r in found.records
        }
    cases = [Case(frame.shapes, gold[name], *frame.pixels.shape[1::-1]) for name, frame in truth.items()]
    metrics = KIND.metrics(cases)
    faults = sum(len(compare(KIND, Policy(), [case.truth, case.predicted]).conflicts) for case in cases)
    return {
        "images_with_a_wrong_count": sum(not KIND.is_correct(case) for case in cases),
        "wrong_marks": faults,
        "anode_error_px": metrics["AL-MAE-PX"],
        "anode_bias_px": anode_bias(cases),
        "cathode_error_px": metrics["CL-MAE-PX"],
    }


def anode_bias(cases: Sequence[Case]) -> float:
    """How far gold anodes typically lie beyond the true tips. A model's bias would show here."""
    stacks = [(Stack.of(case.truth), Stack.of(case.predicted)) for case in cases if KIND.is_correct(case)]
    return median(float(px) for true, gold in stacks for px in (gold.anodes - true.anodes) @ true.along)


def with_shorter_anodes(frame: Radiograph, pixels: float) -> Radiograph:
    anodes = frame.shapes["anode"] - pixels * Stack.of(frame.shapes).along
    return replace(frame, shapes=frame.shapes | {"anode": anodes})


def campaign(
    installation: Installation,
    way: str,
    folder: Path,
    truth: Mapping[str, Radiograph],
    options: argparse.Namespace,
) -> dict[str, Any]:
    policy, annotators, with_model = WAYS[way]
    installation.run("project", "create", way, "--policy", policy)
    crew = Crew(installation, way, annotators)
    # Training is started here, so that it falls at the same points on any machine.
    crew.configure(uses_starter=with_model, is_automatic=False)
    crew.add_unscreened(folder / "frames")
    runs = []
    for size in options.train_at if with_model else ():
        crew.work(truth, size)
        model = crew.train(steps=options.steps)
        runs.append(
            {"gold": model["gold_count"], "promoted": model["was_promoted"], **crew.get("learning/")["pool"]}
        )
    crew.work(truth)
    effort = {f"{name}_per_gold_image": round(count / len(truth), 2) for name, count in crew.effort.items()}
    return {**effort, **gold_error(crew, truth, folder / way), "training_runs": runs}


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--images", type=int, default=100)
    parser.add_argument(
        "--train-at", type=int, nargs="*", default=[40], help="images started before each training run"
    )
    parser.add_argument("--steps", type=int, default=40, help="for each run")
    parser.add_argument("--bias", type=float, default=0.7, help="in pixels")
    parser.add_argument("--seed", type=int, default=7002, help="of the product")
    options = parser.parse_args()

    with TemporaryDirectory() as name, Installation(Path(name, "home")) as installation:
        product = Product.random(options.seed, anodes=20, pitch=10.0, shot="medium")
        truth = write_frames(Path(name, "frames"), product, range(options.images))
        truth = {file: with_shorter_anodes(frame, options.bias) for file, frame in truth.items()}
        installation.serve()
        ways = {way: campaign(installation, way, Path(name), truth, options) for way in WAYS}
    edits = [ways[way]["edits_per_gold_image"] for way in ("full_loop", "three_from_nothing")]
    report({**vars(options), **ways, "share_of_edits": round(edits[0] / edits[1], 3)})


if __name__ == "__main__":
    main()
