"""How far a model's marks lie from the gold, judged only by the marks that people placed themselves.

People leave a suggested mark where it is near enough. Such a mark shows that the object is there, but its
exact place is the opinion of the model that suggested it.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from labeling.geometry.matching import match
from labeling.kinds.base import Kind
from labeling.shapes import Coordinates, Shapes, coincide, rows_of
from labeling.workflow.policy import Policy

# Class key -> for each mark, whether a person put it there.
Placed = Mapping[str, NDArray[np.bool_]]
# Class key -> how far a model's marks lie outwards of people's, in the kind's own unit (see `Kind.outward`).
Bias = dict[str, float]

# A bias is corrected once it has been measured on this many images.
ENOUGH_IMAGES = 3


def placed_marks(gold: Shapes, suggested: Iterable[Shapes]) -> Placed:
    placed = {key: np.ones(len(rows), bool) for key, rows in gold.items()}
    for shapes in suggested:
        for key in gold.keys() & shapes.keys():
            placed[key] &= ~coincide(gold[key], shapes[key])
    return placed


def offsets(kind: Kind, gold: Shapes, predicted: Shapes) -> Shapes:
    """Row for row with the gold, the prediction minus the gold. NaN where the model has no such mark."""
    gauge = kind.gauge([gold], Policy())
    found = {key: np.full(rows.shape, np.nan) for key, rows in gold.items()}
    for key, rows in gold.items():
        theirs = rows_of(predicted, key, kind.row_width)
        ours, partners = match(gauge, rows, theirs)
        found[key][ours] = theirs[partners] - rows[ours]
    return found


def position_error(kind: Kind, gold: Shapes, predicted: Shapes, placed: Placed) -> float | None:
    """The kind's error in pixels, or None if people placed too little of this gold.

    A few moved marks are no fair sample: they are exactly those that the pre-label had wrong.
    """
    if not placed or any(own.mean() < 0.5 for own in placed.values()):
        return None
    found = offsets(kind, gold, predicted)
    errors = kind.position_errors(
        gold, {key: np.where(placed[key][:, None], found[key], np.nan) for key in found}
    )
    known = errors[~np.isnan(errors)]
    return float(known.mean()) if len(known) else None


def bias_on(kind: Kind, gold: Shapes, predicted: Shapes) -> Bias:
    """A model's bias on one image whose gold was made without a pre-label."""
    outward, bias = kind.outward(gold), {}
    for key, rows in offsets(kind, gold, predicted).items():
        shares = _lengths_along(rows, outward[key])
        if not np.isnan(shares).all():
            bias[key] = float(np.nanmedian(shares))
    return bias


def usual_bias(images: Sequence[Bias]) -> Bias:
    """The mean over images, drawn towards zero as far as their disagreement could explain it."""
    usual = {}
    for key in sorted({key for image in images for key in image}):
        values = np.array([image[key] for image in images if key in image])
        if len(values) < ENOUGH_IMAGES:
            continue
        mean, chance = values.mean(), values.var(ddof=1) / len(values)
        if mean**2 > chance:
            usual[key] = float(mean - chance / mean)
    return usual


def without_bias(kind: Kind, predicted: Shapes, bias: Bias, width: int, height: int) -> Shapes:
    outward, far_corner = kind.outward(predicted), (width, height) * (kind.row_width // 2)
    return {
        key: (rows - bias.get(key, 0) * outward[key]).clip(0, far_corner) for key, rows in predicted.items()
    }


def _lengths_along(rows: Coordinates, units: Coordinates) -> Coordinates:
    return np.asarray((rows * units).sum(1) / (units**2).sum(1))
