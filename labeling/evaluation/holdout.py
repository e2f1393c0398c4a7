"""Judging a model by gold that it never trained on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, TypedDict

from labeling.formats.dataset import GRADES
from labeling.kinds.base import Case, Kind
from labeling.kinds.networks import NETWORKS
from labeling.prediction import Prediction
from labeling.shapes import Shapes, to_json
from labeling.workflow.consensus import compare
from labeling.workflow.policy import Policy

WORST_IMAGES = 12
# Mask metrics are slow, so they are taken on this many images at most, evenly spaced.
MASK_IMAGES = 50


@dataclass(frozen=True)
class Gold:
    label_id: int
    sample_id: int
    name: str
    width: int
    height: int
    shapes: Shapes
    attributes: Collection[str]


@dataclass(frozen=True)
class Trial:
    """A prediction held against gold."""

    gold: Gold
    case: Case
    uncertainty: float
    # Where a person would have to add, delete or move a mark.
    places: list[list[float]]
    is_correct: bool

    @property
    def faults(self) -> int:
        return len(self.places)

    @classmethod
    def of(cls, kind: Kind, policy: Policy, gold: Gold, predicted: Prediction) -> "Trial":
        case = Case(
            gold.shapes, predicted.shapes, gold.width, gold.height, predicted.scores, predicted.doubtful
        )
        places = [
            conflict.at for conflict in compare(kind, policy, [gold.shapes, predicted.shapes]).conflicts
        ]
        return cls(gold, case, float(predicted.uncertainty), places, kind.is_correct(case))


class Scores(TypedDict):
    images: int
    # The mean for an image.
    faults: float | None
    metrics: dict[str, float | None]


def scores_of(kind: Kind, trials: Sequence[Trial]) -> Scores:
    faults = fmean(trial.faults for trial in trials) if trials else None
    return Scores(images=len(trials), faults=faults, metrics=kind.metrics([trial.case for trial in trials]))


def quality(kind: Kind, scores: Scores) -> tuple[float, float]:
    """Orders models scored on the same gold: by the kind's headline metric, then by fewer faults."""
    return scores["metrics"][kind.headline_metric] or 0.0, -(scores["faults"] or 0.0)


def in_words(kind: Kind, scores: Scores) -> str:
    headline, faults = quality(kind, scores)
    return f"{kind.headline_metric} {headline:.3f} with {abs(faults):.2f} wrong marks an image"


def breakdown(kind: Kind, trials: Sequence[Trial]) -> dict[str, Any]:
    """Scores by difficulty and by attribute, the mask metrics, and the worst images."""
    graded = [(kind.difficulty(trial.gold.shapes, trial.gold.attributes), trial) for trial in trials]
    groups = {
        "difficulty": {name: [trial for grade, trial in graded if grade == name] for name in GRADES},
        "attribute": {a.name: [t for t in trials if a.key in t.gold.attributes] for a in kind.attributes},
    }
    mask_metrics = NETWORKS[kind.name].mask_metrics
    spaced = trials[:: -(-len(trials) // MASK_IMAGES) or 1]
    wrong = sorted((t for t in trials if t.faults), key=lambda trial: (trial.is_correct, -trial.faults))
    return {
        # Lists, because PostgreSQL does not keep the order of a JSON object's keys.
        **{
            title: [{"name": name, **scores_of(kind, members)} for name, members in group.items() if members]
            for title, group in groups.items()
        },
        "masks": list(mask_metrics([trial.case for trial in spaced]).items()) if mask_metrics else [],
        "worst": [_described(trial) for trial in wrong[:WORST_IMAGES]],
    }


def _described(trial: Trial) -> dict[str, Any]:
    gold = trial.gold
    return {
        "sample": gold.sample_id,
        "name": gold.name,
        "width": gold.width,
        "height": gold.height,
        "faults": trial.faults,
        "places": trial.places,
        "uncertainty": trial.uncertainty,
        "truth": to_json(gold.shapes),
        "predicted": to_json(trial.case.predicted),
    }
