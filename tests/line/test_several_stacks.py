"""What is worked out from points follows each stack's own pitch and direction."""

import numpy as np
import pytest

from labeling.kinds.base import Case
from labeling.kinds.endpoints import KIND
from labeling.shapes import from_json
from labeling.workflow.consensus import compare
from labeling.workflow.policy import Policy
from tests.support.cast import plates


def facing(left=0.0, right=0.0, anodes=(9, 9)):
    """Two cells whose tips face each other, and reach `left` and `right` pixels further than usual."""
    cells = [from_json(plates(count)) for count in anodes]
    for cell, longer in zip(cells, (left, right), strict=True):
        cell["anode"][:, 0] += longer
    return {key: np.concatenate([cells[0][key], cells[1][key] * [-1, 1] + [500, 5]]) for key in cells[0]}


def test_facing_stacks_are_sound_and_agree_within_each_ones_tolerance():
    summary = KIND.summary(facing(right=-10))
    assert (summary.count, summary.overhang, summary.is_odd) == (18, pytest.approx(30), False)
    assert compare(KIND, Policy(), [facing(), facing(9, 9)]).unanimous
    assert len(compare(KIND, Policy(), [facing(), facing(0, 15)]).conflicts) == 9


def test_errors_in_two_stacks_do_not_cancel():
    longer, miscounted = (Case(facing(), found, 500, 300) for found in (facing(4, 2), facing(anodes=(10, 8))))
    assert KIND.metrics([longer])["OH-MAE-PX"] == pytest.approx(3)
    assert (KIND.metrics([miscounted])["AN-MAE"], KIND.is_correct(miscounted)) == (2, False)
