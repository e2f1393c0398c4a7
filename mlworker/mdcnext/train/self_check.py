"""Judges a model without gold: its counts should be stable, and it should still see a missing plate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labeling.geometry.stack import ANODE, CATHODE, Stack
from labeling.imaging.decoding import read_image
from labeling.shapes import Shapes
from labeling.simulation.radiographs import Radiograph, simulate
from mlworker.mdcnext.train.stability import Viewed
from mlworker.recipe import Example, Predictor

DEFECT_SEEDS = range(2_000_000, 2_000_040)
# A missing plate is reported if the stack is found to be odd within this many pitches of it.
NEAR = 3


@dataclass(frozen=True)
class SelfCheck:
    """The same frames and defects are drawn for every model, so two models can be compared in pairs."""

    stable: list[bool]
    defects_found: list[bool]


def self_check(predictor: Predictor, frames: Sequence[Example]) -> SelfCheck:
    stable = [
        Viewed.by(predictor, read_image(frame.path, frame.page), np.random.default_rng(number)).is_stable
        for number, frame in enumerate(frames)
    ]
    found = []
    for frame in map(lacking_a_plate, DEFECT_SEEDS):
        [prediction] = predictor.predict([frame.pixels])
        found.append(is_left_empty(frame, prediction.shapes) and is_reported(frame, prediction.shapes))
    return SelfCheck(stable, found)


def lacking_a_plate(seed: int) -> Radiograph:
    return simulate(seed, defect=f"missing_{(ANODE, CATHODE)[seed % 2]}")


def is_left_empty(frame: Radiograph, found: Shapes) -> bool:
    """No point stands in for the missing plate."""
    assert frame.defect
    assert frame.defect_at is not None
    key, across = frame.defect.removeprefix("missing_"), Stack.of(frame.shapes).across
    true, predicted = (np.abs((shapes[key] - frame.defect_at) @ across) for shapes in (frame.shapes, found))
    return not (predicted < true.min() / 2).any()


def is_reported(frame: Radiograph, found: Shapes) -> bool:
    truth = Stack.of(frame.shapes)
    places = np.array([oddity.at for oddity in Stack.of(found).oddities()]).reshape(-1, 2)
    return bool((np.abs((places - frame.defect_at) @ truth.across) < NEAR * truth.pitch).any())
