"""Pinholes of 6 px on simulated casings of 4000 x 3000, among the six usual kinds of defect.

A training run with no settings but its preset and length, scored on other casings. A pinhole is found when a
shown box of the class `holes` overlaps it by a half.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from labeling.evaluation.metrics.boxes import hits
from labeling.kinds.base import Case
from labeling.kinds.defects import KIND, sides
from labeling.shapes import count, rows_of
from labeling.simulation.casings import DEFECTS, Casing, simulate
from mlworker.device import default_device, device_name
from mlworker.eafnet.recipe import RECIPE, schedule_for
from mlworker.recipe import Example, Plan
from tests.support.reporting import option_parser, report

PINHOLES = 8
# The simulator's ordinary holes are larger.
PINHOLE_SIDE = 6
FIRST_TEST_SEED = 10_000


def casings(seeds: range, size: tuple[int, int]) -> Iterator[Casing]:
    """Every fourth is sound."""
    for seed in seeds:
        yield simulate(seed, list(DEFECTS), *size, PINHOLES) if seed % 4 else simulate(seed, [], *size)


def only_pinholes(case: Case) -> Case:
    holes = rows_of(case.truth, "holes", 4)
    return replace(case, truth={"holes": holes[sides(holes).max(1) <= PINHOLE_SIDE]})


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--preset", choices=KIND.presets, default=KIND.presets[0])
    parser.add_argument("--steps", type=int, help="in place of the default run's")
    parser.add_argument("--train", type=int, default=32, help="photographs")
    parser.add_argument("--test", type=int, default=16, help="photographs")
    parser.add_argument("--size", type=int, nargs=2, default=(4000, 3000))
    options = parser.parse_args()

    with TemporaryDirectory() as name:
        folder, examples = Path(name), list[Example]()
        for casing in casings(range(options.train), options.size):
            path = folder / f"{len(examples)}.jpg"
            Image.fromarray(casing.pixels).save(path, quality=95)
            examples.append(Example(path, 0, casing.shapes))
        plan = Plan(examples, list(DEFECTS), options.preset, None, folder, options.steps)
        schedule = schedule_for(plan, default_device())
        RECIPE.train(plan, folder / "model.safetensors", lambda step: None)
        predictor = RECIPE.load(folder / "model.safetensors")

    cases = []
    for casing in casings(range(FIRST_TEST_SEED, FIRST_TEST_SEED + options.test), options.size):
        [seen] = predictor.predict([casing.pixels])
        height, width = casing.pixels.shape[:2]
        cases.append(Case(casing.shapes, seen.shapes, width, height, seen.scores, seen.doubtful))
    pinholes = [only_pinholes(case) for case in cases]
    report(
        {
            **vars(options),
            "device": device_name(default_device()),
            "schedule": vars(schedule),
            "pinholes": sum(count(case.truth) for case in pinholes),
            "pinholes_found": sum(hits(case) for case in pinholes),
            "boxes_on_each_sound_casing": [count(case.predicted) for case in cases if not case.truth],
            "all_defects": KIND.metrics(cases),
        }
    )


if __name__ == "__main__":
    main()
