import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labeling.kinds import kind_named
from labeling.shapes import from_json, to_json
from labeling.workflow.consensus import compare, gold_attributes, majority_attributes
from labeling.workflow.policy import Policy
from tests.support.cast import plates

ENDPOINTS, DEFECTS = kind_named("endpoints"), kind_named("defects")
BOXES = {"holes": [[10, 10, 40, 40], [30, 30, 70, 60], [150, 20, 154, 24]], "scratches": [[5, 100, 190, 104]]}


def compared(*answers):
    return compare(ENDPOINTS, Policy(), [from_json(answer) for answer in answers])


def sloppy(truth, rng, error):
    """An answer with noise, losses and repeats. Whole pixels make ties, which is where order could matter."""
    answer = {}
    for key, rows in from_json(truth).items():
        rows = np.repeat(
            rows, rng.choice([0, 1, 2], len(rows), p=[error / 50, 1 - error / 25, error / 50]), 0
        )
        rows = (rows + rng.normal(0, error, rows.shape)).round()
        rows[:, 2:] = np.maximum(rows[:, 2:], rows[:, : rows.shape[1] - 2] + 1)
        answer[key] = rows
    return answer


@settings(max_examples=200)
@given(
    case=st.sampled_from([(ENDPOINTS, plates(12)), (ENDPOINTS, plates(2)), (DEFECTS, BOXES)]),
    seed=st.integers(0, 2**32),
    error=st.sampled_from([0, 0.5, 1, 2, 5, 12]),
    people=st.integers(2, 5),
)
def test_the_order_of_people_and_points_changes_nothing(case, seed, error, people):
    (kind, truth), rng = case, np.random.default_rng(seed)
    answers = [sloppy(truth, rng, error) for _ in range(people)]
    shuffled = [
        {key: rng.permutation(rows) for key, rows in reversed(answers[person].items())}
        for person in rng.permutation(people)
    ]
    first, second = compare(kind, Policy(), answers), compare(kind, Policy(), shuffled)
    assert to_json(first.agreed) == to_json(second.agreed)
    assert first.deviation == second.deviation
    assert [(c.type, c.label, c.at) for c in first.conflicts] == [
        (c.type, c.label, c.at) for c in second.conflicts
    ]


def test_agreement_averages_and_measures_the_deviation():
    comparison = compared(plates(shift=0), plates(shift=3), plates(shift=6))
    assert comparison.unanimous
    assert to_json(comparison.agreed) == plates(shift=3)
    assert comparison.deviation == pytest.approx(2)


def test_one_wrong_plate_among_many_is_not_hidden_by_the_mean():
    wrong = plates(75)
    wrong["anode"][40][1] += 8
    [conflict] = compared(plates(75), wrong, plates(75)).conflicts
    assert (conflict.type, conflict.marks) == ("far", [[140, 830], [140, 838], [140, 830]])


def test_missing_and_extra_points_are_told_apart():
    short, long = plates(), plates()
    del short["cathode"][2]
    long["anode"].append([140.0, 150.0])
    found = compared(short, plates(), long).conflicts
    assert [(c.type, c.label, c.at) for c in found] == [
        ("missing", "cathode", [100, 80]),
        ("extra", "anode", [140, 150]),
    ]


@pytest.mark.parametrize("scale", [0.5, 1, 2.5])
@pytest.mark.parametrize("turn", [0, 0.3, np.pi / 2, np.pi])
def test_tolerance_follows_the_pitch_and_is_wider_along_the_plates(scale, turn):
    rotation = scale * np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])

    def agree(offset):
        answers = [
            {key: (rows + by) @ rotation for key, rows in from_json(plates()).items()} for by in (0, offset)
        ]
        return compare(ENDPOINTS, Policy(), answers).unanimous

    assert [agree(offset) for offset in ([11, 0], [13, 0], [0, 5], [0, 7])] == [True, False, True, False]


def test_empty_answers_agree_only_with_each_other():
    assert compared({}, {}, {}).unanimous
    assert not compared({}, {}, plates()).unanimous


def test_attributes_are_fused_by_majority():
    answers = [["clear", "long", "T", "SI"], ["blur", "T"], ["blur"]]
    assert majority_attributes(ENDPOINTS, answers) == ["blur", "long", "T"]


def test_the_losers_attributes_only_break_a_tie_between_the_winners():
    answers = [["clear", "T"], ["blur", "SI"], ["blur", "long", "T"]]
    assert gold_attributes(ENDPOINTS, answers, [0]) == ["clear", "T"]
    assert gold_attributes(ENDPOINTS, answers, [0, 1]) == ["blur", "T"]
