"""The eight endpoint metrics of the MDCNeXt paper, as its published scorer computes them.

That scorer assumes horizontal plates. Here an image whose plates are nearer to vertical is transposed
first, so every direction scores alike and horizontal ones score exactly as published. It also assumes
one stack; with several, each is scored against the predicted points nearest to it.
"""

from collections.abc import Sequence

import numpy as np

from labeling.geometry.stack import ANODE, CATHODE, Stack, nearest_stacks, stacks_of
from labeling.kinds.base import Case
from labeling.shapes import Coordinates, Shapes, rows_of

PAPER_METRICS = ("AN-MAE", "CN-MAE", "AN-ACC", "CN-ACC", "PN-ACC", "AL-MAE", "CL-MAE", "OH-MAE")
# The paper divides these by the image's area; "-PX" after the name gives them in pixels.
DISTANCES = ("AL-MAE", "CL-MAE", "OH-MAE")
METRICS = PAPER_METRICS + tuple(f"{name}-PX" for name in DISTANCES)


def score(cases: Sequence[Case]) -> dict[str, float | None]:
    """Each metric's mean over the images that qualify for it; None where none does."""
    images = [_score_image(case) for case in cases]
    values = {name: [image[name] for image in images if name in image] for name in METRICS}
    return {name: float(np.mean(found)) if found else None for name, found in values.items()}


def miscount(case: Case) -> int:
    """The plates too many or too few, in each stack and polarity."""
    scores = _score_image(case)
    return int(scores["AN-MAE"] + scores["CN-MAE"])


def _score_image(case: Case) -> dict[str, float]:
    stacks = stacks_of(case.truth)
    predicted = {key: rows_of(case.predicted, key) for key in (ANODE, CATHODE)}
    owners = {key: nearest_stacks(rows, stacks) for key, rows in predicted.items()}
    compared = [
        _compare(stack, {key: rows[owners[key] == number] for key, rows in predicted.items()})
        for number, stack in enumerate(stacks)
    ]
    anode_error, cathode_error = (sum(errors[n] for errors, _ in compared) for n in (0, 1))
    pixels = {
        name: np.concatenate([distances[name] for _, distances in compared]).mean()
        for name in DISTANCES
        if all(name in distances for _, distances in compared)
    }
    return {
        "AN-MAE": anode_error,
        "CN-MAE": cathode_error,
        "AN-ACC": not anode_error,
        "CN-ACC": not cathode_error,
        "PN-ACC": not (anode_error or cathode_error),
        **{name: value / (case.width * case.height) for name, value in pixels.items()},
        **{f"{name}-PX": value for name, value in pixels.items()},
    }


def _compare(truth: Stack, predicted: Shapes) -> tuple[tuple[int, int], dict[str, Coordinates]]:
    """One stack's two count errors, and the pixels behind each distance that it qualifies for."""
    vertical = abs(truth.across[0]) > abs(truth.across[1])
    true_anodes, true_cathodes = _horizontal_rows(truth.shapes, vertical)
    anodes, cathodes = _horizontal_rows(predicted, vertical)
    anode_error, cathode_error = abs(len(anodes) - len(true_anodes)), abs(len(cathodes) - len(true_cathodes))
    distances = {}
    if len(anodes) and not anode_error:
        distances["AL-MAE"] = np.linalg.norm(anodes - true_anodes, axis=1)
    if len(cathodes) and not cathode_error:
        distances["CL-MAE"] = np.linalg.norm(cathodes - true_cathodes, axis=1)
    if len(distances) == 2 and len(anodes) == len(cathodes) + 1:
        distances["OH-MAE"] = np.abs(
            _overhangs(anodes, cathodes) - _overhangs(true_anodes, true_cathodes)
        ).ravel()
    return (anode_error, cathode_error), distances


def _horizontal_rows(shapes: Shapes, vertical: bool) -> list[Coordinates]:
    """Anodes and cathodes with x along the plates, sorted down the stack."""
    rows = [rows_of(shapes, key)[:, :: -1 if vertical else 1] for key in (ANODE, CATHODE)]
    return [row[np.lexsort(row.T)] for row in rows]


def _overhangs(anodes: Coordinates, cathodes: Coordinates) -> Coordinates:
    return np.abs(np.stack([anodes[:-1, 0], anodes[1:, 0]]) - cathodes[:, 0])
