"""A model on the real radiographs, by measures that need no labels, and against model-labelled counts."""

import csv
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator

from labeling.geometry.stack import ANODE, stacks_of
from labeling.imaging.decoding import read_image
from labeling.imaging.pixels import Pixels
from labeling.inspection.limits import Setup
from labeling.inspection.verdict import inspect
from labeling.prediction import Prediction
from labeling.simulation import presentation
from labeling.simulation.decoys import decoy
from labeling.simulation.presentation import Presented
from mlworker.mdcnext.model import STARTER
from mlworker.mdcnext.recipe import RECIPE
from mlworker.mdcnext.train.stability import Viewed
from mlworker.recipe import Predictor
from tests.support.images.screening_sets import real_frames
from tests.support.images.spoiling import SPOILED
from tests.support.paths import DATA
from tests.support.reporting import option_parser, report
from tests.support.tips import counts

FRAMES = DATA / "xray" / "img"
# A row for each frame. Empty counts mean that they cannot be told from the picture.
COUNTS = Path(__file__).with_name("model_labelled_counts.csv")
PRESENTATIONS: dict[str, Callable[[Presented, Generator], Presented]] = {
    "inverted": lambda frame, rng: presentation.inverted(frame),
    "turned": lambda frame, rng: presentation.turned(
        frame, rng.uniform(0, 2 * np.pi), (0, 255, None)[rng.integers(3)]
    ),
    "doubled": lambda frame, rng: presentation.doubled(frame, int(rng.integers(2)), rng.random() < 0.5),
}


def verdict(prediction: Prediction, pixels: Pixels) -> str:
    return str(inspect(Setup("endpoints"), prediction, pixels)["verdict"])


def as_they_are(predictor: Predictor, rng: Generator) -> dict[str, object]:
    rows = csv.DictReader(COUNTS.read_text().splitlines())
    labelled = {row["frame"]: (int(row["anodes"]), int(row["cathodes"])) for row in rows if row["anodes"]}
    unstable, miscounted, verdicts = [], {}, Counter[str]()
    for path in sorted(FRAMES.iterdir()):
        pixels = read_image(path)
        viewed = Viewed.by(predictor, pixels, rng)
        said = verdict(viewed.predictions[0], pixels)
        verdicts[said] += 1
        if not viewed.is_stable:
            unstable.append(path.stem)
        if labelled.get(path.stem, viewed.counts[0]) != viewed.counts[0]:
            miscounted[path.stem] = said
    return {
        "frames": verdicts.total(),
        "same_counts_in_five_views": verdicts.total() - len(unstable),
        "unstable": unstable,
        "verdicts": verdicts,
        "model_labelled": len(labelled),
        "verdicts_of_the_miscounted": miscounted,
    }


def presented(predictor: Predictor, rng: Generator, repeats: int) -> dict[str, str]:
    """How many of the clear frames keep their counts, in each of their stacks."""
    kept: dict[str, list[bool]] = {name: [] for name in PRESENTATIONS}
    for pixels in map(read_image, sorted(FRAMES.glob("*-clear.*"))):
        plain = counts(predictor.predict([pixels])[0].shapes)
        for name, present in list(PRESENTATIONS.items()) * repeats:
            [prediction] = predictor.predict([present(Presented(pixels, []), rng).pixels])
            found = [counts(stack.shapes) for stack in stacks_of(prediction.shapes)]
            kept[name].append(found == [plain] * (2 if name == "doubled" else 1))
    return {name: f"{sum(same)} of {len(same)}" for name, same in kept.items()}


def unreadable(predictor: Predictor, rng: Generator) -> dict[str, Counter[str]]:
    """The verdicts of spoiled versions of every third frame, and of pictures that show no cell."""
    images: dict[str, list[Pixels]] = {"no_cell": [decoy(rng) for _ in range(40)]}
    for _, image, zone in list(real_frames())[::3]:
        for name, changes in SPOILED.items():
            images.setdefault(name, []).extend(change(image, zone, rng) for change in changes)
        tips = predictor.predict([image])[0].shapes[ANODE]
        images["cut_off"].append(image[: int(np.quantile(tips[:, 1], 2 / 3))])
    return {
        name: Counter(verdict(predictor.predict([pixels])[0], pixels) for pixels in group)
        for name, group in images.items()
    }


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--weights", type=Path, default=STARTER)
    parser.add_argument("--seed", type=int, default=0, help="draws the views")
    parser.add_argument("--repeats", type=int, default=2, help="draws of each presentation of a clear frame")
    arguments = parser.parse_args()
    predictor, rng = RECIPE.load(arguments.weights), np.random.default_rng(arguments.seed)
    report(
        {
            "as_they_are": as_they_are(predictor, rng),
            "clear_frames_that_keep_their_counts": presented(predictor, rng, arguments.repeats),
            "unreadable": unreadable(predictor, rng),
        }
    )


if __name__ == "__main__":
    main()
