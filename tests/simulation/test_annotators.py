from dataclasses import replace

import numpy as np
import pytest

from labeling.kinds import kind_named
from labeling.shapes import count, from_json, to_json
from labeling.simulation.annotators import EXPERT, HASTY, Annotator, Scene, team

ENDPOINTS = kind_named("endpoints")
CELL = Scene(
    from_json(
        {"anode": [[130, y] for y in range(20, 220, 20)], "cathode": [[100, y] for y in range(30, 200, 20)]}
    ),
    200,
    220,
)
CASING = Scene(
    from_json({"pits": [[0, 0, 2, 2], [50, 50, 60, 58]], "scratches": [[10, 90, 200, 92]]}), 200, 100
)
FLAWLESS = replace(EXPERT, slip=0, attention=1)


@pytest.mark.parametrize(
    ("kind", "scene"), [("endpoints", CELL), ("defects", CASING), ("defects", Scene({}, 9, 9))]
)
def test_every_answer_is_valid_and_costs_an_edit_a_mark(kind, scene):
    kind = kind_named(kind)
    for annotator in team(kind, 3) * 20:
        work = annotator.answer(scene)
        assert work.edits == count(
            kind.validate(to_json(work.shapes), kind.default_classes, scene.width, scene.height)
        )
        assert abs(work.edits - count(scene.truth)) <= 1


def test_a_right_prelabel_costs_nothing():
    work = Annotator(ENDPOINTS, HASTY, 0).answer(CELL, CELL.truth)
    assert (work.edits, to_json(work.shapes)) == (0, to_json(CELL.truth))


def test_adding_moving_and_deleting_are_one_edit_each():
    anodes = CELL.truth["anode"][1:].copy()
    anodes[3, 0] += 30
    prelabel = {"anode": anodes, "cathode": np.concatenate([CELL.truth["cathode"], [[10, 215]]])}
    annotator = Annotator(ENDPOINTS, FLAWLESS, 0)
    work = annotator.answer(CELL, prelabel)
    assert work.edits == 3
    assert annotator.vote(CELL, [prelabel, work.shapes]) == 1
    assert annotator.vote(CELL, [prelabel]) is None


def test_skill_shows_in_the_error():
    def error(skill):
        annotator = Annotator(ENDPOINTS, replace(skill, slip=0), 0)
        return np.mean(
            [np.abs(annotator.answer(CELL).shapes["anode"] - CELL.truth["anode"]) for _ in range(20)]
        )

    assert error(HASTY) > 2 * error(EXPERT) > 0
