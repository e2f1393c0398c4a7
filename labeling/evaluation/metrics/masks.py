"""The ten mask metrics of the MDCNeXt paper, computed by PySODMetrics.

Decoded endpoints are scored, not the network's raw map: gold and prediction are both drawn as the paper's
discs, inside the box that holds them all. The masks are binary, so the best and mean F-measures coincide
but for the lowest threshold.
"""

from collections.abc import Sequence

import numpy as np

from labeling.geometry.masks import Mask, point_masks
from labeling.geometry.stack import Stack
from labeling.kinds.base import Case

METRICS = ("PA", "max-F", "mean-F", "weighted-F", "S", "E", "mIoU", "mDice", "BER", "MAE")
# A zone is shrunk until its longer side fits, as the paper scores 512 px crops.
LONGEST_SIDE = 512


def score(cases: Sequence[Case]) -> dict[str, float | None]:
    """Means over the anode mask and the cathode mask of every image that has plates.

    There are none without the `masks` extra.
    """
    try:
        import py_sod_metrics as sod
    except ModuleNotFoundError:
        return {}

    pairs = [pair for case in cases if case.truth for pair in _mask_pairs(case)]
    if not pairs:
        return dict.fromkeys(METRICS)
    binary = {
        "PA": sod.OverallAccuracyHandler,
        "mIoU": sod.IOUHandler,
        "mDice": sod.DICEHandler,
        "BER": sod.BERHandler,
    }
    handlers = {name: handler(False, False, with_binary=True) for name, handler in binary.items()}
    counted = sod.FmeasureV2({**handlers, "F": sod.FmeasureHandler(with_dynamic=True, with_adaptive=False)})
    weighted, structure, alignment, error = sod.WeightedFmeasure(), sod.Smeasure(), sod.Emeasure(), sod.MAE()
    for predicted, truth in pairs:
        for measure in (counted, weighted, structure, alignment, error):
            measure.step(predicted.astype(np.float64), truth, normalize=False)
    results = counted.get_results()
    scores = {
        **{name: results[name]["binary"] for name in binary},
        "max-F": results["F"]["dynamic"].max(),
        "mean-F": results["F"]["dynamic"].mean(),
        "weighted-F": weighted.get_results()["wfm"],
        "S": structure.get_results()["sm"],
        "E": alignment.get_results()["em"]["curve"].mean(),
        "MAE": error.get_results()["mae"],
    }
    return {name: float(scores[name]) for name in METRICS}


def _mask_pairs(case: Case) -> list[tuple[Mask, Mask]]:
    points = np.concatenate([*case.truth.values(), *case.predicted.values()])
    margin = Stack.of(case.truth).pitch
    corner = np.floor(points.min(0) - margin)
    size = points.max(0) + margin - corner
    scale = min(1.0, LONGEST_SIDE / size.max())
    width, height = np.ceil(size * scale).astype(int)
    predicted, truth = (
        point_masks({key: (rows - corner) * scale for key, rows in shapes.items()}, height, width)
        for shapes in (case.predicted, case.truth)
    )
    return list(zip(predicted, truth, strict=True))
