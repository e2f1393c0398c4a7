"""Labels that a model makes for a project's unlabeled frames, where its views agree."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from labeling.disk import whole_file
from labeling.errors import InputError
from labeling.imaging.decoding import read_image
from labeling.shapes import from_json, to_json
from mlworker.mdcnext.train.stability import Viewed
from mlworker.recipe import Example, Predictor

# Of the five views of a frame, so many must agree. Each frame costs five predictions, so few are tried.
AGREEING_VIEWS, MOST_FRAMES = 4, 120


def pseudo_labelled(
    teacher: Predictor, frames: Sequence[Example], seed: int, record: Path, on_frame: Callable[[], None]
) -> list[Example]:
    """Those of the frames that get a label. A resumed run finds the same labels in `record`."""
    rng = np.random.default_rng(seed)
    chosen = [frames[index] for index in rng.permutation(len(frames))[:MOST_FRAMES]]
    if not record.exists():
        labels = {}
        for frame in chosen:
            on_frame()
            try:
                pixels = read_image(frame.path, frame.page)
            except InputError:
                continue
            labels[_key(frame)] = to_json(Viewed.by(teacher, pixels, rng).agreed(AGREEING_VIEWS) or {})
        with whole_file(record) as file:
            file.write(json.dumps(labels).encode())
    labels = json.loads(record.read_text())
    return [
        replace(frame, shapes=from_json(shapes)) for frame in chosen if (shapes := labels.get(_key(frame)))
    ]


def _key(frame: Example) -> str:
    return f"{frame.path.name}:{frame.page}"
