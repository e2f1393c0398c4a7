"""Scripted annotators, for demos, tests and benchmarks. They stand in for people and are fitted to none.

An annotator knows the truth but sees it imperfectly. Errors are measured in the default policy's tolerances,
so the same script serves points and boxes at any scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labeling.geometry.matching import match
from labeling.kinds.base import Gauge, Kind
from labeling.shapes import Coordinates, Shapes, rows_of
from labeling.workflow.policy import Policy
from labeling.workflow.voting import Choice


@dataclass(frozen=True)
class Skill:
    # The deviation of each coordinate of a mark, and the size of a personal habit that shifts every mark.
    jitter: float
    bias: float
    # The chance, for each image, of overlooking an object and of marking one that is not there.
    slip: float
    # The chance of noticing each fault in someone else's marks.
    attention: float
    # A mark is left as it is when it is off by less than this.
    patience: float = 0.7


EXPERT = Skill(jitter=0.1, bias=0.03, slip=0.02, attention=0.98, patience=0.5)
STEADY = Skill(jitter=0.15, bias=0.06, slip=0.05, attention=0.95)
HASTY = Skill(jitter=0.22, bias=0.15, slip=0.15, attention=0.8, patience=0.9)
MIXED_SKILLS = (EXPERT, STEADY, HASTY)


@dataclass(frozen=True)
class Scene:
    """An image as a scripted annotator knows it."""

    truth: Shapes
    width: int
    height: int


@dataclass(frozen=True)
class Work:
    shapes: Shapes
    # Marks added, moved or deleted.
    edits: int


class Annotator:
    def __init__(self, kind: Kind, skill: Skill, seed: int) -> None:
        self.kind, self.skill = kind, skill
        self.rng = np.random.default_rng(seed)
        self.habit = np.tile(self.rng.choice([-1, 1], 2), kind.row_width // 2) * skill.bias

    def answer(self, scene: Scene, prelabel: Shapes | None = None) -> Work:
        """Label from nothing, or correct a pre-label."""
        gauge = self._gauge(scene)
        if prelabel is None:
            shapes = self._slipped(
                {key: self._placed(rows, gauge, scene) for key, rows in scene.truth.items()}, scene
            )
            return Work(shapes, sum(len(rows) for rows in shapes.values()))
        shapes, edits = {}, 0
        for key, truth, given in self._by_class(scene.truth, prelabel):
            objects, marks = match(gauge, truth, given)
            off = self._noticed(gauge.cost(truth, given)[objects, marks] > self.skill.patience)
            missing = self._noticed(~np.isin(np.arange(len(truth)), objects))
            extra = self._noticed(~np.isin(np.arange(len(given)), marks))
            kept = np.delete(given, [*np.flatnonzero(extra), *marks[off]], axis=0)
            placed = self._placed(np.concatenate([truth[missing], truth[objects[off]]]), gauge, scene)
            shapes[key] = np.concatenate([kept, placed])
            edits += len(placed) + int(extra.sum())
        return Work({key: rows for key, rows in shapes.items() if len(rows)}, edits)

    def vote(self, scene: Scene, candidates: Sequence[Shapes]) -> Choice:
        """The number of the most exact candidate in which no fault was noticed, or None."""
        gauge = self._gauge(scene)
        acceptable = []
        for number, candidate in enumerate(candidates):
            costs = np.concatenate(
                [[0], *(_costs(gauge, *rows) for _, *rows in self._by_class(scene.truth, candidate))]
            )
            if not self._noticed(costs > 1).any():
                acceptable.append(
                    (costs.clip(max=1).mean() + self.rng.normal(0, self.skill.jitter / 4), number)
                )
        return min(acceptable)[1] if acceptable else None

    def _gauge(self, scene: Scene) -> Gauge:
        return self.kind.gauge([scene.truth], Policy())

    def _by_class(self, truth: Shapes, given: Shapes) -> list[tuple[str, Coordinates, Coordinates]]:
        width = self.kind.row_width
        return [
            (key, rows_of(truth, key, width), rows_of(given, key, width)) for key in sorted({*truth, *given})
        ]

    def _noticed(self, faults: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return faults & (self.rng.random(len(faults)) < self.skill.attention)

    def _placed(self, rows: Coordinates, gauge: Gauge, scene: Scene, shift: float = 0) -> Coordinates:
        """Marks aimed at these rows."""
        nudges = np.eye(self.kind.row_width) / 100
        tolerance = np.stack(
            [0.01 / gauge.cost(rows, rows + nudge).diagonal().clip(1e-4) for nudge in nudges], 1
        )
        error = self.habit + shift + self.rng.normal(0, self.skill.jitter, rows.shape)
        placed = (rows + tolerance * error).clip(0, np.tile([scene.width, scene.height], rows.shape[1] // 2))
        has_area = (placed[:, 2:] > placed[:, :-2] + 0.5).all(1, keepdims=True)
        return np.where(has_area, placed, rows)

    def _slipped(self, shapes: Shapes, scene: Scene) -> Shapes:
        """Now and then an outermost mark is left out, or a stray one added."""
        if shapes and self.rng.random() < self.skill.slip:
            key = str(self.rng.choice(sorted(shapes)))
            rows = shapes[key]
            if self.rng.random() < 0.7:
                shapes[key] = np.delete(rows, self.rng.choice([0, -1]), axis=0)
            else:
                stray = self._placed(self.rng.choice(rows, 1), self._gauge(scene), scene, shift=1.6)
                shapes[key] = np.concatenate([rows, stray])
        return {key: rows for key, rows in shapes.items() if len(rows)}


def team(kind: Kind, size: int, seed: int = 0) -> list[Annotator]:
    """An expert, a steady and a hasty annotator, in turn."""
    return [Annotator(kind, MIXED_SKILLS[index % 3], seed * 1000 + index) for index in range(size)]


def _costs(gauge: Gauge, truth: Coordinates, given: Coordinates) -> Coordinates:
    """How far off each mark is, with infinity for each missing or extra one."""
    objects, marks = match(gauge, truth, given)
    unmatched = len(truth) + len(given) - 2 * len(objects)
    return np.concatenate([gauge.cost(truth, given)[objects, marks], np.full(unmatched, np.inf)])
