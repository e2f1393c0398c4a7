"""Scoring a model on gold that it never trained on."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TypedDict

from labeling.evaluation.offsets import Placed, placed_marks, position_error
from labeling.formats.dataset import GRADES
from labeling.kinds.base import Case, Kind
from labeling.prediction import Prediction
from labeling.shapes import Shapes, ShapesJson, count, to_json
from labeling.workflow.consensus import compare
from labeling.workflow.policy import Policy

WORST_IMAGES = 12
MOST_TAGS = 30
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
    attributes: Collection[str] = ()
    tags: Collection[str] = ()
    # The marks of models that people were shown on this image.
    suggested: Sequence[Shapes] = ()

    @cached_property
    def placed(self) -> Placed:
        return placed_marks(self.shapes, self.suggested)

    @property
    def is_accepted(self) -> bool:
        """Whether it is a pre-label that nobody changed."""
        is_whole = any(count(shapes) == count(self.shapes) for shapes in self.suggested)
        return is_whole and not any(own.any() for own in self.placed.values())


@dataclass(frozen=True)
class Trial:
    """A prediction held against gold."""

    gold: Gold
    prediction: Prediction
    case: Case
    # Where a person would have to add, delete or move a mark.
    places: list[list[float]]
    miscount: int
    position_error: float | None

    @property
    def faults(self) -> int:
        return len(self.places)

    @property
    def is_correct(self) -> bool:
        return not self.miscount

    @property
    def uncertainty(self) -> float:
        return float(self.prediction.uncertainty)

    @classmethod
    def of(cls, kind: Kind, policy: Policy, gold: Gold, predicted: Prediction) -> "Trial":
        case = Case(
            gold.shapes, predicted.shapes, gold.width, gold.height, predicted.scores, predicted.doubtful
        )
        conflicts = compare(kind, policy, [gold.shapes, predicted.shapes]).conflicts
        error = position_error(kind, gold.shapes, predicted.shapes, gold.placed)
        return cls(gold, predicted, case, [conflict.at for conflict in conflicts], kind.miscount(case), error)


class Scores(TypedDict):
    images: int
    # The mean for an image.
    faults: float | None
    metrics: dict[str, float | None]


class GroupScores(Scores):
    name: str


class WorstImage(TypedDict):
    sample: int
    name: str
    width: int
    height: int
    faults: int
    places: list[list[float]]
    uncertainty: float
    truth: ShapesJson
    predicted: ShapesJson


class Breakdown(TypedDict, total=False):
    """Scores by group, and the worst images. It is empty until a model has been scored."""

    split: str
    # Lists, because PostgreSQL does not keep the order of a JSON object's keys.
    difficulty: list[GroupScores]
    attribute: list[GroupScores]
    tag: list[GroupScores]
    # Each is a name and a value.
    masks: list[list[str | float | None]]
    worst: list[WorstImage]


def scores_of(kind: Kind, trials: Sequence[Trial]) -> Scores:
    faults = fmean(trial.faults for trial in trials) if trials else None
    return Scores(images=len(trials), faults=faults, metrics=kind.metrics([trial.case for trial in trials]))


def breakdown(kind: Kind, split: str, trials: Sequence[Trial]) -> Breakdown:
    def scored(groups: Mapping[str, Sequence[Trial]]) -> list[GroupScores]:
        return [{"name": name, **scores_of(kind, members)} for name, members in groups.items() if members]

    graded = [(kind.difficulty(trial.gold.shapes, trial.gold.attributes), trial) for trial in trials]
    tags = sorted(dict(Counter(tag for trial in trials for tag in trial.gold.tags).most_common(MOST_TAGS)))
    mask_metrics = kind.network.mask_metrics
    spaced = [trial.case for trial in trials[:: len(trials) // MASK_IMAGES + 1]]
    wrong = sorted((t for t in trials if t.faults), key=lambda trial: (trial.is_correct, -trial.faults))
    return Breakdown(
        split=split,
        difficulty=scored({name: [trial for grade, trial in graded if grade == name] for name in GRADES}),
        attribute=scored(
            {a.name: [t for t in trials if a.key in t.gold.attributes] for a in kind.attributes}
        ),
        tag=scored({tag: [trial for trial in trials if tag in trial.gold.tags] for tag in tags}),
        masks=[[name, value] for name, value in mask_metrics(spaced).items()] if mask_metrics else [],
        worst=[_described(trial) for trial in wrong[:WORST_IMAGES]],
    )


def _described(trial: Trial) -> WorstImage:
    gold = trial.gold
    return WorstImage(
        sample=gold.sample_id,
        name=gold.name,
        width=gold.width,
        height=gold.height,
        faults=trial.faults,
        places=trial.places,
        uncertainty=trial.uncertainty,
        truth=to_json(gold.shapes),
        predicted=to_json(trial.case.predicted),
    )
