"""Detection scores. Average precision is COCO's, from pycocotools."""

import io
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from labeling.kinds.base import Case
from labeling.shapes import MAX_SHAPES, Coordinates, count, rows_of

HIT_IOU = 0.5


def overlaps(ours: Coordinates, theirs: Coordinates) -> Coordinates:
    """Intersection over union, as a matrix of our boxes by theirs."""
    low = np.maximum(ours[:, None, :2], theirs[None, :, :2])
    high = np.minimum(ours[:, None, 2:], theirs[None, :, 2:])
    shared = (high - low).clip(0).prod(-1)
    our_area, their_area = ((boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (ours, theirs))
    return shared / np.maximum(our_area[:, None] + their_area[None] - shared, 1e-12)


def hits(case: Case) -> int:
    """How many gold boxes are found. As in COCO, the surest prediction has first pick."""
    found = 0
    for key, truth in case.truth.items():
        ranked = _scored(case, key)
        free = np.ones(len(truth), bool)
        for row in overlaps(ranked[np.argsort(-ranked[:, 4], kind="stable"), :4], truth):
            if (row * free).max(initial=0) >= HIT_IOU:
                free[(row * free).argmax()] = False
        found += int((~free).sum())
    return found


def box_metrics(cases: Sequence[Case]) -> dict[str, float | None]:
    """mAP50, mAP50-95, precision, recall and, as `AP50/<class>`, the AP of each class that has gold.

    Precision and recall count the boxes that are shown. Average precision ranks the doubtful ones too.
    """
    found = sum(hits(case) for case in cases)
    predicted = sum(count(case.predicted) for case in cases)
    wanted = sum(count(case.truth) for case in cases)
    by_class = _average_precisions(cases)
    table = np.array(list(by_class.values()))
    return {
        "mAP50": float(table[:, 0].mean()) if by_class else None,
        "mAP50-95": float(table.mean()) if by_class else None,
        "precision": found / predicted if predicted else None,
        "recall": found / wanted if wanted else None,
        **{f"AP50/{key}": float(values[0]) for key, values in by_class.items()},
    }


def _scored(case: Case, key: str) -> Coordinates:
    """Predicted boxes with the score as a fifth column. A person's boxes are all equally sure."""
    boxes = rows_of(case.predicted, key, 4)
    scores = case.scores[key] if case.scores and key in case.scores else np.ones(len(boxes))
    return np.column_stack([boxes, scores])


def _average_precisions(cases: Sequence[Case]) -> dict[str, Coordinates]:
    """For each class that has gold, its AP at overlaps 0.5, 0.55 ... 0.95."""
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    keys = sorted({key for case in cases for key, boxes in case.truth.items() if len(boxes)})
    if not keys:
        return {}
    truth = [[rows_of(case.truth, key, 4) for key in keys] for case in cases]
    predicted = [
        [np.vstack([_scored(case, key), rows_of(case.doubtful, key, 5)]) for key in keys] for case in cases
    ]
    # pycocotools reports its progress with print.
    with redirect_stdout(io.StringIO()):
        indexes = COCO(), COCO()
        for index, boxes in zip(indexes, (truth, predicted), strict=True):
            index.dataset = {
                "images": [{"id": image} for image in range(len(cases))],
                "categories": [{"id": category} for category in range(len(keys))],
                "annotations": [{"id": n, **entry} for n, entry in enumerate(_annotations(boxes), 1)],
            }
            index.createIndex()
        evaluator = COCOeval(*indexes, "bbox")
        evaluator.params.areaRng = [[0, np.inf]]
        evaluator.params.maxDets = [MAX_SHAPES]
        evaluator.evaluate()
        evaluator.accumulate()
    return dict(zip(keys, evaluator.eval["precision"][..., 0, 0].mean(1).T, strict=True))


def _annotations(images: Sequence[Sequence[Coordinates]]) -> Iterator[dict[str, Any]]:
    for image, classes in enumerate(images):
        for category, rows in enumerate(classes):
            for left, top, right, bottom, *score in rows.tolist():
                yield {
                    "image_id": image,
                    "category_id": category,
                    "bbox": [left, top, right - left, bottom - top],
                    "area": (right - left) * (bottom - top),
                    "score": score[0] if score else 1.0,
                    "iscrowd": 0,
                }
