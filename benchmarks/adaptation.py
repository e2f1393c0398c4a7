"""The starter adapts to half of the real frames without any gold, and is judged on the other half."""

from pathlib import Path
from tempfile import TemporaryDirectory

from labeling.geometry.stack import ANODE, CATHODE
from mlworker import checkpoints
from mlworker.mdcnext.model import STARTER
from mlworker.mdcnext.recipe import RECIPE
from mlworker.recipe import Example, Plan
from tests.support.paths import DATA
from tests.support.reporting import option_parser, report


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--steps", type=int, help="default: as many as a project's run takes")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    frames = [Example(path, 0, {}) for path in sorted((DATA / "xray" / "img").iterdir())]
    pool, held_out = frames[::2], frames[1::2]
    with TemporaryDirectory() as folder:
        model = Path(folder) / "model.safetensors"
        plan = Plan(
            [],
            (ANODE, CATHODE),
            "compact",
            STARTER,
            Path(folder),
            arguments.steps,
            arguments.seed,
            unlabeled=pool,
        )
        RECIPE.train(plan, model, lambda step: None)
        checks = {
            "starter": RECIPE.self_check(STARTER, held_out),
            "adapted": RECIPE.self_check(model, held_out),
        }
        trained = checkpoints.read_metadata(model)
    report(
        {
            "pool": len(pool),
            "pseudo_labelled": trained["images"],
            "steps": trained["steps"],
            "held_out": len(held_out),
            "unstable": {name: check.stable.count(False) for name, check in checks.items()},
            "missing_plates": len(checks["starter"].defects_found),
            "missing_plates_found": {name: sum(check.defects_found) for name, check in checks.items()},
        }
    )


if __name__ == "__main__":
    main()
