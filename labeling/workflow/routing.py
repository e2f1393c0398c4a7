"""Which predictions can be trusted, and which images are worth labeling first."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The share of confident predictions that should be correct.
DEFAULT_TARGET = 0.95
# Only this many images are put in order by variety; the next model re-ranks the rest before they are reached.
VARIED_PLACES = 500
# They are chosen from this many of the most uncertain.
CANDIDATES = 5000
# A count is usual if this share of a pool has it. The usual counts must cover most of a pool of some size.
USUAL_SHARE, USUAL_COVER, LEAST_POOL = 0.1, 0.7, 20


def calibrate(uncertainties: ArrayLike, correct: ArrayLike, target: float = DEFAULT_TARGET) -> float | None:
    """The highest uncertainty up to which held-out predictions meet the target; None if none does.

    One wrong prediction more than was seen is assumed, so a short run of luck proves nothing: at 95%, it
    takes 19 correct predictions before anything is confident, and 20 more to make up for each wrong one.
    """
    levels, level_of = np.unique(np.asarray(uncertainties, np.float64), return_inverse=True)
    seen = np.bincount(level_of, minlength=len(levels)).cumsum()
    right = np.bincount(level_of, np.asarray(correct, np.float64), len(levels)).cumsum()
    # An uncertainty of 1 is a model saying that it has no idea.
    passing = levels[(right / (seen + 1) >= target - 1e-9) & (levels < 1)]
    return float(passing[-1]) if len(passing) else None


def is_confident(uncertainty: float, threshold: float | None) -> bool:
    return threshold is not None and uncertainty <= threshold


def usual_counts(images_by_count: Mapping[int, int]) -> set[int]:
    """One for each product in a pool. There are none if the pool is small, or too mixed to tell."""
    total = sum(images_by_count.values())
    usual = {count for count, images in images_by_count.items() if count and images >= USUAL_SHARE * total}
    covered = sum(images_by_count[count] for count in usual)
    return usual if total >= LEAST_POOL and covered >= USUAL_COVER * total else set()


def doubted(uncertainty: float) -> float:
    """The uncertainty of a prediction whose count is not a usual one."""
    return (1 + uncertainty) / 2


def opening_order(
    uncertainties: ArrayLike, features: Sequence[ArrayLike | None] | None = None
) -> NDArray[np.intp]:
    """Indices of the pool, the most uncertain and most varied first.

    Each place goes to the image with the highest product of its uncertainty's rank and its distance from
    the images already placed, so that fifty look-alike failures do not fill the queue. Images without
    features, in which the model found nothing, count as alike.
    """
    order = np.argsort(-np.asarray(uncertainties, np.float64), kind="stable")
    if features is None or len(order) < 3:
        return order
    rows = [np.asarray([] if features[n] is None else features[n], np.float32) for n in order[:CANDIDATES]]
    candidates = np.zeros((len(rows), max(map(len, rows))), np.float32)
    for padded, row in zip(candidates, rows, strict=True):
        padded[: len(row)] = row
    placed = _spread_out(candidates, weights=1 - np.arange(len(candidates)) / len(order))
    return np.concatenate([order[placed], np.delete(order, placed)])


def _spread_out(features: NDArray[np.float32], weights: NDArray[np.floating]) -> list[int]:
    """Weighted farthest-point sampling, from the first row."""
    from scipy.spatial.distance import cdist

    placed = [0]
    distance = np.full(len(features), np.inf)
    while len(placed) < VARIED_PLACES:
        distance = np.minimum(distance, cdist(features[placed[-1:]], features)[0])
        if not distance.any():
            break
        placed.append(int((weights * distance).argmax()))
    return placed
